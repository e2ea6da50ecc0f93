"""Runs the engine on bytes. Once there are many, a clean file is not even decoded."""

from __future__ import annotations

import sys
from contextlib import suppress
from threading import Thread

from secretgate.engine.bulk import BulkMatches, BulkPrefilter
from secretgate.engine.detector import Detector
from secretgate.engine.file_kinds import is_code
from secretgate.engine.finding import Finding
from secretgate.system.hyperscan_library import load_hyperscan

BULK_BYTES = 1 << 20  # below this, loading hyperscan costs more than it saves
WORTH_COMPILING = 32 << 20  # and below this, so does compiling its databases
_WORTH_REMEMBERING, _MOST_REMEMBERED = 2048, 24 << 20  # bytes


class ByteDetector:
    def __init__(self, engine: Detector) -> None:
        self._engine = engine
        self._is_bulk = False
        self._seen, self._bulk_from = 0, BULK_BYTES
        self.last_structures: set[str] = set()  # those in the text of the last scan
        self._copies = _Copies()
        # A deny word that is spelled in bytes that are no UTF-8 shows only in the decoded text.
        self._has_raw_words = not all(word.isprintable() for word in engine.deny_words)

    def postpone_bulk(self) -> None:
        """Do without hyperscan, unless there turns out to be very much to scan."""
        self._bulk_from = self._engine.bulk_from = WORTH_COMPILING

    def prepare_for_bulk(self) -> None:
        """Compiling takes seconds, so the prefilters for code and other text do it at once."""
        if load_hyperscan(self._engine.config.cache):  # it may fork, so it goes before the thread
            other = Thread(target=self._try_to_load, args=(True,), daemon=True)
            with suppress(RuntimeError):  # no thread to spare
                other.start()
                self._try_to_load(False)
                other.join()
        self._is_bulk = all(map(self._engine.bulk_prefilter, (False, True)))
        self._bulk_from = sys.maxsize
        self._engine.known.prepare_for_bulk(self._engine.config.cache)

    def _try_to_load(self, in_code: bool) -> None:
        with suppress(Exception):  # it is raised again where it can be reported
            self._engine.bulk_prefilter(in_code)

    def scan(self, data: bytes, path: str | None) -> tuple[str, list[Finding]]:
        """The text of UTF-8 `data` and its findings. With no findings the text may be empty."""
        self._seen += len(data)
        if self._seen > self._bulk_from:
            self.prepare_for_bulk()
        engine, matches = self._engine, self._matches(data, path)
        is_clean = matches and matches.found == [] and not engine.entropy
        if is_clean and not engine.rules_for_file(path) and not engine.known.may_be_in(data):
            self.last_structures = set()
            return "", []
        text = data.decode("utf-8", "surrogateescape")
        findings, self.last_structures = engine.scan_file(text, path, matches)
        return text, findings

    def _matches(self, data: bytes, path: str | None) -> BulkMatches | None:
        in_code = is_code(path or "")
        prefilter = self._engine.bulk_prefilter(in_code) if self._is_bulk else None
        if not prefilter or (self._has_raw_words and not _is_utf8(data)):
            return None
        if len(data) < _WORTH_REMEMBERING:
            return prefilter.matches(data, "surrogateescape")
        return self._copies.matches(prefilter, data, in_code)


class _Copies:
    """Spares the prefilter the files that a tree holds many times, as vendored code often is.

    A file is kept from the second time that its like is met. Comparing costs less than hashing.
    """

    def __init__(self) -> None:
        self._met: dict[tuple[int, bytes, bool], tuple[bytes, BulkMatches] | None] = {}
        self._size = 0

    def matches(self, prefilter: BulkPrefilter, data: bytes, in_code: bool) -> BulkMatches:
        middle = len(data) // 2
        key = len(data), data[middle : middle + 16], in_code
        if (kept := self._met.get(key)) and kept[0] == data:
            return kept[1]
        matches = prefilter.matches(data, "surrogateescape")
        is_repeated = key in self._met
        self._met[key] = (data, matches) if is_repeated else None
        self._size += len(data) + 100 * len(matches.found or ()) if is_repeated else 200
        if self._size > _MOST_REMEMBERED:
            self._met, self._size = {}, 0
        return matches


def _is_utf8(data: bytes) -> bool:
    return data.isascii() or len(data.decode("utf-8", "ignore").encode()) == len(data)
