"""The text in a SQLite database. Nothing is written, not even a journal or a lock."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from secretgate.system import SecretgateError, files
from secretgate.system.text import searchable_text

Row: TypeAlias = list[tuple[str, str]]  # the name of a column and its text, for each that has any

SCHEMA = "sqlite_master"
MAX_VALUE_BYTES = 32 << 20
_COMPUTED = 2  # a column that is not stored: reading it would run the file's own SQL
_JOURNAL_MODE = slice(18, 20)


class DatabaseError(SecretgateError):
    """The message is a reason to report, and quotes nothing of the database."""


class Database:
    """`source` is a file's path, or a buffer with its content. Use it in `with`."""

    def __init__(self, source: str | memoryview) -> None:
        try:
            if isinstance(source, str):
                mode = "readonly_shm=1" if has_readable_log(source) else "immutable=1"
                uri = f"{Path(source).absolute().as_uri()}?mode=ro&{mode}"
                self._connection = sqlite3.connect(uri, uri=True)
            else:
                source[_JOURNAL_MODE] = b"\1\1"  # there is no write-ahead log in memory
                self._connection = sqlite3.connect(":memory:")
                self._connection.deserialize(source)
            self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        except (sqlite3.Error, ValueError) as error:
            raise _explained(error) from None
        self._connection.text_factory = bytes  # text need not be valid UTF-8

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def tables(self) -> list[str]:
        """The schema, and each table that stores rows. Views and virtual tables only show those."""
        query = f"SELECT name FROM {SCHEMA} WHERE type = 'table' AND rootpage > 0"
        return [SCHEMA, *(name.decode("utf-8", "replace") for (name,) in self._select(query))]

    def rows(self, table: str) -> Iterator[Row]:
        """Every row, in the order in which they are stored. A blob counts if it is text."""
        for row in self.stored_rows(table):
            yield [
                (column, text)
                for column, value in row.items()
                if type(value) is bytes and (text := _text(value))
            ]

    def row_count(self, table: str) -> int:
        return int(next(self._select(f"SELECT count(*) FROM {quoted(table)}"))[0])

    def row_ids(self, table: str) -> range | None:
        """From the first to the last. None for a table that has none."""
        ends = [f"(SELECT {end}(_rowid_) FROM {quoted(table)})" for end in ("min", "max")]
        try:
            first, last = next(self._select(f"SELECT {', '.join(ends)}"))
        except DatabaseError:
            return None
        return range(first, last + 1) if type(first) is type(last) is int else None

    def stored_rows(self, table: str, ids: range | None = None) -> Iterator[dict[str, Any]]:
        """The values of every row, or of those with these `ids`, by column. Text comes as bytes."""
        described = self._select(f"PRAGMA table_xinfo({quoted(table)})")
        columns = [x[1].decode("utf-8", "replace") for x in described if x[6] != _COMPUTED]
        query = f"SELECT {', '.join(map(quoted, columns))} FROM {quoted(table)} NOT INDEXED"
        query += f" WHERE _rowid_ BETWEEN {ids[0]} AND {ids[-1]}" if ids else ""
        for values in self._select(query):
            yield dict(zip(columns, values, strict=True))

    def _select(self, query: str) -> Iterator[Any]:
        try:
            for row in self._connection.execute(query):  # noqa: UP028  it would close the cursor
                yield row
        except (sqlite3.Error, ValueError) as error:
            raise _explained(error) from None


def has_readable_log(path: str) -> bool:
    """Whether the rows that are still in the write-ahead log are read with the database."""
    return all(files.is_file(path + suffix) for suffix in ("", "-wal", "-shm"))


def _text(value: bytes) -> str | None:
    return searchable_text(value) if 0 in value else value.decode("utf-8", "surrogateescape")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _explained(error: Exception) -> DatabaseError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_TOOBIG:
        limit = MAX_VALUE_BYTES >> 20
        return DatabaseError(f"database with a value past the size limit of {limit} MB")
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return DatabaseError("locked database")
    if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR):
        return DatabaseError("database that cannot be opened")
    return DatabaseError("damaged database")
