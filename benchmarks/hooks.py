"""The installed hooks as whole processes, over a bare Python start under the same shell.

On a host that loads our JavaScript shim, both are timed from inside its runtime.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.shim import AsHost, as_host
from benchmarks.timing import Command, Row, interleave
from benchmarks.workbench import Workbench, fake, source_code
from secretgate.hosts import HOSTS

EVERYDAY = [
    "git status",
    "npm test 2>&1 | tail -20",
    'grep -rn "def main" src',
    "cd api && python -m pytest -q",
    "ls -la",
]
PARSED = [
    'echo "$HOME" > notes.txt',
    "rm -rf build && mkdir build",
    "for f in src/*.py; do wc -l $f; done",
    "cat > notes.md <<'EOF'\n# Notes\nEOF",
    "python -c 'import sys; print(sys.path)'",
]


def cases(bench: Workbench, host: str) -> list[tuple[str, float, bool, list[Command]]]:
    """Each case's name, its budget, whether the hook must object, and its samples."""
    code = [source_code(4096, seed) for seed in range(1, 6)]
    leaks = [fake("\nKEY = 'ghp_{alnum:36}'\n", 101), fake("\npassword = '{alnum:18}'\n", 102)]
    leaky = [text + leaks[number % 2] for number, text in enumerate(code)]
    return [
        ("clean 4 KB write", 1.5, False, [bench.write(host, text) for text in code]),
        ("everyday command", 1.5, False, [bench.shell(host, command) for command in EVERYDAY]),
        ("clean 4 KB output", 1.5, False, [bench.shell(host, "make", text) for text in code]),
        ("blocked write", 1.75, True, [bench.write(host, text) for text in leaky]),
        ("masked output", 1.75, True, [bench.shell(host, "make", text) for text in leaky]),
        ("parsed command", 2.75, False, [bench.shell(host, command) for command in PARSED]),
        ("git commit", 2.75, False, [bench.shell(host, "git commit -m 'Add a module'")]),
        ("1 MB output", 5, False, [bench.shell(host, "make", source_code(1 << 20))]),
    ]


def measure(options: argparse.Namespace) -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(folder))
        for host in HOSTS:
            with as_host(bench, host) as started:
                rows += _measure_host(bench, host, started, options)
    return rows


def _measure_host(
    bench: Workbench, host: str, started: AsHost, options: argparse.Namespace
) -> list[Row]:
    group, bare, own = f"{host} hook", started.bare, cases(bench, host)
    for name, _, objects, samples in own:
        for reply in [sample.run().stdout.strip() for sample in samples]:
            if (reply != b"{}") != objects or b"could not" in reply:
                raise SystemExit(f"{group}, {name}: unexpected reply {reply[:300]!r}")
    peers = _peers(bench, options.peers) if host == "claude" else {}
    timed = {name: [*map(started, samples)] for name, _, _, samples in own}
    everything = [sample for samples in timed.values() for sample in samples]
    turns = [step for n, c in enumerate(everything) for step in started.bares * (n % 4 == 0) + [c]]
    interleave([*turns, *peers.values()], options.rounds)
    rows = []
    for name, budget, _, _ in own:
        pooled = bench.command()
        pooled.seconds = [seconds for sample in timed[name] for seconds in sample.seconds]
        note = f"p99 {pooled.p99 / bare.median:.2f}x{started.remark(pooled)}"
        rows.append(Row(group, name, pooled.median / bare.median, "x bare", budget, note))
    peak = max(samples[0].peak_megabytes() for *_, samples in own[:5])
    rows.append(Row(group, "peak memory, 4 KB calls", peak, "MB", 20))
    rows.append(Row(group, "bare start", statistics.median(bare.seconds) * 1000, "ms"))
    for name, peer in peers.items():
        rows.append(Row("peer hooks", name, peer.median / bare.median, "x bare"))
    return rows


def _peers(bench: Workbench, folder: Path | None) -> dict[str, Command]:
    """Other hooks, given Claude Code's clean 4 KB write."""
    stdin = bench.write("claude", source_code(4096, 1)).stdin.decode()
    python = "import json, sys; json.load(sys.stdin); print('{}')"
    peers = {
        "Python that only parses JSON": bench.command(sys.executable, "-c", python, stdin=stdin)
    }
    if folder and (sentinel := folder / "mcp-secret-sentinel").exists():
        peers["mcp-secret-sentinel"] = bench.command(sentinel, "hook", stdin=stdin)
    return peers
