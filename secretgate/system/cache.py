"""A per-user store of compiled things. Losing or damaging it only costs time."""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

from secretgate.startup.process import checksum
from secretgate.system import files

T = TypeVar("T")

_CHECKSUM_SIZE = 16


def cached(folder: str, name: str, inputs: str, build: Callable[[], T]) -> T:
    """What `build` returns, built anew whenever `inputs` differ from those of the stored copy."""
    path = f"{folder}/{sys.implementation.cache_tag}/{name}"
    stamp = checksum(files.encode(inputs))
    try:
        data = files.read_bytes(path) or b""
        view = memoryview(data)[_CHECKSUM_SIZE:]
        if data[:_CHECKSUM_SIZE] == checksum(view).encode():
            stored: tuple[str, T] = marshal.loads(view)
            if stored[0] == stamp:
                return stored[1]
    except Exception:
        pass
    value = build()
    body = marshal.dumps((stamp, value))  # type: ignore[arg-type]
    try:
        files.write_atomic(path, checksum(body).encode() + body)
    except OSError:
        pass  # a read-only or full disk
    return value


def versions_of(paths: Iterable[str]) -> str:
    """Text that changes when one of these files does."""
    return repr([(path, (s := os.stat(path)).st_size, s.st_mtime_ns) for path in paths])
