"""Where a statement's redirects point."""

from __future__ import annotations

from secretgate.shell.words import unknown
from secretgate.system.virtual_disk import VirtualDisk

_SOCKETS = ("/dev/tcp/", "/dev/udp/")
_NOT_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/", *_SOCKETS)


class Streams:
    def __init__(self, stdin: str) -> None:
        self.stdin = stdin
        self.stdin_file: str | None = None
        self.extra_words: list[str] = []  # arguments that the grammar hangs on a redirect
        self._outputs: list[tuple[str, bool, bool]] = []  # file, append?, stdout?

    def redirect(self, operator: str, name: str, disk: VirtualDisk, cwd: str) -> None:
        if ">" not in operator:
            text = disk.read(name, cwd)
            self.stdin, self.stdin_file = unknown("file") if text is None else text, name
        elif not (operator.endswith("&") and name.isdecimal()):
            is_stdout = not operator[0].isdigit() or operator.startswith("1>")
            self._outputs.append((name, ">>" in operator, is_stdout))

    def write(self, output: str, made_from: set[str], disk: VirtualDisk, cwd: str) -> None:
        for name, append, is_stdout in self._outputs:
            if not name.startswith(_NOT_FILES):
                text = output if is_stdout else unknown("errors")
                disk.write(name, cwd, text, append=append).made_from |= (
                    made_from if is_stdout else set()
                )

    def takes_stdout(self) -> bool:
        return any(is_stdout for _, _, is_stdout in self._outputs)

    def opens_socket(self) -> bool:
        return any(name.startswith(_SOCKETS) for name, _, _ in self._outputs)
