"""Finds the parts of a file that differ from its previous version.

Most of a history is the same text over and over. A value that a version brings in stands in or
near a change, so the rest need not be scanned again. `difflib` would cost more than it saves.
"""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.structures import may_bear_on
from secretgate.system import paths

_CONTEXT = 512  # beyond what a rule reads around a value, unless it reads a whole structure
_GRAIN = 128
_WORTH_SPLITTING = 2048
_ANCHOR = 96


class Versions:
    """Remembers the file that was scanned last, to which the next is likely to be akin."""

    def __init__(self) -> None:
        self.has_findings = False
        self.structures: set[str] = set()  # such as a table, whose header bears on far rows
        self._path = ""
        self._data = b""

    def changed_text(self, path: str, data: bytes) -> bytes | None:
        """What need be scanned of the next file; None for all. A moved file keeps its name."""
        old, old_path, self._data, self._path = self._data, self._path, data, path
        if path != old_path and (self.has_findings or paths.name(path) != paths.name(old_path)):
            return None
        changed = changed_text(old, data)
        if changed and self.structures and may_bear_on(self.structures, changed, data):
            return None
        return changed


def changed_text(old: bytes, new: bytes) -> bytes | None:
    """The lines of `new` around its changes, or None if it should be scanned whole."""
    if len(new) < _WORTH_SPLITTING:
        return None
    parts, done = [], 0
    for start, end in _differences(old, new):
        if end + _CONTEXT > done:
            low = new.rfind(b"\n", done, start - _CONTEXT) + 1 if start - _CONTEXT > done else 0
            high = new.find(b"\n", end + _CONTEXT) + 1 or len(new)
            parts.append(new[low or done : high])
            done = high
    text = b"".join(parts)
    return text if len(text) < len(new) else None


def _differences(old: bytes, new: bytes) -> Iterator[tuple[int, int]]:
    """Spans of `new`, in order, outside which it repeats `old`. A deletion's may be empty."""
    view, stack = memoryview(old), [(0, len(old), 0, len(new))]
    while stack:
        old_start, old_end, start, end = stack.pop()
        if old_end - old_start == end - start and new.startswith(view[old_start:old_end], start):
            continue
        # Halving steps find the common head, and then the common tail.
        step = min(old_end - old_start, end - start)
        while (step := step // 2) >= _GRAIN:
            if new.startswith(view[old_start : old_start + step], start):
                old_start, start = old_start + step, start + step
        step = min(old_end - old_start, end - start)
        while (step := step // 2) >= _GRAIN:
            if new.endswith(view[old_end - step : old_end], 0, end):
                old_end, end = old_end - step, end - step
        middle = (start + end) // 2
        is_long = end - start > _WORTH_SPLITTING
        at = old.find(new[middle : middle + _ANCHOR], old_start, old_end) if is_long else -1
        if at < 0:
            yield start, end
        else:
            stack += (at, old_end, middle, end), (old_start, at, start, middle)
