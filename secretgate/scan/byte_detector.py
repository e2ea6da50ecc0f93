"""Runs the engine on bytes. Once there are many, a clean file is not even decoded."""

from __future__ import annotations

from secretgate.engine.detector import Detector
from secretgate.engine.file_kinds import is_code
from secretgate.engine.finding import Finding

BULK_BYTES = 1 << 20  # below this, loading hyperscan costs more than it saves


class ByteDetector:
    def __init__(self, engine: Detector) -> None:
        self._engine = engine
        self._is_bulk = False
        self._seen = 0
        # A deny word that is spelled in bytes that are no UTF-8 shows only in the decoded text.
        self._has_raw_words = not all(word.isprintable() for word in engine.deny_words)

    def prepare_for_bulk(self) -> None:
        self._is_bulk = all(map(self._engine.bulk_prefilter, (False, True)))
        self._engine.known.prepare_for_bulk(self._engine.config.cache)

    def scan(self, data: bytes, path: str | None) -> tuple[str, list[Finding]]:
        """The text of UTF-8 `data` and its findings. With no findings the text may be empty."""
        self._seen += len(data)
        if not self._is_bulk and self._seen > BULK_BYTES:
            self.prepare_for_bulk()
        prefilter = self._engine.bulk_prefilter(is_code(path or "")) if self._is_bulk else None
        if not prefilter or (self._has_raw_words and not _is_utf8(data)):
            text = data.decode("utf-8", "surrogateescape")
            return text, self._engine.scan(text, path)
        matches = prefilter.matches(data, "surrogateescape")
        needs_text = (
            matches.found != [] or self._engine.entropy or self._engine.rules_for_file(path)
        )
        if not needs_text and not self._engine.known.may_be_in(data):
            return "", []
        text = data.decode("utf-8", "surrogateescape")
        return text, self._engine.scan_matches(text, path, matches)


def _is_utf8(data: bytes) -> bool:
    return data.isascii() or len(data.decode("utf-8", "ignore").encode()) == len(data)
