"""The members of a tar archive, read from front to back."""

from __future__ import annotations

import tarfile
from collections.abc import Iterator
from typing import Any

from secretgate.scan.containers.limits import DAMAGED, INDEX_TOO_LARGE, MAX_INDEX, ContainerError
from secretgate.system.text import PIECE_BYTES


def tar_members(pieces: Iterator[bytes]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each regular file's name and content. Archives that were joined end to end are all read."""
    stream = _ForwardFile(pieces)
    while stream.skip_padding():
        try:
            yield from _members(stream)
        except (tarfile.TarError, ValueError, IndexError, OverflowError, RecursionError):
            if stream.last_read != bytes(512):  # `git archive` of no files: a comment, then the end
                raise ContainerError(DAMAGED) from None
        if stream.last_read.strip(b"\0"):  # `tarfile` takes a bad header for the end
            raise ContainerError(DAMAGED)


def _members(stream: Any) -> Iterator[tuple[str, Iterator[bytes]]]:
    archive: Any = tarfile.TarFile(fileobj=stream, encoding="utf-8")
    while member := archive.next():
        archive.members.clear()  # it would keep them all
        if member.isreg():
            size = sum(size for _, size in member.sparse) if member.sparse else member.size
            yield member.name, stream.pieces(min(size, archive.offset - stream.tell()))
        stream.header_bytes = 0


class _ForwardFile:
    """As much of a file as `tarfile` needs. Only headers go through `read`."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._piece = b""
        self._piece_start = 0
        self._offset = 0
        self.header_bytes = 0
        self.last_read = b""

    def tell(self) -> int:
        return self._piece_start + self._offset

    def seek(self, position: int) -> None:
        if position < self.tell():
            raise ContainerError(DAMAGED)
        while position > self._piece_start + len(self._piece):
            if not self._advance():
                raise ContainerError(DAMAGED)
        self._offset = position - self._piece_start

    def read(self, size: int) -> bytes:
        self.header_bytes += size
        if self.header_bytes > MAX_INDEX:
            raise ContainerError(INDEX_TOO_LARGE)
        self.last_read = self._take(size)
        return self.last_read

    def pieces(self, size: int) -> Iterator[bytes]:
        while size > 0 and (piece := self._take(min(size, PIECE_BYTES))):
            size -= len(piece)
            yield piece

    def skip_padding(self) -> bool:
        """Whether anything follows it."""
        while not (rest := self._piece[self._offset :].lstrip(b"\0")):
            if not self._advance():
                return False
        self._offset, self.header_bytes = len(self._piece) - len(rest), 0
        return True

    def _take(self, size: int) -> bytes:
        parts = []
        while size > 0 and (self._offset < len(self._piece) or self._advance()):
            parts.append(part := self._piece[self._offset : self._offset + size])
            self._offset += len(part)
            size -= len(part)
        return b"".join(parts)

    def _advance(self) -> bool:
        self._piece_start += len(self._piece)
        self._piece, self._offset = next(self._pieces, b""), 0
        return bool(self._piece)
