"""Edits JSON with comments as text, so that all that we do not touch stays as it was written."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Key = str | int

_TOKEN = re.compile(
    r'//[^\r\n]*|/\*.*?\*/|(?P<code>"(?:[^"\\]|\\.)*+"|[{}\[\],:]|[^\s{}\[\],:"/]+)', re.DOTALL
)


@dataclass
class _Node:
    start: int  # of its key, in an object
    value_start: int
    end: int
    children: dict[Key, _Node] = field(default_factory=dict)  # of twin keys, the last counts
    comma_before: int | None = None
    comma_after: int | None = None


class JsonEditor:
    """The text of a valid JSON object. A value is addressed by the keys that lead to it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._step = indented[1] if indented else "  "

    def append(self, keys: list[Key], value: Any, name: str | None = None) -> None:
        """Add a last item to an array, or a last member with this `name` to an object."""
        parent = self._find(keys)
        margin = self._margin(parent.start)
        label = "" if name is None else f"{json.dumps(name)}: "
        inner = margin + self._step
        item = f"{self._newline}{inner}{label}{self._format(value, inner)}"
        spot = len(self.text[: parent.end - 1].rstrip())
        if "\n" not in self.text[spot : parent.end]:
            item += self._newline + margin
        self._splice(spot, spot, item)
        if parent.children:
            last = max(child.end for child in parent.children.values())
            self._splice(last, last, ",")

    def replace(self, keys: list[Key], value: Any) -> None:
        node = self._find(keys)
        self._splice(node.value_start, node.end, self._format(value, self._margin(node.start)))

    def remove(self, keys: list[Key]) -> None:
        node = self._find(keys)
        comma = node.comma_before if node.comma_after is None else node.comma_after
        # The line break before the item may be what ends a comment.
        ends_line = re.compile(r",?[ \t]*\r?\n").match(self.text, node.end)
        start = len(self.text[: node.start].rstrip()) if ends_line else node.start
        spans = [(start, node.end), *([] if comma is None else [(comma, comma + 1)])]
        for span in sorted(spans, reverse=True):
            self._splice(*span, "")

    def is_blank(self, keys: list[Key]) -> bool:
        """Whether an object or array holds nothing, not even a comment."""
        node = self._find(keys)
        return not self.text[node.value_start + 1 : node.end - 1].strip()

    def _find(self, keys: list[Key]) -> _Node:
        tokens = (token for token in _TOKEN.finditer(self.text) if token["code"])
        node = _parse(next(tokens), tokens)
        for key in keys:
            node = node.children[key]
        return node

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _format(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self._step).replace("\n", self._newline + margin)

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]


def _parse(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    node = _Node(first.start(), first.start(), first.end())
    if first[0] not in ("{", "["):
        return node
    comma = None
    while (token := next(tokens))[0] not in ("}", "]"):
        key: Key = len(node.children)
        start = token.start()
        if first[0] == "{":
            key, _colon, token = json.loads(token[0]), next(tokens), next(tokens)
        child = node.children[key] = _parse(token, tokens)
        child.start, child.comma_before = start, comma
        if (token := next(tokens))[0] != ",":
            break
        comma = child.comma_after = token.start()
    node.end = token.end()
    return node
