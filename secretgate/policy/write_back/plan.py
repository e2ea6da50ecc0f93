"""Before a tool: whether a write with masks in it may go ahead, to be repaired afterwards."""

from __future__ import annotations

from secretgate.engine.finding import Finding
from secretgate.engine.masks import MASK, apply_masks
from secretgate.policy.call import Change, Rewrite
from secretgate.policy.project import Project
from secretgate.policy.review import Review
from secretgate.policy.verdict import Objection
from secretgate.policy.write_back.original import Original, Place
from secretgate.policy.write_back.pending import Repair
from secretgate.policy.write_back.safety import (
    alias_objections,
    exposure_objections,
    restore_objections,
)
from secretgate.policy.write_back.stray_masks import MASK_WRITTEN
from secretgate.system.virtual_disk import Outcome

# What may run in the command that writes the masks: none of these uses a value.
_BYSTANDERS = "cat cd chmod cp diff echo grep head ls mv printf set tail tee touch true umask wc"
_EDIT_AROUND = "edit the text around it, with the mask in neither the old nor the new text"


def plan_repair(review: Review, outcome: Outcome, after: str) -> str:
    """Take on the masks in `after` that stand for this file's values. Return it as repaired."""
    project, path = review.project, outcome.path
    if not outcome.exact or not outcome.before:
        return after
    original = _original(path, outcome.before, after, project)
    restored = original.restore(after)
    if not restored.places:
        return after
    # Even a write that we object to is repaired, should the user let it through.
    rewrite = review.call.rewrites.get(path)
    review.repairs.append(Repair(original, after, was_edit=bool(rewrite) or review.call.is_rewrite))
    if rewrite:
        rewrite.restored = restored.text
    if review.session.can_repair():
        unmasked = _places(after, project.find(after, path, masking=True), project)
        review.objections += restore_objections(original, restored, unmasked)
        review.objections += exposure_objections(original, restored.text, restored.places, project)
        review.objections += alias_objections(path, original.text, after, project)
    else:
        action = "put a mask in {path}, and the hook that puts the value back would not run"
        advice = (
            f"Leave each masked value where it is, and {_EDIT_AROUND}. Tell the user that "
            "`secretgate doctor` shows what is missing."
        )
        review.objections.append(Objection(MASK_WRITTEN, action, path, advice=advice))
    return restored.text


def judge_edit_around(review: Review, outcome: Outcome, after: str) -> None:
    """An edit that leaves a value where it is, unseen, can expose it just as its mask could."""
    project, path = review.project, outcome.path
    if "$" in after:
        review.objections += alias_objections(path, outcome.before, after, project)
    source = project.inventory.source(path)
    changed = "\n".join(set(outcome.before.splitlines()) - set(after.splitlines()))
    if not source or not any(
        secret.text.partition("\n")[0] in changed for secret in source.secrets
    ):
        return
    original, own_text = _original(path, outcome.before, "", project), review.call.own_text
    found = [f for f in project.find(after, path, masking=True) if f.value(after) not in own_text]
    places = {t: p for t, p in _places(after, found, project).items() if t in original.places}
    if places:
        review.objections += exposure_objections(original, after, places, project)


def as_whole_file(review: Review, change: Change, path: str, text: str) -> str | None:
    """What an edit whose old text holds masks makes of `text`, with every secret in it masked.

    No host could apply such an edit, so it is offered in `call.rewrites` as a write.
    None if its masks are not those of this file.
    """
    project = review.project
    quotation = "\n".join([old for old, _, _ in change.edits])
    original = _original(path, text, quotation, project)
    if original.places.keys().isdisjoint([mask["tag"] for mask in MASK.finditer(quotation)]):
        return None
    edited = change.applied_to(original.as_shown(quotation))
    if edited is None:
        action = "edit {path} by old text that it does not hold, or holds more than once"
        advice = "Read the file again, and quote it exactly, masks included."
    elif change.source:
        action, advice = "move masks out of {path}", "Edit the file first, and then move it."
    elif not (review.session.host.rewrites_edits and review.call.is_rewritable):
        action = "edit {path} by old text with a mask in it, which this tool cannot find"
        advice = (
            "Write the whole file with its masks kept (if no tool overwrites a file, use "
            f"cat > FILE <<'END'), or {_EDIT_AROUND}."
        )
    else:
        found = project.find(edited, path, masking=True)
        held = [f for f in found if project.tags.tag(f.value(edited)) in original.places]
        masked = apply_masks(edited, held, project.tags.tag)
        review.call.rewrites[path] = Rewrite(masked)
        return masked
    review.objections.append(Objection(MASK_WRITTEN, action, path, advice=advice))
    return text


def judge_bystanders(review: Review, programs: list[str]) -> None:
    """The file holds the masks until the command ends, so nothing in it may need the values."""
    if not {"", *_BYSTANDERS.split()}.issuperset(programs):
        action = "run other programs while {path} holds masks"
        advice = "Write the file in a command of its own, and run the rest after it."
        path = review.repairs[0].original.path
        review.objections.append(Objection(MASK_WRITTEN, action, path, advice=advice))


def _original(path: str, text: str, quotation: str, project: Project) -> Original:
    """The secrets in `text`, as the agent may have seen them, going by the masks that it quotes."""
    places = _places(text, project.find(text, path, masking=True), project)
    if not places.keys() >= {mask["tag"] for mask in MASK.finditer(quotation)}:
        # Output that does not name its file is masked with no help from the file's syntax.
        taken = [span for found in places.values() for place in found for span in place]
        others = [
            finding
            for finding in project.find(text, masking=True)
            if not any(start < finding.end and finding.start < end for start, end in taken)
        ]
        for tag, more in _places(text, others, project).items():
            places[tag] = places.get(tag, []) + more
    for mask in MASK.finditer(text):  # a mask that the file holds as text must stay text
        places.pop(mask["tag"], None)
    return Original(path, text, places)


def _places(text: str, found: list[Finding], project: Project) -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = {}
    for finding in found:
        places.setdefault(project.tags.tag(finding.value(text)), []).append(list(finding.parts))
    return places
