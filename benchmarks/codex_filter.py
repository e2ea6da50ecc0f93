"""What the filter for running commands adds to a command of Codex's, and to the hook before it."""

import argparse
import json
import shlex
import tempfile
from pathlib import Path

from benchmarks.timing import BARE_PYTHON, Row, interleave
from benchmarks.workbench import Workbench, source_code

_HOOK_BUDGET = 1.5


def measure(options: argparse.Namespace) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(folder))
        snapshot = bench.home / ".codex/shell_snapshots/sample.1.sh"
        snapshot.parent.mkdir()
        snapshot.touch()
        transcript = bench.home / "transcript.jsonl"
        transcript.write_text(json.dumps({"output": source_code(32 << 10)}) + "\n")
        hook, bare_hook = bench.shell("codex", "ls"), bench.bare("codex")
        event = json.loads(hook.stdin) | {"transcript_path": str(transcript)}
        hook.stdin = json.dumps(event).encode()
        interleave([bare_hook, hook], options.rounds)
        ratio = hook.median / bare_hook.median
        rows = [Row("codex hook", "in a live conversation", ratio, "x bare", _HOOK_BUDGET)]

        (bench.project / "big.log").write_text(source_code(1 << 20))
        for name, script in (
            ("no output", "true"),
            ("4 KB", "cat module.py"),
            ("1 MB", "cat big.log"),
        ):
            start = f"exec bash -c {shlex.quote(script)}"
            plain = bench.command("bash", "-c", start)
            filtered = bench.command("bash", "-c", f". {shlex.quote(str(snapshot))}; {start}")
            bare = bench.command(*BARE_PYTHON)
            interleave([bare, plain, filtered], options.rounds)
            added = (filtered.median - plain.median) / bare.median
            rows.append(Row("codex filter", name, added, "x bare, added"))
    return rows
