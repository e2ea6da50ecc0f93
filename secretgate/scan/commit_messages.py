"""Scans the messages of commits and tags."""

from __future__ import annotations

from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.scan_results import Commit, ScanResults
from secretgate.system import files

_BATCH_CHARACTERS = 1 << 15


class MessageScanner:
    """Messages are short and nearly all clean, so many are first searched as one text."""

    def __init__(self, scanner: FileScanner) -> None:
        self.results = ScanResults()
        self._scanner = scanner
        self._waiting: list[tuple[str, str, Commit]] = []
        self._size = 0
        self._seen: set[tuple[str, str]] = set()

    def add(self, path: str, message: str, origin: Commit) -> None:
        """`path` is what reports show in place of a file."""
        self._waiting.append((path, message, origin))
        self._size += len(message)
        if self._size > _BATCH_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting, self._size = self._waiting, [], 0
        joined = files.encode("\n\n".join([message for _, message, _ in waiting]))
        if joined and self._scanner.find(joined, waiting[0][0], self.results)[1]:
            for path, message, origin in waiting:
                self._scan(path, message, origin)

    def _scan(self, path: str, message: str, origin: Commit) -> None:
        """Each value is kept only for the oldest message that holds it."""
        found = ScanResults()
        self._scanner.scan(path, files.encode(message), found, named=True)
        found.files = found.bytes = 0
        found.leaks = [x for x in found.leaks if (x.fingerprint, x.suppressed_by) not in self._seen]
        for leak in found.leaks:
            leak.commit = origin
            self._seen.add((leak.fingerprint, leak.suppressed_by))
        self.results.add(found)
