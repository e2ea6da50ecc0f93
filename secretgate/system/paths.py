"""Paths as plain strings with forward slashes. The common cases spare a hook call `os.path`."""

from __future__ import annotations

import os
import sys
from os.path import realpath

WINDOWS = sys.platform == "win32"


def slashed(path: str) -> str:
    return path.replace("\\", "/") if WINDOWS else path


def is_absolute(path: str) -> bool:
    return slashed(path).startswith("/") or (WINDOWS and path[1:2] == ":")


def absolute(path: str, base: str = "") -> str:
    """Join `path` to `base` (the working directory by default), resolving symlinks and `..`."""
    if not is_absolute(path):
        path = f"{base or os.getcwd()}/{path}"
    if not WINDOWS:
        plain = ""
        for part in path.split("/"):
            if part in ("", "."):
                continue
            plain += "/" + part
            try:
                if part == ".." or os.lstat(plain).st_mode & 0o170000 == 0o120000:
                    break
            except (OSError, ValueError):
                pass
        else:
            return plain or "/"
    return slashed(realpath(path.replace("\0", "")))


def lexical(path: str, base: str) -> str:
    """Join `path` to `base` and drop `.` and `..`, without following any symlink."""
    parts: list[str] = []
    for part in slashed(path if is_absolute(path) else f"{base}/{path}").split("/"):
        if part == "..":
            del parts[max(1, len(parts) - 1) :]
        elif part not in ("", ".") or not parts:
            parts.append(part)
    return "/".join(parts) or "/"


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def name(path: str) -> str:
    return slashed(path).rpartition("/")[2]


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    folder = folder.rstrip("/")
    size = len(folder)
    return path[size : size + 1] in ("", "/") and same(path[:size], folder)


def same(one: str, other: str) -> bool:
    """Whether two paths are equal, or differ only in a letter case that the file system ignores."""
    return one == other or (one.lower() == other.lower() and ignores_case(other))


def ignores_case(path: str) -> bool:
    """Whether `path` is on a file system like the usual ones of macOS and Windows."""
    while is_absolute(path) and "/" in path.rstrip("/"):
        folder, last = parent(path), name(path)
        if last != last.swapcase() and exists(path):
            twin = f"{folder}/{last.swapcase()}"
            return exists(twin) and os.lstat(twin)[:3] == os.lstat(path)[:3]
        path = folder
    return False


def relative(path: str, folder: str) -> str:
    """`path` as seen from `folder`, or unchanged if it lies elsewhere."""
    start = len(folder.rstrip("/")) + 1
    return path[start:] if len(path) >= start and within(path, folder) else path


def exists(path: str) -> bool:
    try:
        return os.access(path, os.F_OK)
    except ValueError:
        return False
