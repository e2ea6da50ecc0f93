"""Tells text from binary, and turns UTF-16 into UTF-8.

PowerShell's `>` and `>>` write UTF-16, with or without a BOM, into files that other programs
write as UTF-8. So no one encoding is guessed for a file: runs of the other kind are read too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from secretgate.system import files

# Every second byte is NUL. In a shorter run, the NULs are more likely to be separators.
WIDE_RUN = r"(?:[\t\n\r\x1b -~\xa0-\xff]\x00){6,}"
_ASCII_LINE = rb"(?m)^[\t -~]{12,}\r?$"
_UTF8_BOM = b"\xef\xbb\xbf"
_SNIFFED = 8000  # as much as git looks at
_TEXT_BYTES = bytes([*range(7, 14), 27, *range(32, 256)])


def is_binary(head: bytes) -> bool:
    """Git's test, a NUL near the start, except that UTF-16 or a stray NUL does not hide text."""
    if head.find(0, 0, _SNIFFED) < 0 or files.encoding_of(head) != "utf-8":
        return False
    start = head[:_SNIFFED]
    has_few_controls = len(start.translate(None, _TEXT_BYTES)) * 100 < len(start)
    if has_few_controls and "\ufffd" not in start.decode("utf-8", "replace")[:-1]:
        return False
    # Programs hold UTF-16 strings too, but among padding that no text has.
    return b"\0\0\0" in start or not re.search(WIDE_RUN.encode(), head[: 8 * _SNIFFED])


def as_utf8(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The pieces of a file as UTF-8, without a BOM and with LF in place of bare CRs."""
    head = next(pieces, b"")
    codec, pieces = files.encoding_of(head), chain([head], pieces)
    if codec == "utf-8":
        pieces = map(_narrowed, _cut_at_lines(pieces, b"\n\0"))
    else:
        lines = _cut_at_lines(pieces, "\n".encode(codec))
        pieces = (_from_utf16(piece, codec) for piece in lines)
    head = next(pieces).removeprefix(_UTF8_BOM)
    pieces = chain([head], pieces)
    if 10 not in head and 13 in head[:-1]:
        return (piece.replace(b"\r", b"\n") for piece in pieces)
    return pieces


def _cut_at_lines(pieces: Iterator[bytes], wide_break: bytes) -> Iterator[bytes]:
    """The same bytes, cut where no run of either kind is left too short to be recognised."""
    data = next(pieces)
    for piece in pieces:
        if 0 in data and (wide := data.rfind(wide_break)) >= 0:
            cut = wide + 2
        elif (narrow := data.rfind(b"\n", 0, -1)) >= 0 and data[narrow - 12 : narrow].isascii():
            cut = narrow + 1
        else:
            cut = len(data) & ~1
            if cut and 0xD8 <= data[cut - 2 + wide_break.index(0)] <= 0xDB:
                cut -= 2  # before a surrogate pair
        yield data[:cut]
        data = data[cut:] + piece
    yield data


def _narrowed(data: bytes) -> bytes:
    if 0 not in data:
        return data
    with_bom = rf"(?:\xff\xfe|\xfe\xff\x00|\A\x00)?({WIDE_RUN})".encode()
    return re.sub(with_bom, lambda run: run[1][::2].decode("latin-1").encode(), data)


def _from_utf16(data: bytes, codec: str) -> bytes:
    """Lines without a NUL were added by a program that writes one byte to a character."""
    parts: list[bytes] = []
    position = 2 * (files.encoding_of(data) == codec)  # past the BOM
    is_little = codec == "utf-16-le"
    for run in re.compile(rb"[^\x00]{2,}").finditer(data, position):
        # A character's two bytes stay together.
        start = run.start() + (run.start() - position) % 2
        end = run.end() - (is_little and run.end() < len(data))
        added = data[start:end]
        if not added.endswith(b"\n") and end < len(data):
            continue
        shifts_rest = len(added) % 2 and re.match(
            rb"\x00?" + WIDE_RUN.encode(), data[end : end + 13]
        )
        if shifts_rest or re.search(_ASCII_LINE, added):
            parts += data[position:start].decode(codec, "replace").encode(), added
            position = end
    return b"".join([*parts, data[position:].decode(codec, "replace").encode()])
