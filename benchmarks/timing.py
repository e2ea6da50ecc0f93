"""What the benchmarks share: a throwaway home, interleaved timing, and rows of results."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

BIN = Path(sys.executable).parent
BARE_PYTHON = [sys.executable, "-I", "-S", "-c", "pass"]


@dataclass(frozen=True)
class Row:
    """One result. It misses its budget when `value` is above `budget`."""

    group: str
    name: str
    value: float
    unit: str  # such as "x bare", "x Kingfisher" or "MB"
    budget: float | None = None
    note: str = ""

    @property
    def missed(self) -> bool:
        return self.budget is not None and self.value > self.budget


@dataclass
class Command:
    argv: Sequence[str | Path]
    cwd: Path
    env: dict[str, str]
    stdin: bytes = b""
    seconds: list[float] = field(default_factory=list)

    def run(self) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            self.argv, input=self.stdin, cwd=self.cwd, env=self.env, capture_output=True
        )

    def timed(self) -> float:
        started = time.perf_counter()
        self.run()
        return time.perf_counter() - started

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def p99(self) -> float:
        return sorted(self.seconds)[round(0.99 * (len(self.seconds) - 1))]

    def peak_megabytes(self) -> float:
        """The largest process's peak memory, asked of a parent too small to count itself."""
        parent = (
            "import os, sys; pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ); "
            "print(os.wait4(pid, 0)[2].ru_maxrss, file=sys.stderr)"
        )
        argv = [sys.executable, "-I", "-S", "-c", parent, *self.argv]
        peak = int(Command(argv, self.cwd, self.env, self.stdin).run().stderr.split()[-1])
        return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def environment(home: Path) -> dict[str, str]:
    """A scrubbed environment around a throwaway home."""
    home.mkdir(parents=True, exist_ok=True)
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(BIN), "/usr/local/bin", os.defpath]),
        "LANG": "C.UTF-8",
        "SHLVL": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def interleave(commands: Sequence[Command], rounds: int, warm_up: int = 1) -> None:
    """Time the commands in turns, so that a busy moment slows them all alike."""
    for number in range(-warm_up, rounds):
        for command in commands:
            seconds = command.timed()
            if number >= 0:
                command.seconds.append(seconds)
