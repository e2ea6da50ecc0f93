"""The baseline: the findings that a repository has accepted."""

from __future__ import annotations

from unicodedata import normalize

from secretgate.policy.baseline_file import Entry, parse_baseline
from secretgate.system import SecretgateError, files
from secretgate.system.hashing import digest
from secretgate.system.locations import Locations


def fingerprint(path: str, value: str) -> str:
    """The identity of one value in one file: the same on every machine, and at every line."""
    if not path.isascii():
        path = normalize("NFC", path)  # macOS may spell an accent as two characters
    return digest(files.encode(f"{path}\0{value}"), 16)


class Baseline:
    """The project's accepted findings, by fingerprint. A `text` is read in place of the file."""

    def __init__(self, locations: Locations, text: str | None = None) -> None:
        if text is None:
            text = files.read_text(locations.baseline) or ""
        try:
            self.entries: dict[str, Entry] = parse_baseline(text) if text.strip() else {}
        except ValueError as error:
            raise SecretgateError(f"{locations.baseline}: {error}") from None

    def excuses(self, path: str, value: str) -> bool:
        """Whether `value` is accepted in the file at the project-relative `path`."""
        return bool(self.entries) and fingerprint(path, value) in self.entries
