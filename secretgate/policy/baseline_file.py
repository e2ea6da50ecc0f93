"""Reads the baseline's JSON, and says what is wrong with it."""

from __future__ import annotations

from typing import Any, TypeAlias

from secretgate.startup import fast_json

Entry: TypeAlias = dict[str, Any]
BASELINE_VERSION = 1


def parse_saved_json(text: str) -> Any:
    """JSON that people edit and merge. The ValueError names the cause, and quotes nothing."""
    try:
        return fast_json.loads(text)
    except (ValueError, RecursionError) as error:
        if "\n<<<<<<< " in f"\n{text}":
            raise ValueError("has an unresolved merge conflict") from None
        raise ValueError(f"not valid JSON: {error}") from None


def parse_baseline(text: str) -> dict[str, Entry]:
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
