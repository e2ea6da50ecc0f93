"""A per-user store of compiled things. Losing or damaging it only costs time."""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from secretgate.startup.process import checksum
from secretgate.system import files
from secretgate.system.atomic_write import write_atomic

T = TypeVar("T")

_FORMAT = "2"  # of every entry
_CHECKSUM_SIZE = 16
if sys.platform == "win32":
    _READ_FLAGS = os.O_BINARY
else:
    _READ_FLAGS = os.O_NONBLOCK  # a FIFO would hang


def cached(folder: str, name: str, inputs: str, build: Callable[[], T]) -> T:
    """What `build` returns, built anew whenever `inputs` differ from those of the stored copy."""
    stored: tuple[T] | None = load(folder, name, inputs)
    if stored is None:
        store(folder, name, inputs, stored := (build(),))
    return stored[0]


def load(folder: str, name: str, inputs: str) -> Any:
    """What was stored for these `inputs`, or None."""
    try:
        data = _read(_path(folder, name))
        view = memoryview(data)[_CHECKSUM_SIZE:]
        if data[:_CHECKSUM_SIZE] == checksum(view).encode():
            stamp, value = marshal.loads(view)
            return value if stamp == _stamp(inputs) else None
    except Exception:
        pass
    return None


def store(folder: str, name: str, inputs: str, value: Any) -> None:
    body = marshal.dumps((_stamp(inputs), value))
    store_unchecked(folder, name, checksum(body).encode() + body)


def load_in_parts(folder: str, name: str, inputs: str, keys: Sequence[str]) -> Any:
    """A dict whose large values, under `keys`, have files of their own.

    Each file's buffer is then reused for the next, and fresh memory is what a large read costs.
    """
    parts = {key: load(folder, f"{name}.{key}", inputs) for key in keys}
    rest = load(folder, name, inputs)
    return None if rest is None or None in parts.values() else rest | parts


def store_in_parts(
    folder: str, name: str, inputs: str, keys: Sequence[str], value: dict[str, Any]
) -> None:
    for key in keys:
        store(folder, f"{name}.{key}", inputs, value[key])
    store(folder, name, inputs, {key: item for key, item in value.items() if key not in keys})


def load_unchecked(folder: str, name: str) -> bytes:
    """For a large value with a checksum of its own, which is then neither hashed nor copied."""
    try:
        return _read(_path(folder, name))
    except OSError:
        return b""


def store_unchecked(folder: str, name: str, data: bytes) -> None:
    try:
        write_atomic(_path(folder, name), data, durable=False)
    except OSError:
        pass  # a read-only or full disk


def _path(folder: str, name: str) -> str:
    return f"{folder}/{sys.implementation.cache_tag}/{name}"


def _stamp(inputs: str) -> str:
    return checksum(files.encode(_FORMAT + inputs))


def _read(path: str) -> bytes:
    """In four system calls: a hook call with a finding reads dozens of these."""
    file = os.open(path, _READ_FLAGS)
    try:
        return os.read(file, os.fstat(file).st_size)
    finally:
        os.close(file)


def versions_of(paths: Iterable[str]) -> str:
    """Text that changes when one of these files does."""
    return " ".join([f"{path} {(s := os.stat(path)).st_size} {s.st_mtime_ns}" for path in paths])
