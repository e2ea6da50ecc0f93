"""A progress bar on stderr, which appears once a scan has proved long."""

from __future__ import annotations

import sys
import time

_PATIENCE, _REDRAW = 0.5, 0.1  # seconds
_WIDTH = 24


class Progress:
    def __init__(self, total: int, unit: str = "files") -> None:
        self._total = total
        self._unit = unit
        self._done = 0
        self._due = time.monotonic() + _PATIENCE
        self._drawn = 0

    def advance(self, count: int) -> None:
        self._done += count
        if self._total and time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW
            filled = "#" * (_WIDTH * self._done // self._total)
            line = f"[{filled:.<{_WIDTH}}] {self._done:,} of {self._total:,} {self._unit}"
            self._drawn = len(line)
            print("\r" + line, end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._drawn:
            print("\r" + " " * self._drawn + "\r", end="", file=sys.stderr, flush=True)
