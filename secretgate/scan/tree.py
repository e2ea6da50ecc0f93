"""Files, folders and stdin."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from secretgate.scan.containers import USUAL_SUFFIXES
from secretgate.scan.file_scanner import STDIN
from secretgate.scan.git_ignores import GitIgnores, Pending
from secretgate.scan.scan_results import IGNORED, SPECIAL, SYMLINK, ScanResults
from secretgate.scan.scan_source import Item, ScanSource
from secretgate.system import files, paths
from secretgate.system.locations import Locations, is_work_tree
from secretgate.system.text import PIECE_BYTES, Content

_Entries = dict[str, os.DirEntry[str]]
_GITS_AT_ONCE = 8
# Without O_NONBLOCK, opening a FIFO waits for a writer.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Tree(ScanSource):
    def __init__(
        self,
        locations: Locations,
        results: ScanResults,
        exclusions: Iterable[list[str]],
        targets: list[str],
        *,
        git_ignores: bool = True,
        exclude_named: bool = False,
        stdin_name: str = STDIN,
    ) -> None:
        super().__init__(locations, results, exclusions)
        self._targets = targets
        self._git_ignores = git_ignores
        self._exclude_named = exclude_named
        self._stdin_name = stdin_name

    def items(self) -> Iterator[Item]:
        if len(self._targets) == 1:
            return self._items_of(self._targets[0])
        # Targets may overlap. The item of a file that was named wins.
        folders_last = sorted(self._targets, key=files.is_folder)
        found: dict[str, Item] = {}
        for item in [item for target in folders_last for item in self._items_of(target)]:
            found.setdefault(item[1], item)
        return iter(found.values())

    def _items_of(self, target: str) -> Iterator[Item]:
        if target == STDIN:
            yield self._stdin_name, STDIN, True, ""
        elif files.is_folder(target):
            yield from self._walk(paths.absolute(target))
        else:
            folder, name = os.path.split(target)
            location = f"{paths.absolute(folder).rstrip('/')}/{name}"
            if self._exclude_named and self.excludes(location):
                return
            if files.is_file(location):
                yield self.relative(location), location, not self._exclude_named, ""
            else:
                self.results.failures.append((self.as_named(target), _why_no_file(location)))

    def _walk(self, top: str) -> Iterator[Item]:
        ignores = GitIgnores(self.locations, self.results)
        stack = [(top.rstrip("/") + "/", ignores.above(top) if self._git_ignores else None)]
        asked: deque[tuple[str, _Entries, Pending]] = deque()  # git works while the walk goes on
        while stack or asked:
            if not stack or len(asked) == _GITS_AT_ONCE:
                folder, entries, answer = asked.popleft()
                self.meanwhile()
                ignored: set[str] | None = answer()
            else:
                folder, ignored = stack.pop()
                entries = self._entries(folder)
                has_rules = (ignored is None and ".gitignore" in entries) or (
                    ".git" in entries and is_work_tree(folder)
                )
                if has_rules and self._git_ignores:
                    asked.append((folder, entries, ignores.inside(folder)))
                    continue
            items, folders = self._sorted_out(folder, entries, ignored)
            stack += [(below, ignored) for below in folders]
            yield from items

    def _entries(self, folder: str) -> _Entries:
        try:
            with os.scandir(folder) as listing:
                return {entry.name: entry for entry in listing}
        except OSError as error:
            name = self._prefix_of(folder) or "./"
            self.results.failures.append((name, error.strerror or "unreadable"))
            return {}

    def _prefix_of(self, folder: str) -> str:
        return self.relative(folder + "x")[:-1]

    def _sorted_out(
        self, folder: str, entries: _Entries, ignored: set[str] | None
    ) -> tuple[list[Item], list[str]]:
        """The files and the folders to go on with. The other entries are counted as skipped."""
        prefix, skipped = self._prefix_of(folder), self.results.skipped
        items: list[Item] = []
        folders = []
        entries.pop(".git", None)
        for name, entry in entries.items():
            is_file = entry.is_file(follow_symlinks=False)
            if not is_file and entry.is_dir(follow_symlinks=False):
                name += "/"
            location = folder + name
            if ignored and location in ignored:
                skipped.append((prefix + name, IGNORED))
            elif self.globs and self.excludes(location):
                continue
            elif is_file:
                items.append((prefix + name, location, False, ""))
            elif name[-1] == "/":
                folders.append(location)
            else:
                skipped.append((prefix + name, SYMLINK if entry.is_symlink() else SPECIAL))
        return items, folders

    def size_of(self, items: list[Item]) -> int:
        locations = (location for _, location, _, _ in items if files.is_file(location))
        return sum(map(os.path.getsize, locations))

    def is_slow(self, item: Item) -> bool:
        return item[0].endswith(USUAL_SUFFIXES)

    def file_on_disk(self, item: Item) -> str | None:
        return None if item[1] == STDIN else item[1]

    def contents(self, batch: list[Item]) -> Iterator[Content]:
        return (
            _read_stdin() if location == STDIN else _read(location) for _, location, _, _ in batch
        )


def _why_no_file(location: str) -> str:
    try:
        os.stat(location)
    except OSError as error:
        return error.strerror or "unreadable"
    return f"{SPECIAL}; pipe a stream into `secretgate scan -`"


def _read_stdin() -> Iterator[bytes]:
    return iter(partial(files.stdin().read, PIECE_BYTES), b"")


def _read(location: str) -> Content:
    try:
        descriptor = os.open(location, _READ)
        try:
            data = os.read(descriptor, PIECE_BYTES)
            if not os.read(descriptor, 1):
                return data
        finally:
            os.close(descriptor)
    except OSError:
        pass  # it is raised again where it can be put down to this file
    return _read_in_pieces(location)


def _read_in_pieces(location: str) -> Iterator[bytes]:
    with open(os.open(location, _READ), "rb") as file:
        yield from iter(partial(file.read, PIECE_BYTES), b"")
