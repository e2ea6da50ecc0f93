"""Parses shell text with tree-sitter-bash, within a limit of time."""

from __future__ import annotations

import time

from tree_sitter import Node

from secretgate.shell.lexer import TooComplex
from secretgate.shell.respelling import respell
from secretgate.startup import extensions
from secretgate.system import files

_CHUNK_BYTES = 16 << 10
_MAX_SECONDS = 3  # error recovery can take quadratic time


class Source:
    """A piece of shell text, its syntax tree, and its here-documents."""

    def __init__(self, text: str) -> None:
        self._deadline = time.monotonic() + _MAX_SECONDS
        text, self.documents = respell(text.replace("\0", ""))
        self._data = files.encode(text) + b"\n"
        self.root: Node = extensions.bash_parser().parse(self._read).root_node
        if time.monotonic() > self._deadline:
            raise TooComplex

    def _read(self, offset: int, point: object) -> bytes:
        if time.monotonic() > self._deadline:
            return b""
        return self._data[offset : offset + _CHUNK_BYTES]

    def between(self, start: int, end: int) -> str:
        return self._data[start:end].decode("utf-8", "surrogateescape")

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)


def list_items(node: Node) -> list[tuple[str, Node]]:
    """The statements of `a && b || c`, which the grammar nests to the left, and their operators."""
    rest: list[tuple[str, Node]] = []
    while node.type == "list":
        operator = "||" if any(child.type == "||" for child in node.children) else "&&"
        node, *others = node.named_children
        rest += [(operator, other) for other in reversed(others) if other.type != "comment"]
    return [("", node), *reversed(rest)]
