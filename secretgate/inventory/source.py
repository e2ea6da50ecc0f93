"""A file that holds secrets. What we remember of it is where they stand, never what they are."""

from __future__ import annotations

import os
import time
from typing import TypeAlias

from secretgate.engine.known_value import KnownValue
from secretgate.inventory.decodings import decoded
from secretgate.system.text import searchable_text

Spans: TypeAlias = tuple[tuple[int, int], ...]
# From a file's text to a value: each step keeps some spans, or names a decoding.
Steps: TypeAlias = tuple[Spans | str, ...]
Place: TypeAlias = tuple[
    str, str, int, Steps
]  # a KnownValue's name, hunt and prefix, and its steps
Identity: TypeAlias = tuple[int, ...]  # changes when the file does

MAX_BYTES = 16 << 20
UNSETTLED: Identity = (0,)  # equals no file's
_TICK, _COARSE_TICK = 20_000_000, 2_000_000_000  # nanoseconds of a file system's clock


class SourceFile:
    """`is_tracked` says that it came with the clone, and `problem` why it was not read in full."""

    def __init__(
        self, identity: Identity, kind: str, is_tracked: bool, problem: str, places: list[Place]
    ) -> None:
        self.identity = identity
        self.kind = kind
        self.is_tracked = is_tracked
        self.problem = problem
        self.places = places
        self.secrets: list[KnownValue] = []  # never stored

    def stored(self) -> tuple[Identity, str, bool, str, list[Place]]:
        return self.identity, self.kind, self.is_tracked, self.problem, self.places


def values_at(places: list[Place], text: str, path: str) -> list[KnownValue]:
    return [
        KnownValue(follow(steps, text), name, path, hunt, prefix)
        for name, hunt, prefix, steps in places
    ]


def follow(steps: Steps, text: str) -> str:
    for step in steps:
        if isinstance(step, str):
            text = decoded(step, text)
        elif len(step) == 1:
            text = text[step[0][0] : step[0][1]]
        else:
            text = "\n".join([text[start:end] for start, end in step])
    return text


def identity_of(status: os.stat_result) -> Identity:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def settled_identity(status: os.stat_result) -> Identity:
    """A file that has only just changed could change again within the same tick of the clock."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = _TICK if changed % 1_000_000_000 else _COARSE_TICK
    return UNSETTLED if 0 <= time.time_ns() - changed < tick else identity_of(status)


def read_source(path: str, size: int) -> str | None:
    """The text of a regular file of this size, as far as the limit. None for a binary."""
    with open(path, "rb", buffering=0) as file:
        return searchable_text(file.read(min(size, MAX_BYTES)))
