"""What each hook event does about repairs, and what the user is told of it."""

from __future__ import annotations

from secretgate.policy.call import Call
from secretgate.policy.review import Review
from secretgate.policy.session import NO_SESSION, Session
from secretgate.policy.verdict import Hit, Verdict
from secretgate.policy.write_back import pending
from secretgate.policy.write_back.pending import Result
from secretgate.system import paths, printable
from secretgate.system.locations import Locations


def prepare_for(review: Review) -> Verdict | None:
    """The call may run. The user is about to see its masks, perhaps in a permission prompt."""
    pending.note_writes(review.project.locations, review.changed)
    if not review.repairs:
        return None
    pending.save(review.project.locations, review.session.conversation, review.repairs)
    if review.call.is_rewrite:  # it was said of the edit
        return None
    names = ", ".join([review.project.shown(repair.original.path) for repair in review.repairs])
    text = f"secretgate will put the real values back in place of the masks in {names}."
    if review.call.rewrites:
        text += " An edit that quotes a mask may be shown as a write of the whole file."
    return Verdict(Verdict.NOTICE, "", text)


def forget_unwritten(call: Call, locations: Locations) -> None:
    """The call has its result. If it left no mask to repair, it was declined or it failed."""
    pending.discard(locations, [change.content for change in call.changes if change.content])


def repair_files(session: Session, locations: Locations) -> list[Verdict]:
    return [_notice(result, locations) for result in pending.settle(locations, session.ended)]


def repair_abandoned_files(locations: Locations) -> list[str]:
    """For a command: the host may have been killed, and no hook may ever run again."""
    is_pending = paths.exists(locations.pending)
    return (
        [verdict.message for verdict in repair_files(NO_SESSION, locations)] if is_pending else []
    )


def _notice(result: Result, locations: Locations) -> Verdict:
    name = printable(paths.relative(result.path, locations.root))
    if result.kind == Result.FAILED:
        text = (
            f"secretgate could not put the real values back in {name}: {result.cause}. It keeps "
            f"a copy in {locations.pending}, and tries again at the agent's next step."
        )
        return Verdict(Verdict.NOTICE, "", text, [Hit("restore-failed", path=name)])
    if result.kind == Result.ROLLED_BACK:
        text = f"secretgate put {name} back as it was, since a write to it was cut short."
    else:
        text = f"secretgate put the real values back in {name}."
    return Verdict(Verdict.NOTICE, "", text, [Hit(result.kind, tag, name) for tag in result.tags])
