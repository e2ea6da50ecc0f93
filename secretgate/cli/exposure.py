"""List the secrets that your coding agents have seen already, to know what to rotate.

It reads the conversations and logs that each agent keeps on this machine, and prints one row for
each secret, never its value. "sent" means that a model got it; "only logged" that it lies on disk.

--scrub then puts masks in place of your own secrets and of the findings of high confidence, so
that resuming a conversation does not send them again. Close your agents first. Checkpoints, file
history, logins and signed blocks are never changed. Scrubbing is not rotating.

exit status: 0 no secret (after --scrub: none is left), 1 some, 2 error
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial

from secretgate.cli import CLEAN, FAILED, FOUND
from secretgate.exposure.exposed import ExposedSecret
from secretgate.exposure.report import ExposureReport, counted
from secretgate.exposure.scrub import Scrub, ScrubOutcome
from secretgate.exposure.scrub_database import recover
from secretgate.exposure.sightings import SIGNED
from secretgate.exposure.survey import Survey
from secretgate.policy.project import Project
from secretgate.system import SecretgateError, printable
from secretgate.system.locations import Locations
from secretgate.system.own_command import runnable

_NOT_ROTATED = (
    "Scrubbing is not rotating: what a model was sent has left this machine. "
    "Keep the list above, and replace those secrets."
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", action="store_true", help="print the list as JSON, with each secret's files")
    add("--scrub", action="store_true", help="mask the secrets in conversations and logs")
    add("--yes", action="store_true", help="scrub without asking")


def run(args: Namespace) -> int:
    if args.yes and not args.scrub:
        raise SecretgateError("--yes needs --scrub")
    project = Project(Locations())
    project.load_config()
    survey = Survey(project)
    for file in survey.files if args.scrub else ():
        recover(file)
    secrets, report = survey.search(with_repositories=args.scrub), ExposureReport(survey)
    exposed = [secret for secret in secrets if secret.is_exposed]
    print(report.as_json(exposed) if args.json else report.as_text(exposed), flush=True)
    for path, cause in sorted(survey.problems.items()):
        print(
            f"secretgate: not searched: {report.shown(path)}: {printable(cause)}", file=sys.stderr
        )
    status = FOUND if exposed else CLEAN
    if exposed and args.scrub:
        say = partial(print, file=sys.stderr if args.json else sys.stdout, flush=True)
        status = _scrub(Scrub(survey, secrets), secrets, report, args.yes, say)
    elif not args.json and any(secret.is_certain for secret in exposed):
        print(runnable("To mask them in these files, run: secretgate exposure --scrub"))
    return FAILED if survey.problems else status


def _scrub(
    scrub: Scrub,
    secrets: list[ExposedSecret],
    report: ExposureReport,
    is_agreed: bool,
    say: Callable[..., None],
) -> int:
    outcome = ScrubOutcome()
    say()
    if scrub.files:
        what = f"{counted(scrub.secret_count, 'secret')} in {counted(len(scrub.files), 'file')}"
        if not (is_agreed or _ask(f"Mask {what}? This cannot be undone. [y/N] ", say)):
            say("Nothing was changed.")
            return FOUND
        outcome = scrub.run()
    say(f"Scrubbed {counted(len(outcome.changed), 'file')}.")
    for path in sorted(outcome.in_use):
        say(f"In use, so left alone: {report.shown(path)}")
    if outcome.in_use:
        say(runnable("Close the agent, then run: secretgate exposure --scrub"))
    kept = [
        (file.path, place.why_kept, secret.is_exposed and place.is_exposure)
        for secret in secrets
        for file, place in secret.places
        if place.why_kept
    ]
    for path, why in sorted({(path, why) for path, why, _ in kept}):
        say(f"Never changed, and holds a secret: {report.shown(path)} ({why})")
    if any(why == SIGNED for _, why, _ in kept):
        say("Resuming a conversation sends its signed blocks again. Start a new one instead.")
    if unsure := sum(secret.is_exposed and not secret.is_certain for secret in secrets):
        say(f"Not masked: {counted(unsure, 'finding')} of less than high confidence.")
    for path, cause in sorted(outcome.failed.items()):
        print(
            f"secretgate: not scrubbed: {report.shown(path)}: {printable(cause)}", file=sys.stderr
        )
    say(_NOT_ROTATED)
    if outcome.failed:
        return FAILED
    return FOUND if outcome.in_use or unsure or any(counts for *_, counts in kept) else CLEAN


def _ask(question: str, say: Callable[..., None]) -> bool:
    say(question, end="")
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer:
        say()
        raise SecretgateError("nobody answered, so nothing was changed; add --yes to scrub")
    return answer.strip().lower() in ("y", "yes")
