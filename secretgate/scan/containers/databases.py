"""A SQLite database as a container: each table is a member, and each row a line of JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from secretgate.engine.name_features import name_features
from secretgate.scan.containers.limits import Budget, ContainerError
from secretgate.system import files
from secretgate.system.sqlite_text import Database, DatabaseError, Row

_NAME = re.compile(r"[\w.:/-]{1,100}")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f\x7f-\xff]+")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def table_members(
    source: str | memoryview, budget: Budget
) -> Iterator[tuple[str, Iterator[bytes]]]:
    try:
        with Database(source) as database:
            for table in database.tables():
                yield table, _lines(table, database.rows(table), budget)
    except DatabaseError as error:
        raise ContainerError(str(error)) from None


def log_text(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """A write-ahead log cannot be opened without its database, but its pages hold plain text."""
    return (_NOT_TEXT.sub(b"\n", piece) for piece in pieces)


def _lines(table: str, rows: Iterator[Row], budget: Budget) -> Iterator[bytes]:
    # A bare `key` says little, but the one in a table such as `api_keys` is what that is named for.
    renamed = {"key": table} if name_features(table) else {}
    try:
        for row in rows:
            fields = [
                f"{_as_json(renamed.get(name, name))}: {_as_json(text)}"
                for name, text in _named(row)
            ]
            line = files.encode(f"{{{', '.join(fields)}}}\n")
            budget.spend(len(line))
            yield line
    except DatabaseError as error:
        raise ContainerError(str(error)) from None


def _named(row: Row) -> Row:
    """In a table of settings, a value is named by the cell before it, not by its column."""
    for index in range(1, len(row)):
        (_, name), (column, value) = row[index - 1], row[index]
        if column.lower().endswith(("value", "val")) and _NAME.fullmatch(name):
            return [*row[: index - 1], (name, value), *row[index + 1 :]]
    return row
