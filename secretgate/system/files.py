"""Reading that never hangs, and private files."""

from __future__ import annotations

import os
import sys
from typing import BinaryIO

from secretgate.system import SecretgateError, paths
from secretgate.system.limits import LimitExceeded

MAX_FILE_BYTES = 64 << 20
_BOMS = ((b"\xff\xfe", "utf-16-le"), (b"\xfe\xff", "utf-16-be"))


def _kind(path: str) -> int:
    try:
        return os.stat(path).st_mode & 0o170000
    except (OSError, ValueError):
        return 0


def is_file(path: str) -> bool:
    return _kind(path) == 0o100000


def is_folder(path: str) -> bool:
    return _kind(path) == 0o040000


def read_bytes(path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """A regular file's content; None for a missing file, a folder, a pipe or a device."""
    if not is_file(path):
        return None
    if os.stat(path).st_size > limit:
        raise LimitExceeded(f"{path} is larger than the limit of {limit >> 20} MB")
    with open(path, "rb", buffering=0) as file:
        return file.read()


def read_head(path: str) -> bytes:
    """As much of a regular file as git reads to tell text from binary."""
    if not is_file(path):
        return b""
    with open(path, "rb", buffering=0) as file:
        return file.read(8000)


def read_tail(path: str, size: int) -> bytes | None:
    """The last `size` bytes of a regular file, or None."""
    if not is_file(path):
        return None
    with open(path, "rb", buffering=0) as file:
        file.seek(max(0, file.seek(0, 2) - size))
        return file.read()


def stdin() -> BinaryIO:
    if sys.stdin is None:
        raise SecretgateError("stdin is closed")
    return sys.stdin.buffer


def encoding_of(data: bytes) -> str:
    return next((codec for bom, codec in _BOMS if data.startswith(bom)), "utf-8")


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the same bytes, so a BOM stays as U+FEFF."""
    codec = encoding_of(data)
    return data.decode(codec, "surrogateescape" if codec == "utf-8" else "replace")


def encode(text: str, codec: str = "utf-8") -> bytes:
    try:
        return text.encode(codec, "surrogateescape")
    except UnicodeEncodeError:  # JSON can spell half a surrogate pair
        return text.encode(codec, "surrogatepass")


def read_text(path: str, limit: int = MAX_FILE_BYTES) -> str | None:
    """A regular file's text without its BOM, or None."""
    data = read_bytes(path, limit)
    return None if data is None else decode(data).removeprefix("\ufeff")


def make_folders(folder: str, mode: int = 0o700) -> None:
    if not paths.exists(folder):
        make_folders(paths.parent(folder), mode)
        try:
            os.mkdir(folder, mode)
        except FileExistsError:
            pass


def open_private(name: str, flags: int) -> int:
    """An `opener` for `open`: a file that it makes can be read by its owner alone."""
    return os.open(name, flags, 0o600)


def write_new(path: str, data: bytes) -> None:
    """Make a private file, whose name no reader knows yet. It must not exist."""
    with open(path, "xb", opener=open_private) as file:
        file.write(data)
