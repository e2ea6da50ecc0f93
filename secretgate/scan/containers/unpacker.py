"""Walks through a container and those nested in it. Nothing is written to disk."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeAlias

from secretgate.scan.containers import (
    SEPARATOR,
    SQLITE,
    SQLITE_LOG,
    TAR,
    ZIP,
    container_format,
    databases,
)
from secretgate.scan.containers.compressions import decompressed
from secretgate.scan.containers.limits import (
    MAX_DEPTH,
    TOO_COMPRESSED,
    TOO_DEEP,
    Budget,
    ContainerError,
)
from secretgate.scan.containers.office import with_document_text
from secretgate.scan.containers.tar_files import tar_members
from secretgate.scan.containers.zip_files import zip_members
from secretgate.system import paths
from secretgate.system.sqlite_text import has_readable_log
from secretgate.system.text import PIECE_BYTES

Member: TypeAlias = tuple[str, Iterator[bytes]]  # a path, and the content in pieces

_OFFICE_FOLDERS = ("word/", "xl/", "ppt/", "content.xml")
_COMPRESSED_SUFFIXES = ("gz", "bz2", "xz", "lzma", "zst")


class Unpacker:
    """For one outermost container. `problems` gains (path, reason) for what cannot be read."""

    def __init__(self, is_excluded: Callable[[str], bool]) -> None:
        self.problems: list[tuple[str, str]] = []
        self._is_excluded = is_excluded
        self._budget = Budget()
        self._outermost = ""

    def files(
        self, path: str, kind: str, pieces: Iterator[bytes], on_disk: str | None
    ) -> Iterator[Member]:
        """Each file inside, at any depth. Taking the next abandons the one before."""
        self._outermost = path
        return self._walk(path, kind, self._budget.reading(pieces), on_disk, 1)

    def _walk(
        self, path: str, kind: str, pieces: Iterator[bytes], on_disk: str | None, depth: int
    ) -> Iterator[Member]:
        in_memory = self._budget.in_memory
        try:
            for name, content in self._members(path, kind, pieces, on_disk):
                self._budget.spend()
                inner = f"{path}{SEPARATOR}{_tidied(name)}"
                if self._is_excluded(inner):
                    continue
                content = self._until_error(path, content)
                if not (head := next(content, b"")):
                    continue
                content = chain([head], content)
                if not (inner_kind := container_format(head, name)):
                    yield inner, content
                elif depth < MAX_DEPTH:
                    yield from self._walk(inner, inner_kind, content, None, depth + 1)
                else:
                    self.problems.append((inner, TOO_DEEP))
        except ContainerError as error:
            self._note(path, error)
        self._budget.in_memory = in_memory

    def _members(
        self, path: str, kind: str, pieces: Iterator[bytes], on_disk: str | None
    ) -> Iterator[Member]:
        budget = self._budget
        if kind == TAR:
            yield from tar_members(pieces)
        elif kind == ZIP:
            with open(on_disk, "rb") if on_disk else budget.hold(pieces) as file:
                members = zip_members(file, budget, is_outermost=bool(on_disk))
                is_document = any(name.startswith(_OFFICE_FOLDERS) for name, _ in members)
                yield from with_document_text(members, budget) if is_document else members
        elif kind == SQLITE:
            budget.packed += os.stat(on_disk).st_size if on_disk else 0
            source = on_disk or budget.hold(pieces, copies=2).getbuffer()
            yield from databases.table_members(source, budget)
        elif kind == SQLITE_LOG:
            if not (on_disk and has_readable_log(on_disk.removesuffix("-wal"))):
                yield "pages", databases.log_text(pieces)
        else:
            pieces = self._until_error(path, decompressed(pieces, kind, budget))
            head, name = next(pieces, b""), _without_suffix(path)
            if container_format(head, name) == TAR:
                yield from tar_members(chain([head], pieces))
            else:
                yield name, chain([head], pieces)

    def _until_error(self, path: str, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Full-sized pieces. What came before any damage is still given, and so scanned."""
        gathered, size = [], 0
        try:
            for piece in pieces:
                gathered.append(piece)
                if (size := size + len(piece)) >= PIECE_BYTES:
                    yield b"".join(gathered)
                    gathered, size = [], 0
        except ContainerError as error:
            self._note(path, error)
        if size:
            yield b"".join(gathered)

    def _note(self, path: str, error: ContainerError) -> None:
        """Once the budget is spent, every open container seems cut short. That is one problem."""
        spent = self._budget.is_spent
        problem = (self._outermost, TOO_COMPRESSED) if spent else (path, str(error))
        if problem not in self.problems[-1:]:
            self.problems.append(problem)


def _tidied(name: str) -> str:
    """Without `./` or a way upward, which would make a report point outside the container."""
    return "/".join([part for part in name.split("/") if part not in ("", ".", "..")])


def _without_suffix(path: str) -> str:
    name = paths.name(path.rpartition(SEPARATOR)[2])
    stem, _, suffix = name.rpartition(".")
    return stem if stem and suffix.lower() in _COMPRESSED_SUFFIXES else name
