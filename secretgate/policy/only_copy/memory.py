"""What earlier calls showed: which values the agent made itself, and where it put backups.

Only tags and paths are kept. Losing them costs the user one question more.
"""

from __future__ import annotations

import time
from typing import Any

from secretgate.startup import fast_json
from secretgate.system import SecretgateError, files, paths
from secretgate.system.atomic_write import write_atomic
from secretgate.system.hashing import digest
from secretgate.system.locations import Locations

# After an hour, a key that the agent generated may be all that can decrypt something.
_LIFETIMES = {"own": 3600, "expected": 24 * 3600, "backups": 30 * 24 * 3600}
_MOST_ENTRIES = 500


class Memory:
    def __init__(self, locations: Locations) -> None:
        self._path = f"{locations.state}/written/{digest(files.encode(locations.root), 8)}.json"
        self._tables: dict[str, dict[str, list[Any]]] = {}
        self._has_changed = False
        try:
            stored, now = fast_json.loads(files.read_text(self._path) or "{}"), time.time()
            for name, lifetime in _LIFETIMES.items():
                entries = list(stored.get(name, {}).items())[-_MOST_ENTRIES:]
                self._tables[name] = {k: v for k, v in entries if now - v[0] < lifetime}
        except (OSError, ValueError, SecretgateError):
            self._tables = {name: {} for name in _LIFETIMES}

    def is_agent_made(self, tag: str) -> bool:
        """Whether the agent made the value, or wrote out the line, that has this tag."""
        return tag in self._tables["own"]

    def add_agent_made(self, tag: str) -> None:
        self._put("own", tag, None)

    def expect(self, command_tag: str, tags_by_path: dict[str, list[str]]) -> None:
        """A command is about to generate values into these files, which hold these so far."""
        self._put("expected", command_tag, tags_by_path)

    def take_expected(self, command_tag: str) -> dict[str, list[str]]:
        expected: dict[str, list[str]] = self._tables["expected"].pop(command_tag, [0, {}])[1]
        return expected

    def add_backup(self, backup: str, origin: str) -> None:
        self._put("backups", f"{backup}\0{origin}", None)

    def backups_of(self, path: str) -> list[str]:
        pairs = [key.split("\0") for key in self._tables["backups"]]
        return [
            backup + path[len(origin) :] if files.is_folder(backup) else backup
            for backup, origin in pairs
            if paths.within(path, origin)
        ]

    def save(self) -> None:
        if not self._has_changed:
            return
        try:
            write_atomic(self._path, fast_json.dumps(self._tables).encode(), durable=False)
        except OSError:
            pass

    def _put(self, table: str, key: str, value: object) -> None:
        self._tables[table][key], self._has_changed = [time.time(), value], True
