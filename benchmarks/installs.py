"""A clean hook call in project scope, and from an install that cannot be written to."""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.shim import AsHost, as_host
from benchmarks.timing import Command, Row, interleave
from benchmarks.workbench import Workbench, source_code
from secretgate.hosts import HOSTS
from secretgate.hosts.setup.base import PROJECT, USER
from secretgate.rules.builtin import pattern_files
from secretgate.system.locations import PACKAGE

BUDGET = 2


def measure(options: argparse.Namespace) -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        team = Workbench(Path(folder, "team"), scope=PROJECT)
        own = Workbench(Path(folder, "own"))
        frozen = _read_only_copy(Path(folder, "frozen"))
        for host in HOSTS:
            text = source_code(4096, 1)
            moved = own.write(host, text)
            moved.argv = [str(word).replace(PACKAGE, str(frozen)) for word in moved.argv]
            installed = own.setup(host).path(USER)  # a shim has the command in its own text
            installed.write_text(installed.read_text().replace(PACKAGE, str(frozen)))
            for name, bench, call in (
                ("project scope", team, team.write(host, text)),
                ("read-only install", own, moved),
            ):
                with as_host(bench, host) as started:
                    rows.append(_row(f"{host} hook", name, call, started, options))
    return rows


def _row(group: str, name: str, call: Command, started: AsHost, options: argparse.Namespace) -> Row:
    if (reply := call.run().stdout.strip()) != b"{}":
        raise SystemExit(f"unexpected reply {reply[:300]!r}")
    timed = started(call)
    interleave([*started.bares, timed], options.rounds * 2)
    note = started.remark(timed).removeprefix("; ")
    return Row(group, name, timed.median / started.bare.median, "x bare", BUDGET, note)


def _read_only_copy(folder: Path) -> Path:
    """The worst case: no bytecode came with it, and none can be written, even by root."""
    package = folder / "secretgate"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(Path(pattern_files()[0]).parent, package / "patterns", dirs_exist_ok=True)
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").symlink_to("missing")
    return package
