"""Refusals for what could not be checked. Each says how to go on, and the user can lift it once."""

from __future__ import annotations

from secretgate.policy.verdict import Objection
from secretgate.system import SecretgateError
from secretgate.system.limits import LimitExceeded


def cut_short(error: SecretgateError) -> Objection:
    """A limit was passed, or git failed."""
    if isinstance(error, LimitExceeded):
        advice = error.advice or "Do it in smaller parts."
        return Objection("over-limit", f"go unchecked, since {error}", advice=advice)
    advice = "Mend that cause, or tell the user. If an earlier step mends it, run that by itself."
    return Objection("git-failed", f"go unchecked, since {error}", advice=advice)


def unpredictable_push() -> Objection:
    action = "push what its earlier steps make, which cannot be known before they run"
    advice = (
        "Run the other steps first, and then run the push by itself, in a folder that you name."
    )
    return about_secrets(Objection("unpredictable-push", action, advice=advice))


def unfetched_remote(remote: str, commits: int) -> Objection:
    action = f"push {commits:,} commits to a remote that was not fetched since its URL was set"
    advice = f"Run `git fetch {remote or 'URL'}` by itself, so that only what it lacks is checked."
    return about_secrets(Objection("unfetched-remote", action, advice=advice))


def filtered_file(path: str) -> Objection:
    action = "commit {path}, which holds a secret unless its clean filter takes that out"
    advice = "Run `git add` by itself, and then the commit: what git has stored can be checked."
    return about_secrets(Objection("filtered-file", action, path, advice=advice))


def about_secrets(objection: Objection) -> Objection:
    """It stands in for a search for secrets, so a pause lifts it too."""
    objection.is_waivable = True
    return objection
