"""Chooses the engine that suits the amount of text."""

from secretgate.engine.finding import Finding
from secretgate.engine.scan import Engine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from secretgate.engine.bulk import BulkEngine

BULK_BYTES = 1 << 20  # below this, loading hyperscan costs more than it saves


class Finder:
    def __init__(self, engine: Engine, cache: str) -> None:
        self._engine = engine
        self._cache = cache
        self._bulk: BulkEngine | None = None
        self._seen = 0
        # The bulk engine cannot seek a deny word that is spelled in bytes that are no UTF-8.
        self._knows_all_words = all(word.isprintable() for word in engine.deny_words)

    def prepare_for_bulk(self) -> "BulkEngine":
        if self._bulk is None:
            from secretgate.engine.bulk import BulkEngine

            self._bulk = BulkEngine(self._engine, self._cache)
        return self._bulk

    def scan(self, data: bytes, path: str | None) -> tuple[str, list[Finding]]:
        """The text of UTF-8 `data` and its findings. With no findings the text may be empty."""
        self._seen += len(data)
        is_bulk = self._bulk or self._seen > BULK_BYTES
        if is_bulk and (self._knows_all_words or _is_utf8(data)):
            return (self._bulk or self.prepare_for_bulk()).scan(data, path)
        text = data.decode("utf-8", "surrogateescape")
        return text, self._engine.scan(text, path)


def _is_utf8(data: bytes) -> bool:
    return data.isascii() or len(data.decode("utf-8", "ignore").encode()) == len(data)
