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
if sys.platform == "win32":
    _READ_FLAGS = os.O_BINARY
else:
    _READ_FLAGS = os.O_NONBLOCK  # a FIFO would hang


def cached(folder: str, name: str, inputs: str, build: Callable[[], T]) -> T:
    """What `build` returns, built anew whenever `inputs` differ from those of the stored copy."""
    path = f"{folder}/{sys.implementation.cache_tag}/{name}"
    stamp = checksum(files.encode(inputs))
    try:
        data = _read(path)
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


def _read(path: str) -> bytes:
    """In four system calls: a hook call with a finding reads dozens of these."""
    file = os.open(path, _READ_FLAGS)
    try:
        return os.read(file, os.fstat(file).st_size)
    finally:
        os.close(file)


def versions_of(paths: Iterable[str]) -> str:
    """Text that changes when one of these files does."""
    return repr([(path, (s := os.stat(path)).st_size, s.st_mtime_ns) for path in paths])
