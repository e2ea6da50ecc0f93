"""Which of the hosts' files a running program still works in."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from secretgate.exposure.stores import StoredFile
from secretgate.system import paths

_LSOF_SECONDS = 60
_START_TIME = 19  # among the fields of /proc/PID/stat that follow the program's name


def files_in_use(stored: list[StoredFile]) -> set[str]:
    """Their paths. Windows needs no list: it refuses to replace a file that is open."""
    has_proc = os.path.isdir("/proc/self/fd")
    processes = [*Path("/proc").glob("[0-9]*")] if has_proc else []
    opened = _opened_by(processes) if has_proc else _opened_by_lsof()
    folders = {folder for file in stored for folder in file.projects}
    running = [each for process in processes if (each := _running_in(folders, process))]

    def is_in_use(file: StoredFile) -> bool:
        # Most hosts open a conversation only for the moment in which they add to it.
        host = file.layout.host.name
        return (
            paths.absolute(file.path) in opened
            or any(map(_is_alive, file.layout.process_ids(file.path)))
            or any(
                host in names and folder in file.projects and started <= file.modified
                for folder, names, started in running
            )
        )

    return {file.path for file in stored if is_in_use(file)}


def _opened_by(processes: list[Path]) -> set[str]:
    opened = set()
    for process in processes:
        with suppress(OSError):  # it has ended, or is another user's
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    opened.add(os.readlink(descriptor))
    return opened


def _opened_by_lsof() -> set[str]:
    if sys.platform != "win32":
        with suppress(OSError, subprocess.TimeoutExpired):
            command = ["lsof", "-nP", "-w", "-Fn", "-u", str(os.getuid())]
            listed = subprocess.run(command, capture_output=True, timeout=_LSOF_SECONDS).stdout
            return {os.fsdecode(line[1:]) for line in listed.splitlines() if line[:1] == b"n"}
    return set()


def _running_in(folders: set[str], process: Path) -> tuple[str, set[str], float] | None:
    """Its folder, the names of its program and its script, and when it started."""
    with suppress(OSError, ValueError, IndexError):
        if (folder := os.readlink(process / "cwd")) in folders:
            words = os.fsdecode((process / "cmdline").read_bytes()).split("\0")
            names = {Path(word).stem for word in [w for w in words if w[:1] != "-"][:2]}
            ticks = int((process / "stat").read_text().rpartition(")")[2].split()[_START_TIME])
            age = float(Path("/proc/uptime").read_text().split()[0]) - ticks / os.sysconf(
                "SC_CLK_TCK"
            )
            return folder, names, time.time() - age - 1
    return None


def _is_alive(process: int) -> bool:
    if sys.platform == "win32":  # where this signal would end it
        return True
    try:
        os.kill(process, 0)
    except (OSError, OverflowError):
        return False
    return process > 0
