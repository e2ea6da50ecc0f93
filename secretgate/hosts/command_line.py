"""The options that the host was started with. No event tells of them."""

from __future__ import annotations

import os
import subprocess

from secretgate.system import files, paths

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "fish")
_MAX_ANCESTORS = 4


def host_arguments() -> list[str]:
    """The words of the nearest ancestor that is no shell. Empty on Windows."""
    process = str(os.getppid())
    for _ in range(0 if paths.WINDOWS else _MAX_ANCESTORS):
        process, words = _from_proc(process) if paths.exists("/proc/self") else _from_ps(process)
        if not words or paths.name(words[0]).lstrip("-") not in _SHELLS:
            return words
    return []


def option_values(words: list[str], *names: str) -> list[str]:
    pairs = zip(words, [*words[1:], ""], strict=False)
    split = ((*word.partition("="), following) for word, following in pairs)
    return [value if sign else following for name, sign, value, following in split if name in names]


def _from_proc(process: str) -> tuple[str, list[str]]:
    """A process's parent and words."""
    status = (files.read_text(f"/proc/{process}/stat") or "").rpartition(")")[2].split()
    words = (files.read_text(f"/proc/{process}/cmdline") or "").split("\0")[:-1]
    return status[1] if status else "0", words


def _from_ps(process: str) -> tuple[str, list[str]]:
    """The same, except that a word with a space in it comes apart."""
    command = ["/bin/ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", process]
    listed = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).stdout
    parent, *words = files.decode(listed).split() or ["0"]
    return parent, words
