"""The text to search in a file's bytes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import AnyStr, TypeAlias

from secretgate.system import files
from secretgate.system.encodings import as_utf8, is_binary

PIECE_BYTES = 1 << 20  # how much of a file is read at once
Content: TypeAlias = "bytes | Iterator[bytes]"  # a file: whole if it fits one piece, or in pieces
_HEADING_SIZE = 2048


def is_plain(data: bytes) -> bool:
    """Whether `data` is text that `as_utf8` would leave as it is, as nearly every file is."""
    return 10 in data and data[0] < 0x80 and 0 not in data


def searchable_text(data: bytes) -> str | None:
    """A file's text, or None for a binary. It is for searching, and cannot be written back."""
    if not is_plain(data):
        if is_binary(data):
            return None
        data = b"".join(as_utf8(iter([data])))
    return data.decode("utf-8", "surrogateescape")


def read_searchable(path: str) -> str:
    """The text of a file that is passed on whatever it holds; empty if there is no such file."""
    data = files.read_bytes(path) or b""
    if 0 in data or not data[:1].isascii():
        data = b"".join(as_utf8(iter([data])))
    return data.decode("utf-8", "surrogateescape")


def heading_lines(text: AnyStr, end: int, newline: AnyStr, crlf: AnyStr) -> AnyStr:
    """The first lines of `text`, and of the paragraph that reaches `end`.

    They are kept when the rest before `end` is let go, since a table's header explains every row.
    """
    first = text.rfind(newline, 0, min(end, _HEADING_SIZE)) + 1
    start = max(first, text.rfind(newline + newline, 0, end), text.rfind(newline + crlf, 0, end))
    stop = text.rfind(newline, start, min(end, start + _HEADING_SIZE)) + 1
    return text[:first] + text[start:stop]


def in_pieces(content: Content) -> Iterator[bytes]:
    return iter([content]) if isinstance(content, bytes) else content
