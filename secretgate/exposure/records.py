"""Cuts a file into records: JSON lines, a JSON document, a database's cells, or blocks of text."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, BinaryIO

from secretgate.exposure.free_space import free_bytes
from secretgate.exposure.stores import JOURNALS, StoredFile
from secretgate.hosts.transcript_layout import KeyPath, Role
from secretgate.scan.containers import ZSTANDARD
from secretgate.scan.containers.compressions import decompressed
from secretgate.scan.containers.limits import Budget
from secretgate.system import files
from secretgate.system.encodings import is_binary
from secretgate.system.git import Git
from secretgate.system.sqlite_text import Database
from secretgate.system.text import PIECE_BYTES

_SECTION_BYTES = 16 << 20
_KEY_LINES = 200  # a block of text grows by so many lines at most, to keep a private key whole
_OVERLAP = 1024
_SHORTEST_CELL = 6
# Between a database's cells stand lengths and padding, which are no part of any text.
_CONTROLS_AS_BREAKS = bytes([byte if 32 <= byte < 127 else 10 for byte in range(256)])
# The tables in which SQLite keeps the words of a full-text index.
INDEX_TABLES = ("_data", "_idx", "_docsize", "_segments", "_segdir")


@dataclass(slots=True)
class Record:
    data: bytes
    may_be_json: bool
    place: KeyPath = ()  # a cell's table and column
    row: dict[str, Any] = field(default_factory=dict)  # and the other cells of its row


@dataclass(frozen=True)
class Section:
    """As much of a file as one worker reads: some rows, or the lines that start in a range."""

    file: int  # its number in the list of files
    size: int
    start: int = 0
    table: str = ""
    rows: range | None = None  # their ids
    is_raw: bool = False  # a database's bytes, where deleted rows linger
    journal: str = ""  # the suffix of the file that has those bytes


def sections(number: int, file: StoredFile) -> list[Section]:
    if file.is_database:
        with Database(file.path) as database:
            found = list(_table_sections(number, file.size, database))
        for suffix in ("", *JOURNALS):
            size = _size(file.path + suffix)
            found += [
                Section(number, n, at, is_raw=True, journal=suffix) for at, n in _ranges(size)
            ]
        return found
    if _has_lines(file) and not file.is_compressed:
        return [Section(number, size, start) for start, size in _ranges(file.size)]
    is_repository = file.role == Role.REPOSITORY  # its size is unknown, and taken to be large
    return [Section(number, _SECTION_BYTES if is_repository else file.size)]


def _table_sections(number: int, file_size: int, database: Database) -> Iterator[Section]:
    """A table's size is guessed from its share of the rows."""
    tables = database.tables()
    counts = {name: database.row_count(name) for name in tables if not is_index(name, tables)}
    for table, count in counts.items():
        size, ids = file_size * count // max(sum(counts.values()), 1), database.row_ids(table)
        step = (ids.stop - ids.start) // (size // _SECTION_BYTES + 1) + 1 if ids else 0
        parts = [range(at, min(at + step, ids.stop)) for at in ids[::step]] if ids else [None]
        yield from (Section(number, size // len(parts), table=table, rows=rows) for rows in parts)


def is_index(table: str, tables: list[str]) -> bool:
    base = table.rpartition("_")[0]
    is_virtual = f"{base}_config" in tables or f"{base}_segdir" in tables
    return table.endswith(INDEX_TABLES) and is_virtual


def _ranges(size: int) -> list[tuple[int, int]]:
    return [(at, min(_SECTION_BYTES, size - at)) for at in range(0, size, _SECTION_BYTES)]


def _has_lines(file: StoredFile) -> bool:
    return file.path.removesuffix(".zst").endswith(".jsonl")


def read_section(
    file: StoredFile, section: Section, is_wanted: Callable[[bytes], bool]
) -> Iterator[Record]:
    """Its records, less those of which `is_wanted` says no, alone or with their neighbours."""
    if section.table:
        records = _cells(file, section.table, section.rows)
    elif section.is_raw:
        records = _raw_blocks(file.path, section)
    elif file.role == Role.REPOSITORY:
        records = _git_objects(file.path)
    elif _has_lines(file):
        blocks = _unpacked(file.path) if file.is_compressed else _blocks(file.path, section)
        lines = (line for block in filter(is_wanted, blocks) for line in block.split(b"\n"))
        records = (Record(line, True) for line in lines)
    else:
        records = _whole_file(file)
    return (record for record in records if is_wanted(record.data))


def file_records(file: StoredFile, stream: BinaryIO) -> Iterator[Record]:
    """Records whose data, end to end, are the file."""
    if _has_lines(file):
        yield from (Record(line, True) for line in stream)
    elif file.path.endswith(".json"):
        yield Record(stream.read(), True)
    else:
        while block := stream.read(PIECE_BYTES) + stream.readline():
            if block.rfind(b"-----BEGIN") > block.rfind(b"-----END"):
                block += b"".join([stream.readline() for _ in range(_KEY_LINES)])
            yield Record(block, False)


def _whole_file(file: StoredFile) -> Iterator[Record]:
    with open(file.path, "rb") as stream:
        if file.role.is_editable or not is_binary(files.read_head(file.path)):
            yield from file_records(file, stream)


def _blocks(path: str, section: Section) -> Iterator[bytes]:
    end = section.start + section.size
    with open(path, "rb") as stream:
        if section.start:
            stream.seek(section.start - 1)
            stream.readline()
        while (left := end - stream.tell()) > 0 and (block := stream.read(min(left, PIECE_BYTES))):
            yield block if block.endswith(b"\n") else block + stream.readline()


def _unpacked(path: str) -> Iterator[bytes]:
    budget, rest = Budget(), b""
    with open(path, "rb") as stream:
        pieces = budget.reading(iter(partial(stream.read, PIECE_BYTES), b""))
        for piece in decompressed(pieces, ZSTANDARD, budget):
            lines, _, rest = (rest + piece).rpartition(b"\n")
            yield lines
    yield rest


def _cells(file: StoredFile, table: str, rows: range | None) -> Iterator[Record]:
    with Database(file.path) as database:
        for row in database.stored_rows(table, rows):
            for column, value in row.items():
                if record := cell_record(table, column, value, row):
                    yield record


def cell_record(table: str, column: str, value: object, row: dict[str, Any]) -> Record | None:
    if type(value) is not bytes or len(value) < _SHORTEST_CELL:
        return None
    return Record(value, value[0] in b"{[", (table, column), row)


def _raw_blocks(path: str, section: Section) -> Iterator[Record]:
    """With a journal, any page of the database may be out of date, so all of them are read."""
    has_journal = any(_size(path + suffix) for suffix in JOURNALS)
    with open(path + section.journal, "rb") as stream:
        if has_journal:
            stream.seek(section.start)
            data = stream.read(section.size + _OVERLAP)
        else:
            data = b"\n".join(free_bytes(stream, section.start, section.size))
    for start in range(0, len(data), PIECE_BYTES):
        block = data[start : start + PIECE_BYTES + _OVERLAP]
        yield Record(block.translate(_CONTROLS_AS_BREAKS), False)


def _size(path: str) -> int:
    return os.path.getsize(path) if files.is_file(path) else 0


def _git_objects(folder: str) -> Iterator[Record]:
    process = Git(folder, ["--git-dir=."]).start("cat-file", "--batch-all-objects", "--batch")
    try:
        while block := process.output.read(PIECE_BYTES) + process.output.readline():
            yield Record(block, False)
        process.finish()
    except BaseException:
        process.close()
        raise
