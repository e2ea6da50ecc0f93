"""Text that no hook can rewrite: prompts, their attachments, and instruction files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from secretgate.engine.masks import apply_masks
from secretgate.policy import messages
from secretgate.policy.call import Call
from secretgate.policy.confidence import PROMPT
from secretgate.policy.mask import mask_output
from secretgate.policy.project import Project
from secretgate.policy.verdict import Hit, Verdict
from secretgate.system import files, printable, printable_lines
from secretgate.system.atomic_write import write_atomic
from secretgate.system.text import read_searchable

_SHORT_LINES, _SHORT_CHARACTERS = 20, 2000  # a masked copy up to this size goes in the message


class Excerpt:
    """Part of the file at `path`, with its lines where they are in the file, or a text of no file.

    With `is_like_a_read`, what a read of that file would leave unmasked is left alone here too.
    """

    def __init__(self, path: str | None, text: str, *, is_like_a_read: bool = False) -> None:
        self.path = path
        self.text = text
        self.is_like_a_read = is_like_a_read


Sent: TypeAlias = str | Excerpt  # a whole file, by its absolute path, or an excerpt


def judge_prompt(
    text: str, attached: Iterable[str], inlined: Iterable[tuple[str, str]], project: Project
) -> Verdict | None:
    found = project.secrets(PROMPT, text) if text else []
    hits = project.hits(PROMPT, text, found) + _file_hits(attached, project)
    for name, content in inlined:
        hits += [hit.at(project.shown(name), hit.line) for hit in _hits(content, None, project)]
    if not hits:
        return None
    masked = apply_masks(text, found, project.tags.tag)
    return messages.refused_prompt(hits, _offer(masked, project) if found else "")


def _offer(masked: str, project: Project) -> str:
    is_short = len(masked) <= _SHORT_CHARACTERS and masked.count("\n") < _SHORT_LINES
    inline = f"\nOr send this masked copy:\n\n{printable_lines(masked)}" if is_short else ""
    # Some hosts show a message as Markdown, which drops these characters.
    is_exact = is_short and not any(sign in masked for sign in "`*")
    if is_exact or project.why_relaxed:
        return inline
    path = f"{project.locations.state}/masked-prompt.txt"
    try:
        write_atomic(path, files.encode(masked), durable=False)
    except OSError:
        return inline or "\nOr mask it first, by piping it through: secretgate redact"
    return f"\nThere is a masked copy in {printable(path)}{inline}"


def judge_instructions(sent: Iterable[Sent], project: Project) -> Verdict | None:
    hits = _file_hits(sent, project)
    if not hits:
        return None
    return messages.exposed_instructions(hits)


def _file_hits(sent: Iterable[Sent], project: Project) -> list[Hit]:
    items, hits = list(sent), []
    # A library of skills is hundreds of short excerpts, and nearly always clean.
    excerpts = "\n\n".join(item.text for item in items if isinstance(item, Excerpt))
    if not (excerpts and project.find(excerpts, masking=True)):
        items = [item for item in items if isinstance(item, str)]
    for item in items:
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
