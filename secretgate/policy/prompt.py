"""Text that no hook can rewrite: prompts, their attachments, and instruction files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from secretgate.policy import messages
from secretgate.policy.call import Call
from secretgate.policy.confidence import PROMPT
from secretgate.policy.mask import mask_output
from secretgate.policy.project import Project
from secretgate.policy.verdict import Hit, Verdict
from secretgate.system.text import read_searchable


class Excerpt:
    """Part of the file at `path`, with its lines where they are in the file, or a text of no file.

    With `is_like_a_read`, what a read of that file would leave unmasked is left alone here too.
    """

    def __init__(self, path: str | None, text: str, *, is_like_a_read: bool = False) -> None:
        self.path = path
        self.text = text
        self.is_like_a_read = is_like_a_read


Sent: TypeAlias = str | Excerpt  # a whole file, by its absolute path, or an excerpt


def judge_prompt(text: str, attached: Iterable[str], project: Project) -> Verdict | None:
    hits = _hits(text, None, project) + _file_hits(attached, project)
    if not hits:
        return None
    return messages.refused_prompt(hits)


def judge_instructions(sent: Iterable[Sent], project: Project) -> Verdict | None:
    hits = _file_hits(sent, project)
    if not hits:
        return None
    return messages.exposed_instructions(hits)


def _file_hits(sent: Iterable[Sent], project: Project) -> list[Hit]:
    hits = []
    for item in sent:
        excerpt = Excerpt(item, read_searchable(item)) if isinstance(item, str) else item
        found = _hits(excerpt.text, excerpt.path, project)
        if found and excerpt.is_like_a_read:
            read = Call("", {}, project.locations.root, reads=[str(excerpt.path)])
            masked = mask_output(read, excerpt.text, project)
            tags = {hit.tag for hit in masked.hits} if masked else set()
            found = [hit for hit in found if hit.tag in tags]
        hits += found
    return hits


def _hits(text: str, path: str | None, project: Project) -> list[Hit]:
    found = project.secrets(PROMPT, text, path) if text else []
    return project.hits(PROMPT, text, found, path)
