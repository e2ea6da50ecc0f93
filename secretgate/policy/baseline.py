"""Reads the baseline: the findings that a repository has accepted."""

from __future__ import annotations

from typing import Any, TypeAlias
from unicodedata import normalize

from secretgate.startup import fast_json
from secretgate.system import SecretgateError, files
from secretgate.system.hashing import digest
from secretgate.system.locations import Locations

Entry: TypeAlias = dict[str, Any]

BASELINE_VERSION = 1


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
            self.entries: dict[str, Entry] = _parse_baseline(text) if text.strip() else {}
        except ValueError as error:
            raise SecretgateError(f"{locations.baseline}: {error}") from None

    def excuses(self, path: str, value: str) -> bool:
        """Whether `value` is accepted in the file at the project-relative `path`."""
        return bool(self.entries) and fingerprint(path, value) in self.entries


def parse_saved_json(text: str) -> Any:
    """JSON that people edit and merge. The ValueError names the cause, and quotes nothing."""
    try:
        return fast_json.loads(text)
    except (ValueError, RecursionError) as error:
        if "\n<<<<<<< " in f"\n{text}":
            raise ValueError("has an unresolved merge conflict") from None
        raise ValueError(f"not valid JSON: {error}") from None


def _parse_baseline(text: str) -> dict[str, Entry]:
    table = parse_saved_json(text)
    if isinstance(table, dict) and "results" in table:
        raise ValueError("is detect-secrets' format: rename it and use `baseline --import FILE`")
    if not isinstance(table, dict) or not isinstance(table.get("version"), int):
        raise ValueError('not a baseline: it needs a whole number as "version"')
    if table["version"] > BASELINE_VERSION:
        raise ValueError(f"version {table['version']} needs a newer secretgate")
    if not isinstance(table.get("entries"), list):
        raise ValueError('not a baseline: it needs a list as "entries"')
    for number, entry in enumerate(table["entries"], 1):
        for field in ("path", "fingerprint"):
            if not isinstance(entry, dict) or not isinstance(entry.get(field), str):
                raise ValueError(f'entry {number} needs a string as "{field}"')
    return {entry["fingerprint"].strip().lower(): entry for entry in table["entries"]}
