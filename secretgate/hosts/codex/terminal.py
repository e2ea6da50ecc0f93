"""Gives a command that Codex starts on a terminal one of its own, whose output can be filtered."""

from __future__ import annotations

import os
import signal
import sys

if sys.platform != "win32":  # there Codex has no snapshot to start us from
    import fcntl
    import termios
    import tty

KEYBOARD, MASTER, SLAVE = 7, 8, 9  # as supervisor.sh numbers them


def act(action: str, command: list[str]) -> None:
    """One of supervisor.sh's steps. Each but the trial ends by becoming `command`."""
    if action == "on-terminal":
        os.setsid()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    else:
        ends = os.openpty()
        termios.tcsetattr(ends[1], termios.TCSANOW, termios.tcgetattr(1))
        termios.tcsetwinsize(ends[1], termios.tcgetwinsize(1))
        if action == "can-open-terminal":
            return
        tty.setraw(1, termios.TCSANOW)  # echo, line editing and Ctrl-C are the new terminal's job
        os.set_blocking(ends[0], False)
        spares = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, SLAVE + 1) for end in ends]
        os.dup2(spares[0], MASTER)
        os.dup2(spares[1], SLAVE)
        os.environ["SECRETGATE_TERMINAL"] = "yes"
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(command[0], command)


class Keyboard:
    """Passes on what the agent types, and never waits for a command that is not reading."""

    def __init__(self) -> None:
        self._typed = b""
        self._is_open = True

    def awaited(self) -> tuple[list[int], list[int]]:
        """The descriptors to wait on, for reading and for writing."""
        if not self._is_open:
            return [], []
        return ([], [MASTER]) if self._typed else ([KEYBOARD], [])

    def relay(self, readable: list[int]) -> None:
        try:
            if KEYBOARD in readable:
                self._typed = os.read(KEYBOARD, 1 << 16)
                self._is_open = bool(self._typed)
            if self._typed:
                self._typed = self._typed[os.write(MASTER, self._typed) :]
        except BlockingIOError:
            pass
        except OSError:
            self._is_open = False
