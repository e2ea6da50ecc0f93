"""Runs git, for the hooks and the scanner alike. A git that fails raises an error that says why.

Every option used here and in `git_objects` is known to git 2.17.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterable, Iterator, Sequence

from secretgate.startup.process import environment
from secretgate.system import SecretgateError, describe, files, paths, printable
from secretgate.system.atomic_write import write_atomic
from secretgate.system.child_process import ChildProcess
from secretgate.system.locations import work_tree

SMALLEST_PIPE = 4096  # so much can be written to any pipe without waiting for its reader
# Neither the user's settings nor a repository's may make a question do more than read.
_READ_ONLY = (
    "--no-optional-locks",
    "--no-replace-objects",  # a replaced commit is still in the repository
    *("-c", "core.fsmonitor="),  # it names a program to run
    *("-c", "protocol.allow=never"),  # a partial clone would fetch its blobs one by one
    *("-c", "core.quotePath=false"),
)
_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_FLUSH": "0", "LC_ALL": "C"}
# Git sets these for its hooks. They describe that one repository, and no other that we meet.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(SecretgateError):
    """Git is missing, or failed."""


class Git:
    """Git as run in `folder`. `options` stand before each command; `variables` join our own."""

    def __init__(
        self, folder: str, options: Sequence[str] = (), variables: dict[str, str] | None = None
    ) -> None:
        self.folder = folder
        self._argv = ["git", "-C", folder, *options, *_READ_ONLY]
        env = environment()
        if not env.keys().isdisjoint(_OF_ONE_REPOSITORY) and not _is_current_repository(folder):
            env = {name: value for name, value in env.items() if name not in _OF_ONE_REPOSITORY}
        self._env = env | (variables or {}) | _VARIABLES

    def output(self, *args: str, stdin: bytes = b"", ok: Sequence[int] = (0,)) -> bytes:
        """What the command prints. `ok` lists the exit statuses that are no failure."""
        return self.start(*args, stdin=stdin).finish(ok)

    def text(self, *args: str, stdin: bytes = b"", ok: Sequence[int] = (0,)) -> str:
        """The same, as text without the final line break."""
        return decode_name(self.output(*args, stdin=stdin, ok=ok)).removesuffix("\n")

    def succeeds(self, *args: str) -> bool:
        """The answer of a command that says yes with status 0 and no with 1."""
        command = self.start(*args)
        command.finish(ok=(0, 1))
        return command.wait() == 0

    def fields(self, *args: str, stdin: bytes = b"") -> Iterator[str]:
        """The NUL-terminated fields that the command prints, while it still runs."""
        command, rest = self.start(*args, stdin=stdin), b""
        try:
            while piece := command.output.read(1 << 16):
                whole, end, rest = (rest + piece).rpartition(b"\0")
                yield from decode_name(whole).split("\0") if end else ()
                if len(piece) == 1 << 16:
                    command.widen_pipe()
            command.finish()
        finally:
            command.close()

    def start(self, *args: str, stdin: bytes | None = b"") -> GitProcess:
        """Start a command and return at once. With `stdin=None`, its input stays open."""
        return GitProcess([*self._argv, *args], self._env, stdin)

    def ignored(self, names: Iterable[str], *options: str) -> set[str]:
        """Those of the files that git ignores."""
        asked = files.encode("\0".join(names))
        answer = self.text("check-ignore", "-z", "--stdin", *options, stdin=asked, ok=(0, 1))
        return set(answer.split("\0"))

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"


class GitProcess(ChildProcess):
    def __init__(
        self, argv: list[str], env: dict[str, str], stdin: bytes | None, read_errors: bool = False
    ) -> None:
        try:
            super().__init__(argv, env, read_errors)
        except FileNotFoundError:
            raise GitError("git is not installed, or not on PATH") from None
        except OSError as error:
            raise GitError(f"git cannot be started ({describe(error)})") from None
        except ValueError:
            raise GitError("git cannot be given a name that holds a NUL") from None
        self._started_with = argv, env, stdin or b""
        if stdin and len(stdin) > SMALLEST_PIPE:
            threading.Thread(target=self._send_all, args=[stdin], daemon=True).start()
        elif stdin is not None:
            self._send_all(stdin)

    def _send_all(self, data: bytes) -> None:
        self.send(data)
        self.stdin.close()

    def finish(self, ok: Sequence[int] = (0,)) -> bytes:
        """The rest of the output, once git has ended well."""
        try:
            data = self.output.read()
            status = self.wait()
        finally:
            self.close()
        if status not in ok:
            raise GitError(f"git failed: {self._cause(status)}")
        return data

    def _cause(self, status: int) -> str:
        """Run it again for its complaint: reading two pipes at once would slow every good run."""
        if status < 0:
            return f"it was ended by signal {-status}"
        again = GitProcess(*self._started_with, read_errors=True)
        try:
            lines = decode_name(again.output.read()).splitlines()
        finally:
            again.close()
        causes = [line.partition(": ")[2] for line in lines if line.startswith("fatal: ")]
        return printable([*causes, *lines, f"exit status {status}"][0][:300])


def decode_name(data: bytes) -> str:
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def _is_current_repository(folder: str) -> bool:
    return work_tree(folder.rstrip("/")) == work_tree(paths.absolute("."))


def without_repository(folder: str, cache: str) -> list[str]:
    """The options that make git treat a plain folder as the work tree of an empty repository."""
    empty = f"{cache}/empty.git"
    try:
        if not paths.exists(f"{empty}/HEAD"):
            files.make_folders(f"{empty}/objects")
            files.make_folders(f"{empty}/refs")
            write_atomic(f"{empty}/HEAD", b"ref: refs/heads/main\n")
    except OSError as error:
        raise GitError(f"git needs a folder in the cache ({describe(error)})") from None
    return [f"--git-dir={empty}", f"--work-tree={folder}"]


def is_ignored(path: str) -> bool | None:
    """Whether git ignores the file, which need not exist; None outside a repository."""
    top = work_tree(paths.parent(path))
    return Git(top).succeeds("check-ignore", "-q", "--", path) if top else None
