"""Judges each file as it would be after the call, less what it already held."""

from __future__ import annotations

from collections.abc import Sequence

from secretgate.engine.file_kinds import is_dotenv
from secretgate.inventory.kinds import CONFIGURATION, kind_by_name
from secretgate.policy.confidence import WRITE
from secretgate.policy.edits import edited_text
from secretgate.policy.new_findings import added_secrets, adds_pragma
from secretgate.policy.only_copy.fate import Fate
from secretgate.policy.only_copy.learning import learn
from secretgate.policy.only_copy.losses import judge_losses
from secretgate.policy.project import Project
from secretgate.policy.protected_paths import location_objections
from secretgate.policy.review import Review, select
from secretgate.policy.verdict import Objection
from secretgate.policy.write_back.plan import judge_edit_around, plan_repair
from secretgate.shell.step import Step
from secretgate.system import paths
from secretgate.system.virtual_disk import Outcome, VirtualDisk

_JOINED_LITERALS = ('" + "', "' + '", '"+"', "'+'")


def judge_changes(review: Review) -> None:
    """The files that a write or edit tool changes."""
    disk, cwd = VirtualDisk(), review.call.cwd
    for change in review.call.changes:
        if change.content is None and not change.edits and not change.source:
            disk.remove(change.path, cwd)
            continue
        text = change.content
        if text is None:
            text = edited_text(review, change, disk)
        disk.write(change.path, cwd, text)
        if change.source:
            disk.read(change.source, cwd)
            disk.remove(change.source, cwd)
    judge_disk(review, disk)
    if not review.call.is_rewrite:
        judge_sources(review, disk)


def judge_unknown_changes(review: Review, names: list[str]) -> None:
    """The files that a tool we do not know may write, move or delete."""
    disk = VirtualDisk()
    for name in names:
        disk.remove(name, review.call.cwd)
        disk.write(name, review.call.cwd, None)
    judge_disk(review, disk)
    if any(verb in review.call.tool.lower() for verb in ("write", "delet")):
        judge_sources(review, disk)


def judge_disk(review: Review, disk: VirtualDisk) -> None:
    review.changed += disk.outcomes
    for outcome in disk.outcomes.values():
        review.objections += location_objections(outcome, review.project)
        if outcome.after:
            _judge_text(review, outcome, outcome.after, disk)


def judge_sources(review: Review, disk: VirtualDisk, steps: Sequence[Step] = ()) -> None:
    """What becomes of the user's own secrets. Most calls stop at the first test."""
    project, outcomes = review.project, disk.outcomes.values()
    project.inventory.consider([*disk.outcomes, *(p for o in outcomes for p in o.made_from)])
    sources = project.inventory.sources()
    named = [path for outcome in outcomes for path in (outcome.path, *outcome.made_from)]
    folders = tuple([f"{path}/" for path in named])
    touches_source = not sources.keys().isdisjoint(named) or any(
        path.startswith(folders) for path in sources
    )
    holders = [outcome for outcome in outcomes if _may_gain_secret(outcome, project)]
    if touches_source or holders:
        fate = Fate(disk, review.call.command or "", steps)
        judge_losses(review, fate)
        learn(review.call, holders, fate, project)
    for outcome in holders:
        if outcome.exact and outcome.path in sources and not review.repairs:
            judge_edit_around(review, outcome, outcome.after or "")


def _may_gain_secret(outcome: Outcome, project: Project) -> bool:
    path = outcome.path
    kind = kind_by_name(paths.name(path), paths.name(paths.parent(path)))
    if not kind or outcome.removed or outcome.only_attributes:
        return False
    if kind != CONFIGURATION or not outcome.exact:
        return True
    return bool(project.find(outcome.after or "", path, deny_words=True))


def _judge_text(review: Review, outcome: Outcome, after: str, disk: VirtualDisk) -> None:
    project, path = review.project, outcome.path
    project.look_in(paths.parent(path))
    found = project.secrets(WRITE, after, path)
    if found or "pragma:" in after or "leaks:allow" in after:
        if adds_pragma(outcome.before, after, found, path, project):
            action = "add a comment to {path} that excuses a secret"
            review.objections.append(Objection("own-pragma", action, path))
        added = added_secrets(outcome.before, after, found, path, project)
        if added and disk.sources:
            copied = _copyable(disk, path, project)
            added = select(added, after, lambda value: value not in copied)
        review.add_secrets(project.hits(WRITE, after, added, path), "write")
    if not review.secrets and (joined := _joined_lines(after)):
        _judge_joined(review, outcome, joined, {finding.value(after) for finding in found})
    if "[REDACTED:" in after:
        outcome.after = after = plan_repair(review, outcome, after)
        review.check_masks(after, "\n".join([outcome.before, *disk.sources.values()]), path)


def _copyable(disk: VirtualDisk, target: str, project: Project) -> str:
    """A secret that is on disk may be copied, but not from a dotenv file into the sources."""
    private = [path for path in disk.sources if is_dotenv(path)]
    private = [path for path in private if not project.is_illustrative(path)]
    barred = private if private and project.is_source_file(target) else []
    return "\n".join(text for path, text in disk.sources.items() if path not in barred)


def _joined_lines(text: str) -> str:
    """The lines with a sum of string literals, each sum as one string; the others left blank."""
    joints = [joint for joint in _JOINED_LITERALS if joint in text]
    lines = text.split("\n") if joints else []
    for index, line in enumerate(lines):
        joined = line
        for joint in joints:
            joined = joined.replace(joint, "")
        lines[index] = joined if joined != line else ""
    return "\n".join(lines)


def _judge_joined(review: Review, outcome: Outcome, text: str, judged: set[str]) -> None:
    """`"ghp_ab" + "cd..."` in source code is the token all the same."""
    project = review.project
    found = [f for f in project.secrets(WRITE, text, outcome.path) if f.value(text) not in judged]
    found = [finding for finding in found if project.is_certain(finding)]
    if found and not project.is_illustrative(outcome.path):
        before = _joined_lines(outcome.before)
        found = select(found, text, lambda value: value not in before)
        review.add_secrets(project.hits(WRITE, text, found, outcome.path), "write")
