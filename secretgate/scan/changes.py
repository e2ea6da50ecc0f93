"""Finds the parts of a file that differ from its previous version.

Most of a history is the same text over and over. A value that a version brings in stands in or
near a change, so the rest need not be scanned again. `difflib` would cost more than it saves.
"""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.structures import may_bear_on
from secretgate.system import paths
from secretgate.system.text import PIECE_BYTES

_CONTEXT = 512  # beyond what a rule reads around a value, unless it reads a whole structure
_GRAIN = 128
_WORTH_SPLITTING = 2048
_ANCHOR = 96
_REMEMBERED, _REMEMBERED_LARGE = 16, 4


class Version:
    """One content of a file, and what its scan showed. `base` is what it is compared with."""

    __slots__ = ("base", "data", "has_findings", "path", "structures", "values")

    def __init__(self, path: str, base: Version | None) -> None:
        self.path = path
        self.base = base
        self.data = b""  # until it has been scanned, and for good if it is not read whole
        self.has_findings = False
        self.values: set[tuple[str, str]] = set()  # with their confidence; none beside a pragma
        self.structures: set[str] = set()  # such as a table, whose header bears on far rows

    def changed_text(self, data: bytes) -> bytes | None:
        """What need be scanned of `data`; None for all. A moved file keeps its name."""
        base, self.base = self.base, None  # a chain of them would hold every version
        if not base or not base.data:
            return None
        is_moved = base.path != self.path
        if is_moved and (base.has_findings or paths.name(base.path) != paths.name(self.path)):
            return None
        self.has_findings, self.values = base.has_findings, base.values
        self.structures = base.structures
        changed = changed_text(base.data, data)
        if changed and any(may_bear_on(kind, changed, data) for kind in self.structures):
            return None
        return changed


class Versions:
    """The last few files that were scanned. Branches take turns, so one would be too few."""

    def __init__(self) -> None:
        self._recent: dict[str, Version] = {}
        self._last: Version | None = None

    def next(self, path: str, blob: str, parent: str) -> Version:
        """`parent` is the blob that it replaced. Failing that, the last one may be akin."""
        is_large = self._last and len(self._last.data) > PIECE_BYTES
        base = self._recent.get(parent)
        self._last = Version(path, base if base and base.path == path else self._last)
        self._recent[blob] = self._last
        while len(self._recent) > (_REMEMBERED_LARGE if is_large else _REMEMBERED):
            del self._recent[next(iter(self._recent))]
        return self._last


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
