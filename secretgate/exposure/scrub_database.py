"""Masks a SQLite database's rows in one transaction, and wipes the bytes of old ones."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeAlias

from secretgate.exposure.records import Record, cell_record, is_index
from secretgate.exposure.stores import StoredFile
from secretgate.system import SecretgateError, files
from secretgate.system.sqlite_text import quoted

# Gives each record with its new data.
Rewrite: TypeAlias = Callable[[Iterator[Record]], Iterator[tuple[Record, bytes]]]


class InUseError(SecretgateError):
    """Another program has the file locked, or has changed it."""


def recover(file: StoredFile) -> None:
    """Undo the transaction of a writer that was killed, as the host's next start would."""
    if not file.why_kept and files.is_file(f"{file.path}-journal"):
        with suppress(sqlite3.Error), closing(_connect(file)) as database:
            _names(database, "0")


def _connect(file: StoredFile) -> sqlite3.Connection:
    uri = f"{Path(file.path).as_uri()}?mode=rw"
    return sqlite3.connect(uri, timeout=0, isolation_level=None, uri=True)


def scrub_database(file: StoredFile, rewrite: Rewrite) -> None:
    try:
        with closing(_connect(file)) as database:
            database.text_factory = bytes
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN EXCLUSIVE")
            tables = _names(database, "rootpage > 0")
            for table in tables:
                if table not in file.layout.login_tables and not is_index(table, tables):
                    _scrub_table(database, table, rewrite)
            # A full-text index has each word again. One that stores no text cannot be rebuilt.
            for name in _names(database, "rootpage = 0 AND sql LIKE '%USING fts%'"):
                if name not in _names(database, """sql GLOB '*content*=*[''"][''"]*'"""):
                    database.execute(
                        f"INSERT INTO {quoted(name)}({quoted(name)}) VALUES('rebuild')"
                    )
            database.execute("COMMIT")
            database.execute("VACUUM")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            # An exclusive connection would leave its rollback journal behind, with the old pages.
            database.execute("PRAGMA locking_mode = NORMAL")
            _names(database, "0")
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
            raise InUseError from None
        cause = getattr(error, "sqlite_errorname", "error")  # its message may quote a row
        raise SecretgateError(f"the database refused the change ({cause})") from None


def _names(database: sqlite3.Connection, condition: str) -> list[str]:
    query = f"SELECT name FROM sqlite_master WHERE type = 'table' AND {condition}"
    return [name.decode() for (name,) in database.execute(query)]


def _scrub_table(database: sqlite3.Connection, table: str, rewrite: Rewrite) -> None:
    described = database.execute(f"PRAGMA table_info({quoted(table)})").fetchall()
    columns = [column[1].decode() for column in described]
    has_rowid = table not in _names(database, "sql LIKE '%WITHOUT ROWID%'")
    keys = ["_rowid_"] if has_rowid else [column[1].decode() for column in described if column[5]]
    names = [*columns, *keys]
    rows = database.execute(f"SELECT {', '.join(map(quoted, names))} FROM {quoted(table)}")

    def cells() -> Iterator[Record]:
        for values in rows:
            row = dict(zip(names, values, strict=True))
            yield from filter(None, [cell_record(table, name, row[name], row) for name in columns])

    changes = [(record, data) for record, data in rewrite(cells()) if data != record.data]
    # Text was read as bytes, so each value is given back the type that it had.
    same_row = " AND ".join(f"{quoted(key)} IN (?, CAST(? AS TEXT))" for key in keys)
    for record, data in changes:
        column = quoted(record.place[-1])
        typed = f"CASE typeof({column}) WHEN 'text' THEN CAST(? AS TEXT) ELSE ? END"
        identity = [record.row[key] for key in keys for _ in range(2)]
        update = f"UPDATE {quoted(table)} SET {column} = {typed} WHERE {same_row}"
        database.execute(update, [data, data, *identity])
