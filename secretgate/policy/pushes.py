"""The secrets that a remote would newly get from a push."""

from __future__ import annotations

from functools import partial

from secretgate.policy import messages
from secretgate.policy.carried_files import CarriedFiles
from secretgate.policy.confidence import PUSH
from secretgate.policy.review import Review
from secretgate.policy.unchecked import unfetched_remote, unpredictable_push
from secretgate.policy.verdict import Hit
from secretgate.shell.git_push import PlannedPush
from secretgate.shell.git_remotes import Destination
from secretgate.shell.script import Script
from secretgate.system.git import Git
from secretgate.system.git_objects import Revision, commits, deleted_files, tags

_LONG_HISTORY = 2000  # commits: fetching is quicker than searching them, as a fork has them all
_SELECTION = ("--ignore-missing", "--stdin")


def judge_push(review: Review, push: PlannedPush, script: Script) -> None:
    destination, git = push.destination, push.call.git()
    if destination and push.ids:
        selected = "".join(
            [*(f"{id}\n" for id in push.ids), *(f"^{id}\n" for id in destination.held)]
        )
        if not destination.held and not destination.was_fetched:
            count = int(git.text("rev-list", "--count", *_SELECTION, stdin=selected.encode()))
            if count > _LONG_HISTORY:
                review.objections.append(unfetched_remote(push.remote, count))
                return
        with CarriedFiles(review.project, PUSH, git, script.deadline) as carried:
            carried.reader.start()  # it starts up while the commits are listed
            hits = _secrets_in(_new_revisions(git, push, selected), carried, push)
        if hits:
            verdict = messages.blocked_commit(hits, "push")
            verdict.reason = " ".join([verdict.reason, *_advice(push, destination, script)])
            review.refuse(verdict)
    if not push.is_predictable:
        review.objections.append(unpredictable_push())


def _new_revisions(git: Git, push: PlannedPush, selected: str) -> list[Revision]:
    found = list(commits(git, _SELECTION, renames=True, stdin=selected.encode()))
    others = {*push.ids, *(push.tag_ids if push.follows_tags else ())}
    others -= {commit.id for commit in found}
    held = push.destination.held if push.destination else set()
    return found + list(tags(git, sorted(others - held))) if others - held else found


def _secrets_in(revisions: list[Revision], carried: CarriedFiles, push: PlannedPush) -> list[Hit]:
    hits: list[Hit] = []
    git = push.call.git()
    for revision in revisions:
        id, top = revision.id, push.call.top
        carried.older_versions = partial(_moved_from, git, revision)
        place = f"the message of {'tag' if revision.name else 'commit'} {id[:10]}"
        hits += carried.in_message(revision.message, place)
        hits += carried.in_blobs((f"{top}/{change.path}", change) for change in revision.changes)
    return hits


def _moved_from(git: Git, revision: Revision, path: str) -> list[str]:
    """Git takes a file that was moved and much changed for a new one."""
    return [] if revision.name else deleted_files(git, f"{revision.id}^", revision.id)


def _advice(push: PlannedPush, destination: Destination, script: Script) -> list[str]:
    advice = []
    if any(step.program == "git" for step in script.steps[: push.call.step.number]):
        advice.append("If earlier steps leave it out, run them first and the push by itself.")
    if not destination.held or not destination.held.issuperset(destination.tracking.values()):
        fetch = f"git fetch {push.remote or 'URL'}"
        advice.append(f"If the remote has these commits already, run `{fetch}` and push again.")
    return advice
