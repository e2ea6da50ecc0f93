"""Asks git a question. `subprocess` would cost a hook call more than git itself does."""

from __future__ import annotations

import os
import subprocess
import sys

from secretgate.startup.process import environment
from secretgate.system import SecretgateError, files, paths

# Neither the user's settings nor a repository's may make a question do more than read.
GIT = (
    *("git", "--no-optional-locks"),
    "--no-replace-objects",  # a replaced commit is still in the repository
    *("-c", "core.fsmonitor=false"),  # it names a program to run
    *("-c", "protocol.allow=never"),  # a partial clone would fetch its blobs one by one
)


def ask(folder: str, *args: str) -> bytes | None:
    """Git's output in `folder`; None if git fails or is not installed."""
    argv = [*GIT, "-c", "core.quotePath=false", "-C", folder, *args]
    env = {**environment(), "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
    try:
        return _run(argv, env)
    except (OSError, ValueError):
        return None


def without_repository(folder: str, cache: str) -> list[str]:
    """The options that make git treat a plain folder as the work tree of an empty repository."""
    empty = f"{cache}/empty.git"
    try:
        if not paths.exists(f"{empty}/HEAD"):
            files.make_folders(f"{empty}/objects")
            files.make_folders(f"{empty}/refs")
            files.write_atomic(f"{empty}/HEAD", b"ref: refs/heads/main\n")
    except OSError:
        pass  # git will say so
    return [f"--git-dir={empty}", f"--work-tree={folder}"]


def is_ignored(path: str) -> bool | None:
    """Whether git ignores the file, which need not exist; None outside a repository."""
    folder = paths.parent(path)
    while not files.is_folder(folder) and folder != "/":
        folder = paths.parent(folder)
    if ask(folder, "check-ignore", "-q", "--", path) is not None:
        return True
    return False if ask(folder, "rev-parse", "--git-dir") else None


if sys.platform == "win32":

    def _run(argv: list[str], env: dict[str, str]) -> bytes | None:
        done = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        return None if done.returncode else done.stdout

else:

    def _run(argv: list[str], env: dict[str, str]) -> bytes | None:
        reader, writer = os.pipe()
        with open(reader, "rb") as output:
            try:
                actions = [
                    (os.POSIX_SPAWN_OPEN, 0, "/dev/null", os.O_RDONLY, 0),
                    (os.POSIX_SPAWN_DUP2, writer, 1),
                    (os.POSIX_SPAWN_OPEN, 2, "/dev/null", os.O_WRONLY, 0),
                ]
                child = os.posix_spawnp(argv[0], argv, env, file_actions=actions)
            finally:
                os.close(writer)
            data = output.read(files.MAX_FILE_BYTES + 1)
        failed = os.waitpid(child, 0)[1]
        if len(data) > files.MAX_FILE_BYTES:
            limit = files.MAX_FILE_BYTES >> 20
            raise SecretgateError(f"git's changes are over the limit of {limit} MB")
        return None if failed else data
