"""The members of a zip archive, which may be a jar, a wheel or an Office file.

`zipfile` only lists them: its reader sets no bound on what bzip2 or LZMA unpack at once.
"""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from secretgate.scan.containers import BZIP2, LZMA, XZ, ZSTANDARD
from secretgate.scan.containers.compressions import DEFLATE, decompressed
from secretgate.scan.containers.limits import (
    DAMAGED,
    ENCRYPTED,
    INDEX_TOO_LARGE,
    MAX_INDEX,
    MAX_RATIO,
    TOO_COMPRESSED,
    Budget,
    ContainerError,
)

_STORED = 0
_COMPRESSIONS = {8: DEFLATE, 9: "Deflate64", 12: BZIP2, 14: LZMA, 93: ZSTANDARD, 95: XZ, 98: "PPMd"}
_IS_ENCRYPTED = 1
_LOCAL_HEADER = struct.Struct("<4s22xHH")  # a signature; the lengths of the name and of extras
_STEP = 1 << 16
_LONGEST_END_RECORD = 22 + 0xFFFF


def zip_members(
    file: IO[bytes], budget: Budget, is_outermost: bool
) -> list[tuple[str, Iterator[bytes]]]:
    """Each file's name and content, which can be read in any order."""
    index: Any = _IndexFile(file)
    try:
        archive = zipfile.ZipFile(index)
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError, struct.error):
        raise ContainerError(DAMAGED) from None
    entries = archive.infolist()
    if sum(entry.compress_size for entry in entries) > file.seek(0, 2):  # members overlap
        raise ContainerError(DAMAGED)
    members = [
        (entry.filename.replace("\\", "/"), _content(file, entry, budget, is_outermost))
        for entry in entries
        if entry.file_size or entry.compress_size > 2  # not folders, nor empty files
    ]
    if comments := b"\n".join(filter(None, [archive.comment, *(e.comment for e in entries)])):
        members.append(("(comments)", iter([comments])))
    if index.stated_count not in (len(entries) & 0xFFFF, 0xFFFF):  # `zipfile` does not compare
        members.append(("", _lost_members()))
    return members


def _lost_members() -> Iterator[bytes]:
    yield b""
    raise ContainerError(DAMAGED)


def _content(
    file: IO[bytes], entry: zipfile.ZipInfo, budget: Budget, is_outermost: bool
) -> Iterator[bytes]:
    if entry.flag_bits & _IS_ENCRYPTED:
        raise ContainerError(ENCRYPTED)
    if not budget.has_room(entry.file_size - MAX_RATIO * entry.compress_size):
        raise ContainerError(TOO_COMPRESSED)  # at once, and the other members are still read
    pieces = _stored_bytes(file, entry)
    if is_outermost:
        pieces = budget.reading(pieces)
    if (method := entry.compress_type) != _STORED:
        compression = _COMPRESSIONS.get(method, f"zip method {method}")
        if compression == LZMA:  # zip's header in place of that of an .lzma file
            head = next(pieces, b"")
            pieces = chain([head[4:9] + b"\xff" * 8 + head[9:]], pieces)
        pieces = decompressed(pieces, compression, budget, is_single=True)
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
        yield piece
    if checksum != entry.CRC:
        raise ContainerError(DAMAGED)


def _stored_bytes(file: IO[bytes], entry: zipfile.ZipInfo) -> Iterator[bytes]:
    try:
        file.seek(entry.header_offset)
        signature, *lengths = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    except (OSError, ValueError, OverflowError, struct.error):
        raise ContainerError(DAMAGED) from None
    if signature != b"PK\3\4":
        raise ContainerError(DAMAGED)
    start = entry.header_offset + _LOCAL_HEADER.size + sum(lengths)
    end = start + entry.compress_size
    for position in range(start, end, _STEP):
        file.seek(position)
        yield file.read(min(_STEP, end - position))


class _IndexFile:
    """Stops `zipfile` before it loads an index that would fill the memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell = file.seek, file.tell
        file.seek(max(0, file.seek(0, 2) - _LONGEST_END_RECORD))
        end_record = file.read().rpartition(b"PK\5\6")[2]
        self.stated_count = int.from_bytes(end_record[6:8], "little")

    def read(self, size: int = -1) -> bytes:
        if size > MAX_INDEX:
            raise ContainerError(INDEX_TOO_LARGE)
        return self._file.read(size)
