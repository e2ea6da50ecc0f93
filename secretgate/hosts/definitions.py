"""Skills, slash commands and subagents: Markdown files that a host reads with no tool call.

A host lists every description to the model, and sends a body only when it is asked for by name.
The rest of the front matter, such as an MCP server's token, is for the host alone.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from secretgate.policy.prompt import Excerpt
from secretgate.rules.pattern import lazy
from secretgate.system import paths
from secretgate.system.text import read_searchable

_LISTED_KEYS = ("name", "description", "when_to_use", "argument-hint")
_SKILL = "SKILL.md"
_NAME = lazy(r"[\w-]++(?:\.[\w-]++)*+")


class Definition:
    def __init__(self, path: str) -> None:
        self.path = path
        text = readable_text(path)
        end = text.find("\n---") if text.startswith("---") else -1
        front, self._body = (text[: end + 4], text[end + 4 :]) if end >= 0 else ("", text)
        self._lines = front.split("\n")
        self._keys: list[str] = []  # for each line of the front matter, the key that it belongs to
        for line in self._lines:
            continues = self._keys and line[:1] in " \t-\r"
            self._keys.append(self._keys[-1] if continues else line.partition(":")[0].strip())

    def value(self, key: str) -> str:
        lines = (line for line, owner in zip(self._lines, self._keys, strict=True) if owner == key)
        return " ".join(lines).partition(":")[2].removesuffix("---").strip(" \t\r\"'")

    @property
    def names(self) -> set[str]:
        is_skill = paths.name(self.path) == _SKILL
        by_file = paths.name(paths.parent(self.path) if is_skill else self.path.removesuffix(".md"))
        return {by_file.lower(), self.value("name").lower() or by_file.lower()}

    @property
    def listing(self) -> Excerpt:
        """The description or, if there is none, the first line of the body."""
        pairs = zip(self._lines, self._keys, strict=True)
        lines = [line if key in _LISTED_KEYS else "" for line, key in pairs]
        listed = "\n".join(lines)
        if "description" not in self._keys:
            end = self._body.find("\n", len(self._body) - len(self._body.lstrip()))
            listed += self._body[:end] if end >= 0 else self._body
        return Excerpt(self.path, listed)

    @property
    def body(self) -> Excerpt:
        return Excerpt(self.path, "\n" * (len(self._lines) - 1) + self._body)


def skills_in(folders: Iterable[str]) -> list[Definition]:
    return [Definition(path) for folder in folders for path in files_below(folder, _SKILL)]


def definitions_in(folders: Iterable[str]) -> list[Definition]:
    return [Definition(path) for folder in folders for path in files_below(folder, ".md")]


def named_in(text: str, definitions: Iterable[Definition], sign: str = "") -> list[Definition]:
    """Those that `text` names, after `sign` or after a plugin's name, as in `/tools:deploy`."""
    text = text.lower()
    found = _NAME.finditer(text)
    words = {m[0] for m in found if not sign or text.endswith((sign, ":"), 0, m.start())}
    return [definition for definition in definitions if not words.isdisjoint(definition.names)]


def files_below(folder: str, ending: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    names = names_in(folder)
    real = paths.absolute(folder) if names else ""
    if real in above:  # a symlink leads back
        return
    if ending == _SKILL and _SKILL in names and above:  # what lies deeper belongs to this skill
        names = [_SKILL]
    for name in names:
        if name.endswith(ending):
            yield f"{folder}/{name}"
        elif name not in (".git", "node_modules"):
            yield from files_below(f"{folder}/{name}", ending, (*above, real))


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def readable_text(path: str) -> str:
    try:
        return read_searchable(path)
    except PermissionError:
        return ""  # the host runs as the same user
