"""Lists the files that the hosts keep."""

from __future__ import annotations

import fnmatch
import json
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from secretgate.hosts import HOSTS, module_of
from secretgate.hosts.transcript_layout import Role, TranscriptLayout
from secretgate.system import describe, files, paths
from secretgate.system.locations import Locations
from secretgate.system.sqlite_text import Database, DatabaseError

if sys.platform != "win32":
    import pwd

DRAFT = ".secretgate.tmp"  # ends the name of a scrubbed copy until it replaces its original
JOURNALS = ("-wal", "-journal")
_SQLITE = b"SQLite format 3\0"
_HEAD_BYTES = 64 << 10
_WILDCARDS = "*?"


@dataclass
class StoredFile:
    path: str
    layout: TranscriptLayout
    role: Role
    size: int
    modified: float
    is_linked: bool = False  # a symlink leads here from the host's folder

    @property
    def why_kept(self) -> str:
        """Why a scrub must not change it, if so."""
        if not self.role.is_editable:
            return self.role.value
        return "behind a symlink" if self.is_linked else "compressed" * self.is_compressed

    @property
    def is_compressed(self) -> bool:
        return self.path.endswith(".zst")

    @cached_property
    def is_database(self) -> bool:
        is_likely = not self.path.endswith((".jsonl", ".json", ".txt"))
        return is_likely and files.read_head(self.path).startswith(_SQLITE)

    @cached_property
    def projects(self) -> list[str]:
        """The folders in which its conversations were held."""
        if self.role != Role.CONVERSATION:
            return []
        with suppress(OSError, ValueError, DatabaseError):  # the search will report the cause
            if self.is_database:
                table, column = self.layout.folder_column
                with Database(self.path) as database:
                    return [*{dict(row).get(column, "") for row in database.rows(table)} - {""}]
            if folder := self.layout.project_of(self.path):
                return [folder]
            with open(self.path, "rb") as file:
                pattern = rf'"{self.layout.folder_key}": ?("(?:[^"\\]|\\.)+")'.encode()
                named = re.search(pattern, file.read(_HEAD_BYTES))
            return [json.loads(named[1])] if named else []
        return []


def stored_files(locations: Locations, problems: dict[str, str]) -> list[StoredFile]:
    """Each file once. `problems` gains the folders that could not be listed, with the cause."""
    found: dict[str, StoredFile] = {}
    temp, seen = _temp_folder(locations), set[str]()
    for name in HOSTS:
        layout: TranscriptLayout = module_of(name, "transcripts").LAYOUT(locations)
        folders = layout.folders() | {"temp": temp}
        for pattern, role in layout.stores:
            base, _, rest = pattern.partition("/")
            if folder := folders[base.strip("{}")]:
                is_shared = base == "{temp}"  # with other users, whose folders are closed to us
                unlisted = {} if is_shared else problems
                for path in _matches(paths.absolute(folder), rest.split("/"), unlisted):
                    file = None if path in seen else _stored(path, layout, role, is_shared)
                    seen.add(path)
                    if file and (file.path not in found or found[file.path].is_linked):
                        found[file.path] = file
    return list(found.values())


def _matches(folder: str, parts: list[str], problems: dict[str, str]) -> Iterator[str]:
    """As `glob`, which would pass over a folder that it cannot read without a word."""
    if not parts or not parts[0]:
        yield folder
    elif not any(char in parts[0] for char in _WILDCARDS):
        yield from _matches(f"{folder}/{parts[0]}", parts[1:], problems)
    elif parts[0] == "**":
        yield from _matches(folder, parts[1:], problems)
        for entry in _entries(folder, problems):
            if entry.is_dir(follow_symlinks=False):
                yield from _matches(f"{folder}/{entry.name}", parts, problems)
    else:
        names = [e.name for e in _entries(folder, problems) if len(parts) == 1 or e.is_dir()]
        for name in fnmatch.filter(names, parts[0]):
            yield from _matches(f"{folder}/{name}", parts[1:], problems)


def _entries(folder: str, problems: dict[str, str]) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        problems[folder] = error.strerror or describe(error)
        return []


def _stored(path: str, layout: TranscriptLayout, role: Role, is_shared: bool) -> StoredFile | None:
    if path.endswith((DRAFT, "-shm", *JOURNALS)):
        return None
    try:
        is_linked, status = os.path.islink(path), os.stat(path)
    except PermissionError:
        return StoredFile(path, layout, role, 1, 0)  # reading it will report the cause
    except OSError:
        return None
    if is_shared and (is_linked or not _is_mine(status)):
        return None
    if role == Role.REPOSITORY:
        is_wanted = files.is_file(f"{path}/HEAD")
    else:
        is_wanted = stat.S_ISREG(status.st_mode) and status.st_size > 0
    if not is_wanted:
        return None
    path = paths.absolute(path) if is_linked else path
    return StoredFile(path, layout, role, status.st_size, status.st_mtime, is_linked)


def _is_mine(status: os.stat_result) -> bool:
    return sys.platform == "win32" or status.st_uid == os.getuid()


def _temp_folder(locations: Locations) -> str:
    """Empty if HOME was pointed elsewhere, as at a backup: /tmp does not belong with that home."""
    named = locations.env.get("TMPDIR") or locations.env.get("TEMP", "")
    if sys.platform != "win32" and not named:
        with suppress(KeyError):
            return "/tmp" * (paths.absolute(pwd.getpwuid(os.getuid()).pw_dir) == locations.home)
    return named
