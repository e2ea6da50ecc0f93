"""Turns content of any size into overlapping windows of UTF-8, so that memory stays flat."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from itertools import chain

from secretgate.system import files

CHUNK = 1 << 20
MARGIN = 64 << 10  # context on each side of a cut: several times the longest private key
_SNIFFED = 8000  # as much as git looks at
_TEXT_BYTES = bytes([*range(7, 14), 27, *range(32, 256)])


class Window:
    """A finding belongs to the one window in whose `data[start:stop]` it starts.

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


def is_binary(head: bytes) -> bool:
    """Git's test, a NUL near the start, except that a stray one does not hide UTF-8 text."""
    if head.find(0, 0, _SNIFFED) < 0:
        return False
    head = head[:_SNIFFED]
    if len(head.translate(None, _TEXT_BYTES)) * 100 >= len(head):
        return True
    return "\ufffd" in head.decode("utf-8", "replace")[:-1]  # the last character may be cut


def as_utf8(pieces: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first piece and the others, without a BOM and with LF for a file's bare CRs."""
    head = next(pieces, b"")
    if head and head[0] >= 0xEF:  # where every BOM starts
        if (codec := files.encoding_of(head)) != "utf-8":
            pieces = map(str.encode, codecs.iterdecode(chain([head], pieces), codec, "replace"))
            head = next(pieces)
        head = head.removeprefix(codecs.BOM_UTF8)
    if 10 not in head and 13 in head[:-1]:
        return head.replace(b"\r", b"\n"), (piece.replace(b"\r", b"\n") for piece in pieces)
    return head, pieces


def windows(data: bytes, rest: Iterator[bytes]) -> Iterator[Window]:
    start, line, column = 0, 1, 1
    for piece in rest:
        if len(data) > 3 * MARGIN:
            stop = _boundary(data, len(data) - MARGIN)
            yield Window(data, start, stop, line, column)
            dropped = _boundary(data, stop - MARGIN)
            if newlines := data.count(b"\n", 0, dropped):
                line, column = line + newlines, 1
            column += _length(data[data.rfind(b"\n", 0, dropped) + 1 : dropped])
            data, start = data[dropped:], stop - dropped
        data += piece
    yield Window(data, start, len(data), line, column)


def _boundary(data: bytes, near: int) -> int:
    """The start of a line shortly before `near`, or else of a character."""
    if line_start := data.rfind(b"\n", near - MARGIN // 2, near) + 1:
        return line_start
    return next((at for at in range(near, near - 4, -1) if data[at] & 0xC0 != 0x80), near)


def _length(data: bytes) -> int:
    return len(data.decode("utf-8", "surrogateescape"))
