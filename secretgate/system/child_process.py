"""Starts a program with pipes. Importing `subprocess` would cost a hook call more than git does."""

from __future__ import annotations

import os
import subprocess
import sys
from importlib import import_module
from typing import IO

_SIGKILL = 9
_LINUX_PIPE_BYTES = 1 << 20


class ChildProcess:
    """`output` is the program's stdout or, with `read_errors`, its stderr. The other is dropped."""

    stdin: IO[bytes]
    output: IO[bytes]

    if sys.platform == "win32":

        def __init__(self, argv: list[str], env: dict[str, str], read_errors: bool = False) -> None:
            pipe, null = subprocess.PIPE, subprocess.DEVNULL
            stdout, stderr = (null, pipe) if read_errors else (pipe, null)
            self._child = subprocess.Popen(argv, env=env, stdin=pipe, stdout=stdout, stderr=stderr)
            output = self._child.stderr or self._child.stdout
            assert self._child.stdin and output
            self.stdin, self.output = self._child.stdin, output

        def wait(self) -> int:
            return self._child.wait()

        def _kill(self) -> None:
            self._child.kill()

    else:

        def __init__(self, argv: list[str], env: dict[str, str], read_errors: bool = False) -> None:
            its_input, our_input = os.pipe()
            our_output, its_output = os.pipe()
            actions = [
                (os.POSIX_SPAWN_DUP2, its_input, 0),
                (os.POSIX_SPAWN_DUP2, its_output, 2 if read_errors else 1),
                (os.POSIX_SPAWN_OPEN, 1 if read_errors else 2, "/dev/null", os.O_WRONLY, 0),
            ]
            try:
                self._pid = os.posix_spawnp(argv[0], argv, env, file_actions=actions)
            except BaseException:
                os.close(our_input)
                os.close(our_output)
                raise
            finally:
                os.close(its_input)
                os.close(its_output)
            self._status: int | None = None
            self.stdin = open(our_input, "wb", buffering=0)  # noqa: SIM115  see close()
            self.output = open(our_output, "rb", buffering=1 << 16)  # noqa: SIM115

        def wait(self) -> int:
            """The exit status, or minus the number of the signal that ended it."""
            if self._status is None:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            return self._status

        def _kill(self) -> None:
            if self._status is None:
                os.kill(self._pid, _SIGKILL)

    def send(self, data: bytes) -> None:
        """If the program has ended, that shows when its output is read."""
        view = memoryview(data)
        try:
            while view:
                view = view[os.write(self.stdin.fileno(), view) :]
        except (OSError, ValueError):
            pass

    def widen_pipe(self) -> None:
        """Let the program run far ahead of its reader, where the system allows it."""
        if sys.platform == "linux":
            fcntl = import_module("fcntl")  # Windows has none
            try:
                fcntl.fcntl(self.output, fcntl.F_SETPIPE_SZ, _LINUX_PIPE_BYTES)
            except OSError:
                pass

    def close(self) -> None:
        """End the program, if it still runs."""
        self._kill()
        self.wait()
        self.stdin.close()
        self.output.close()
