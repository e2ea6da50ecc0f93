"""Which versions of a file need reading, and which commit brought each value in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from secretgate.scan.scan_results import Commit, Leak
from secretgate.scan.scan_source import Item
from secretgate.system.git_objects import FileChange


class FileHistory:
    """The versions of one path, which is empty if it is excluded.

    `read_as` has the path under which each blob is read. It may be shared with the files of the
    same name, so that a file that was moved or copied is not read again.
    """

    def __init__(self, path: str, read_as: dict[str, str]) -> None:
        self.path = path
        self.origins: dict[str, Commit | None] = {}  # None if it came before the range
        self.copied_from: list[tuple[int, str]] = []  # the order of a commit, and a path
        self.waiting: list[Item] = []  # to be read
        self._read_as = read_as

    def add(self, change: FileChange, commit: Commit) -> None:
        for blob in change.earlier:  # what these held already, this commit did not bring in
            if blob not in self.origins:
                self._add_version(blob, "", commit, is_new=False)
        if change.blob not in self.origins:
            parent = change.earlier[0] if change.earlier else ""
            self._add_version(change.blob, parent, commit, is_new=True)

    def _add_version(self, blob: str, parent: str, commit: Commit, is_new: bool) -> None:
        self.origins[blob] = commit if is_new else None
        if (reader := self._read_as.setdefault(blob, self.path)) != self.path:
            self.copied_from.append((commit.order, reader))
        else:  # each may be compared with the one before it, which must not be a later one
            self.waiting.insert(
                len(self.waiting) if is_new else 0, (self.path, blob, False, parent)
            )

    def take_waiting(self) -> list[Item]:
        items, self.waiting = self.waiting, []
        return items


def first_appearances(
    leaks: list[Leak], files: Collection[FileHistory], every_copy: bool
) -> list[Leak]:
    """Each value of each file once, with its commit. A copy counts only with `every_copy`."""
    found: dict[tuple[str, str], list[Leak]] = defaultdict(list)
    for leak in leaks:
        found[leak.file, leak.blob].append(leak)
    blobs = {blob for _, blob in found}
    # In the order of the commits; within one, a copy (with no blob) comes before a new version.
    events = [
        (commit.order if (commit := file.origins[blob]) else -1, blob, file.path, "", commit)
        for file in files
        for blob in blobs.intersection(file.origins)
    ]
    events += [(at, "", f.path, source, None) for f in files for at, source in f.copied_from]
    seen: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
    first_paths: dict[str, str] = {}
    kept = []
    for _, blob, path, source, commit in sorted(events, key=lambda event: event[:4]):
        if source:
            seen[path] |= seen[source]
            continue
        original = first_paths.setdefault(blob, path)
        known = seen[path] if every_copy else seen[path] | seen[original]
        for leak in found.get((path, blob), ()):
            if commit and _identity(leak) not in known:
                leak.commit = commit
                kept.append(leak)
        seen[path].update([_identity(leak) for leak in found.get((path, blob), ())])
    return kept


def _identity(leak: Leak) -> tuple[str, str, str]:
    """Within its file, which may be an archive."""
    return leak.path.removeprefix(leak.file), leak.value_id, leak.suppressed_by
