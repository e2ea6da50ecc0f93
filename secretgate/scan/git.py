"""Runs git for a scan, which reads its answers while they come."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import IO

from secretgate.system import SecretgateError, paths, printable
from secretgate.system.git import GIT
from secretgate.system.locations import work_tree

_BUFFER, _PIPE = 1 << 16, 1 << 20
_GIT = (
    *GIT,
    "--literal-pathspecs",
    *("-c", "core.bigFileThreshold=16m"),  # stream large blobs
    *("-c", "core.deltaBaseCacheLimit=32m"),  # ample for one file's versions, and fewer page faults
)
# Git sets these for its hooks. They describe that one repository, and no other that we meet.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def start(folder: str, arguments: Sequence[str], quiet: bool = False) -> subprocess.Popen[bytes]:
    env = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_FLUSH": "0"}
    if work_tree(folder.rstrip("/")) != work_tree(paths.absolute(".")):
        env = {name: value for name, value in env.items() if name not in _OF_ONE_REPOSITORY}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            [*_GIT, "-C", folder, *arguments],
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL if quiet else pipe,
            env=env,
        )
    except FileNotFoundError:
        raise SecretgateError("git is not installed, or not on PATH") from None


def output(folder: str, *arguments: str) -> bytes:
    return finish(start(folder, arguments))


def finish(process: subprocess.Popen[bytes]) -> bytes:
    with process:
        try:
            answer, complaint = process.communicate()
        finally:
            process.kill()
    if process.returncode:
        lines = os.fsdecode(complaint).splitlines() or ["ended without saying why"]
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
        raise SecretgateError(f"git: {printable(cause.removeprefix('fatal: '))}")
    return answer


def fields(folder: str, *arguments: str) -> Iterator[str]:
    """The NUL-terminated fields of a command's output, while it still runs."""
    rest = b""
    with start(folder, arguments, quiet=True) as process:
        assert process.stdout
        widen(process.stdout)
        try:
            while piece := os.read(process.stdout.fileno(), _BUFFER):
                whole, end, rest = (rest + piece).rpartition(b"\0")
                yield from os.fsdecode(whole).split("\0") if end else ()
            process.wait()
        finally:
            process.kill()
    if process.returncode:
        output(folder, *arguments)  # fails again, and this time says why
        raise SecretgateError("git ended before it was done")


def widen(pipe: IO[bytes]) -> None:
    """Let git run ahead of its reader, where the system allows it."""
    if sys.platform == "linux":
        import fcntl

        try:
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE)
        except OSError:
            pass


def is_shallow(folder: str) -> bool:
    return output(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"
