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
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def relative(path: str, folder: str) -> str:
    """`path` as seen from `folder`, or unchanged if it lies elsewhere."""
    return path.removeprefix(folder.rstrip("/") + "/")


def exists(path: str) -> bool:
    try:
        return os.access(path, os.F_OK)
    except ValueError:
        return False
