"""Reads the files that leave the machine: each in full, or the call is refused."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator

from secretgate.policy.project import Project
from secretgate.system import paths, printable
from secretgate.system.encodings import is_binary
from secretgate.system.limits import Deadline, LimitExceeded
from secretgate.system.text import searchable_text

MAX_TEXT_BYTES = 512 << 20
_HEAD_BYTES = 64 << 10
_MUCH_TEXT = 1 << 20
# What is taken for a file's name may be a long argument, such as a program for jq.
_NO_FILE = errno.ENAMETOOLONG, errno.ELOOP


class Workload:
    """Keeps a search of many texts within the deadline, and makes it faster once that pays."""

    def __init__(self, project: Project, deadline: Deadline) -> None:
        self._project = project
        self._deadline = deadline
        self._size = 0

    def add(self, text: str) -> None:
        self._deadline.check()
        self._size += len(text)
        self._project.expects_much_text |= self._size > _MUCH_TEXT


def text_of_file(path: str, *, follow: bool = True) -> str:
    """Empty for a binary, and for all but a regular file that we, like the command, can read."""
    try:
        if (os.stat if follow else os.lstat)(path).st_mode & 0o170000 != 0o100000:
            return ""
        with open(path, "rb", buffering=0) as file:
            return text_of_pieces(iter(lambda: file.read(_HEAD_BYTES), b""), path)
    except (FileNotFoundError, NotADirectoryError, PermissionError, ValueError):
        return ""
    except OSError as error:
        if error.errno in _NO_FILE:
            return ""
        raise


def text_of_pieces(pieces: Iterator[bytes], name: str) -> str:
    data = bytearray(next(pieces, b""))
    if 0 in data and is_binary(bytes(data)):
        return ""
    for piece in pieces:
        data += piece
        if len(data) > MAX_TEXT_BYTES:
            raise LimitExceeded(
                f"{printable(paths.name(name))} is over the limit of {MAX_TEXT_BYTES >> 20} MB",
                "Ask the user to list it in ignore_paths.",
            )
    is_plain = data.isascii() and 0 not in data and 13 not in data
    return data.decode() if is_plain else searchable_text(bytes(data)) or ""
