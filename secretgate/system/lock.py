"""A lock between processes that the system frees when its holder dies."""

from __future__ import annotations

import sys
from typing import BinaryIO

from secretgate.system import files, paths

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


def locked(path: str) -> BinaryIO:
    """For a `with` statement: closing the file frees the lock."""
    files.make_folders(paths.parent(path))
    file = open(path, "ab", buffering=0)  # noqa: SIM115
    if sys.platform == "win32":
        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
    else:
        fcntl.flock(file, fcntl.LOCK_EX)
    return file
