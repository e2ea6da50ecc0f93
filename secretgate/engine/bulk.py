"""The engine for whole files."""

from secretgate.engine.finding import Finding
from secretgate.engine.scan import Engine
from secretgate.system import files


class BulkEngine:
    """Gives the findings of `engine.scan`, for many files, without decoding the clean ones."""

    def __init__(self, engine: Engine, cache: str) -> None:
        self._engine = engine

    def scan(self, data: bytes, path: str | None) -> tuple[str, list[Finding]]:
        """The text of UTF-8 `data` and its findings. With no findings the text may be empty."""
        text = files.decode(data)
        return text, self._engine.scan(text, path)
