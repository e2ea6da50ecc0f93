"""Turns content of any size into overlapping chunks of UTF-8, so that memory stays flat."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.policy.redactor import MARGIN
from secretgate.system.text import heading_lines


class Chunk:
    """A finding belongs to the one chunk in whose `data[start:stop]` it starts.

    `line` and `column` are those of `data[0]`.
    """

    __slots__ = ("column", "data", "line", "start", "stop")

    def __init__(self, data: bytes, start: int, stop: int, line: int, column: int) -> None:
        self.data = data
        self.start = start
        self.stop = stop
        self.line = line
        self.column = column

    def owned(self, text: str) -> range:
        """`start` and `stop` as offsets in the decoded `text`."""
        before, after = self.data[: self.start], self.data[self.stop :]
        return range(_length(before), len(text) - _length(after))


def chunks(data: bytes, rest: Iterator[bytes]) -> Iterator[Chunk]:
    start, line, column = 0, 1, 1
    for piece in rest:
        if len(data) > 3 * MARGIN:
            stop = _boundary(data, len(data) - MARGIN)
            yield Chunk(data, start, stop, line, column)
            dropped = _boundary(data, stop - MARGIN)
            if newlines := data.count(b"\n", 0, dropped):
                line, column = line + newlines, 1
            column += _length(data[data.rfind(b"\n", 0, dropped) + 1 : dropped])
            head = heading_lines(data, dropped, b"\n", b"\r\n") if column == 1 else b""
            line -= head.count(b"\n")
            data, start = head + data[dropped:], len(head) + stop - dropped
        data += piece
    yield Chunk(data, start, len(data), line, column)


def _boundary(data: bytes, near: int) -> int:
    """The start of a line shortly before `near`, or else of a character."""
    if line_start := data.rfind(b"\n", near - MARGIN // 2, near) + 1:
        return line_start
    return next((at for at in range(near, near - 4, -1) if data[at] & 0xC0 != 0x80), near)


def _length(data: bytes) -> int:
    return len(data.decode("utf-8", "surrogateescape"))
