"""Which of the user's secrets a call would take out of their files, without meaning to."""

from __future__ import annotations

from collections import Counter

from secretgate.engine.known_value import KnownValue
from secretgate.policy.messages import MOVE
from secretgate.policy.only_copy import copies
from secretgate.policy.only_copy.fate import Fate
from secretgate.policy.only_copy.memory import Memory
from secretgate.policy.review import Review
from secretgate.policy.verdict import Objection, Verdict
from secretgate.rules.pattern import quick
from secretgate.system import files, printable

RULE = "only-copy"
_WORD = quick(r"\w+")
# What people type for a local service. Losing it costs nothing.
_ORDINARY = quick(r"(?:[A-Za-z][a-z]{0,11}[-_.]?){1,4}\d{0,4}!?\Z")
_MOST_NAMED = 8
_ADVICE = (
    "You cannot see these values, so you could not put them back. Keep them: write the file with "
    "its masks as they are, or add only what is missing. To drop one variable, delete its line by "
    "name, as in sed -i '/^NAME=/d' FILE. If the file must go, first copy it to a git-ignored "
    "name such as .env.bak, or ask the user. To take a value out of code, "
    f"{MOVE} moves it to .env unseen."
)


def judge_losses(review: Review, fate: Fate) -> None:
    project = review.project
    lost = {}
    for path, source in project.inventory.sources().items():
        if source.secrets and fate.replaces(path):
            values = _taken_out(review, fate, path, source.secrets)
            if values := _without_copy(review, fate, path, values):
                lost[path] = values
    if lost:
        places = [f"{_listed(values)} in {project.shown(path)}" for path, values in lost.items()]
        more = f" and {len(places) - 3} more files" if len(places) > 3 else ""
        action = f"destroy the only copy of {'; '.join(places[:3])}{more}"
        review.objections.append(Objection(RULE, action, next(iter(lost)), Verdict.GUARD, _ADVICE))


def _listed(values: list[KnownValue]) -> str:
    names = list(dict.fromkeys([printable(value.name) or "a secret" for value in values]))
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _taken_out(
    review: Review, fate: Fate, path: str, secrets: list[KnownValue]
) -> list[KnownValue]:
    before = files.read_text(path) or ""
    after = fate.text_of(path, {value.name for value in secrets})
    # A value is also known as each loader reads it. The file's own spelling speaks for them all.
    spelled = {value.name for value in secrets if value.text in before}
    values = [value for value in secrets if value.text in before or value.name not in spelled]
    values = [value for value in values if not _ORDINARY.match(value.text)]
    if after is None:
        values = [value for value in values if fate.may_drop(path, value.name)]
    elif values := [value for value in values if not copies.contains(after, value)]:
        respelled = {value.text for value in review.project.inventory.secrets_in(path, after)}
        restored = "\n".join([r.original.values_behind(r.masked) for r in review.repairs])
        values = [v for v in values if v.text not in respelled and not copies.contains(restored, v)]
    if not values:
        return []
    call, quoted = review.call, review.call.own_text
    values = [value for value in values if not copies.contains(quoted, value)]
    is_deliberate = after and _removes_by_name(values, before, after, quoted, bool(call.command))
    return [] if is_deliberate else values


def _removes_by_name(
    values: list[KnownValue], before: str, after: str, quoted: str, is_command: bool
) -> bool:
    """The call names the variable, takes it out altogether, and puts nothing in its place.

    An edit names every line that it touches, so it may remove only one.
    """
    names = {"".join(_WORD.findall(value.name)[-1:]) for value in values}
    old, new = Counter(_WORD.findall(before)), Counter(_WORD.findall(after))
    return (
        (is_command or len(names) == 1)
        and names <= set(_WORD.findall(quoted))
        and all(new[name] < old[name] for name in names)
        and new.keys() <= old.keys()
    )


def _without_copy(
    review: Review, fate: Fate, path: str, values: list[KnownValue]
) -> list[KnownValue]:
    if not values or fate.backs_up(path):
        return []
    project = review.project
    memory = Memory(project.locations)
    lines = [line.strip() for line in (files.read_text(path) or "").split("\n")]
    written = "\n".join([line for line in lines if memory.is_agent_made(project.tags.tag(line))])
    values = [
        value
        for value in values
        if not copies.contains(written, value)
        and not memory.is_agent_made(project.tags.tag(value.text))
    ]
    return copies.found_nowhere(values, path, fate, memory, project.inventory)
