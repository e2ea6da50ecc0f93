"""What it costs to work on a file of secrets, and to have a repair pending, on Claude Code."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.timing import Command, Row, interleave
from benchmarks.workbench import Workbench

HOST = "claude"


def measure(options: argparse.Namespace) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(folder))
        text = (bench.project / ".env").read_text()
        reply = json.loads(bench.shell(HOST, "cat .env", text).run().stdout)
        masked = "# Sorted\n" + reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
        save: dict[str, object] = {
            "tool_name": "Write",
            "tool_input": {"file_path": ".env", "content": masked},
        }
        write = bench.event(HOST, {"hook_event_name": "PreToolUse", **save})
        after = bench.event(HOST, {"hook_event_name": "PostToolUse", "tool_response": {}, **save})
        stop = bench.event(HOST, {"hook_event_name": "Stop"})
        cases: dict[str, tuple[float | None, Command]] = {
            "after a clean write": (1.5, after),
            "append to .env": (2.75, bench.shell(HOST, "echo DEBUG=1 >> .env")),
            "sed on one setting": (2.75, bench.shell(HOST, "sed -i 's/^PORT=.*/PORT=1/' .env")),
            "the only copy, stopped": (None, bench.shell(HOST, "rm .env")),
            "a write with 10 masks": (None, write),
            "a command while its repair is pending": (None, bench.shell(HOST, "git status")),
            "the end of the turn": (None, stop),
        }
        bare = bench.bare(HOST)
        interleave([bare, *(command for _, command in cases.values())], options.rounds)
    return [
        Row("write-back", name, command.median / bare.median, "x bare", budget)
        for name, (budget, command) in cases.items()
    ]
