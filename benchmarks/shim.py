"""Times a hook from inside the JavaScript module that starts it, on the hosts that load one."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timing import BARE_PYTHON, Command
from benchmarks.workbench import Workbench
from secretgate.hosts.shim.install import ShimSetup


@dataclass
class _Played(Command):
    """`stdin` goes to a runtime that has loaded the shim, and times the host's wait for it."""

    runtime: "subprocess.Popen[bytes] | None" = None

    def timed(self) -> float:
        assert self.runtime and self.runtime.stdin and self.runtime.stdout
        self.runtime.stdin.write(self.stdin + b"\n")
        self.runtime.stdin.flush()
        result = json.loads(self.runtime.stdout.readline())
        if "secretgate could not" in result["text"]:
            raise SystemExit(result["text"][:300])
        return float(result["seconds"])


class AsHost:
    """Starts a sample as its host does. Without a `runtime`, that is just as it stands."""

    def __init__(self, bare: Command, runtime: "subprocess.Popen[bytes] | None" = None) -> None:
        self._runtime = runtime
        self.bare, self.bares = bare, [bare]
        if runtime:  # the runtime takes the place of the shell in which other hosts start a hook
            start = json.dumps({"argv": BARE_PYTHON}).encode()
            self.bare = _Played(bare.argv, bare.cwd, bare.env, start, runtime=runtime)
            self.bares.append(self.bare)

    def remark(self, timed: Command) -> str:
        """The stricter ratio, which counts the runtime's way of starting a process as ours."""
        ratio = timed.median / self.bares[0].median
        return f"; {ratio:.2f}x a start from outside the runtime" if self._runtime else ""

    def __call__(self, sample: Command) -> Command:
        if not self._runtime:
            return sample
        return _Played(sample.argv, sample.cwd, sample.env, sample.stdin, runtime=self._runtime)


@contextmanager
def as_host(bench: Workbench, host: str) -> Iterator[AsHost]:
    setup = bench.setup(host)
    if not isinstance(setup, ShimSetup):
        yield AsHost(bench.bare(host))
        return
    program, env = setup.runtime(_search_path())
    if not (program := program or shutil.which("node")):
        raise SystemExit(f"{setup.title}'s shim needs {host} or node on the PATH")
    with subprocess.Popen(
        [program, *setup.trial_arguments(bench.scope)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=bench.home,
        env=bench.env | env,
    ) as runtime:
        yield AsHost(bench.bare(host), runtime)


def _search_path() -> str:
    """The hosts that the tests use come first."""
    prefix = os.environ.get("SECRETGATE_TEST_HOSTS")
    own = [str(Path(prefix, name)) for name in ("node/bin", "node_modules/.bin")] if prefix else []
    return os.pathsep.join([*own, os.environ.get("PATH", "")])
