"""Judges the call of a tool that neither runs a command nor is known to change files."""

from __future__ import annotations

from secretgate.policy.confidence import PASS, SEARCH
from secretgate.policy.flattened import FlattenedJson
from secretgate.policy.review import Review
from secretgate.policy.self_protection import reveals_key
from secretgate.policy.verdict import Objection
from secretgate.policy.writes import judge_unknown_changes
from secretgate.system import paths

_WRITING_VERBS = ("write", "edit", "creat", "move", "delet", "renam", "append", "copy", "save")
_PATH_KEYS = ("path", "file", "source", "dest", "target", "dir")


def judge_arguments(review: Review) -> None:
    call, project = review.call, review.project
    text = FlattenedJson(call.arguments).text
    use = SEARCH if call.reads else PASS
    found = project.secrets(use, text, deny_words=not call.reads)
    review.add_secrets([hit.at() for hit in project.hits(use, text, found)], "send")
    review.check_masks(text)
    named = _named_paths(call.arguments)
    if any(reveals_key(project, paths.absolute(name, call.cwd)) for name in (*call.reads, *named)):
        review.objections.append(Objection("own-files", "read secretgate's key"))
    if named and not call.reads and any(verb in call.tool.lower() for verb in _WRITING_VERBS):
        judge_unknown_changes(review, named)


def _named_paths(arguments: object) -> list[str]:
    """The arguments of an unknown tool that are called like paths."""
    pairs = arguments.items() if isinstance(arguments, dict) else ()
    return [
        name
        for key, value in pairs
        if any(word in key.lower() for word in _PATH_KEYS)
        for name in (value if isinstance(value, list) else [value])
        if isinstance(name, str) and 0 < len(name) < 4096
    ]
