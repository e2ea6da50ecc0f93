"""The files that `secret_files` adds to the inventory, and those that the user takes out of it."""

from __future__ import annotations

from collections.abc import Iterator
from glob import escape, iglob
from itertools import islice

from secretgate.rules.config import Config
from secretgate.rules.globs import Globs
from secretgate.system import files, paths
from secretgate.system.locations import Locations

_MOST_OUTSIDE = 1000  # files for one pattern


class Declared:
    def __init__(self, locations: Locations, config: Config) -> None:
        self._locations = locations
        system, user, project = config.secret_files
        self._outside = [p for p in system + user if p.startswith(("~/", "../", "/"))]
        self._system, self._user = Globs(system, locations), Globs(user, locations)
        self._project = Globs([p for p in project if not p.startswith("~/")], locations)
        # The last pattern that matches decides, so this matches what a `!` has the last word on.
        opposite = [p[1:] if p.startswith("!") else f"!{p}" for p in user]
        self._excluded = Globs(opposite, locations)

    def includes(self, path: str) -> bool:
        """A project's own patterns reach nothing outside it, through a symlink either."""
        if self._system.match(path) or self._user.match(path):
            return True
        return self._project.match(path) and paths.within(
            paths.absolute(path), self._locations.root
        )

    def excludes(self, path: str) -> bool:
        return self._excluded.match(path) and not self._system.match(path)

    def outside_files(self) -> Iterator[str]:
        """What the user's and the system's patterns name beyond the project."""
        home, root = self._locations.home, self._locations.root
        for pattern in self._outside:
            if pattern.startswith("~/"):
                pattern = escape(home) + pattern[1:]
            elif pattern.startswith("../"):
                pattern = f"{escape(root)}/{pattern}"
            elif paths.exists(f"{root}/{pattern.split('/')[1]}") or "*" in pattern.split("/")[1]:
                continue  # as in a .gitignore, it starts at the project's root
            for wanted in (pattern, pattern.rstrip("/") + "/**"):
                found = islice(iglob(wanted, recursive=True, include_hidden=True), _MOST_OUTSIDE)
                yield from map(paths.slashed, filter(files.is_file, found))
