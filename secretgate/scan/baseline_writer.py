"""Writes the baseline. `policy.baseline` reads it."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from secretgate.policy.baseline_file import BASELINE_VERSION
from secretgate.scan.report import json_rows
from secretgate.scan.scan_results import PRAGMA, ScanResults
from secretgate.system import SecretgateError, files
from secretgate.system.atomic_write import write_atomic
from secretgate.system.locations import Locations

Entry = dict[str, Any]
HISTORY = "--history"


def new_entry(path: str, rule: str, fingerprint: str, needs: Collection[str] = ()) -> Entry:
    """`needs` are the options without which a scan may not see the value."""
    entry = {"path": path, "rule": rule, "fingerprint": fingerprint}
    return {**entry, "needs": " ".join(sorted(needs))} if needs else entry


def entries_of(results: ScanResults, needs: Collection[str]) -> dict[str, Entry]:
    """What one user has allowed is included: the baseline is for everyone."""
    return {
        leak.fingerprint: new_entry(leak.path, leak.rule, leak.fingerprint, needs)
        for leak in reversed(results.leaks)
        if leak.suppressed_by != PRAGMA
    }


def needs_of(entry: Entry) -> set[str]:
    return set(str(entry.get("needs", "")).split())


def merged(old: dict[str, Entry], found: dict[str, Entry]) -> dict[str, Entry]:
    """An old entry stays as it is, but learns that history holds its value too."""
    entries = found | old
    for key in found.keys() & old.keys():
        if HISTORY in needs_of(found[key]):
            entries[key] = old[key] | {"needs": " ".join(sorted({HISTORY, *needs_of(old[key])}))}
    return entries


def save(locations: Locations, entries: dict[str, Entry]) -> None:
    """One entry a line, sorted, so that diffs and merges are small."""
    rows = [entries[key] for key in sorted(entries, key=lambda key: (entries[key]["path"], key))]
    text = f'{{\n  "version": {BASELINE_VERSION},\n  "entries": {json_rows(rows)}\n}}\n'
    try:
        # A checkout with CRLF line ends is left alone.
        if (files.read_text(locations.baseline) or "").replace("\r\n", "\n") != text:
            write_atomic(locations.baseline, text.encode(), 0o644)
    except OSError as error:
        raise SecretgateError(f"{locations.baseline} is unchanged: {error.strerror}") from None
