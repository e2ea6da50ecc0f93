"""A clean prompt, at which the hook checks the files that the host reads by itself."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.timing import Row, interleave
from benchmarks.workbench import Workbench, source_code
from secretgate.hosts import description

HOSTS = ("gemini", "claude", "codex")  # their prompt events have one shape
SKILLS = 200


def measure(options: argparse.Namespace) -> list[Row]:
    rows = []
    for count in (0, SKILLS):
        with tempfile.TemporaryDirectory() as folder:
            bench = Workbench(Path(folder))
            for host in map(description, HOSTS):
                _add_skills(bench.home / host.home_folder / "skills", count)
                event = {"hook_event_name": host.prompt_events[0], "prompt": "Fix the tests"}
                bare, call = bench.bare(host.name), bench.event(host.name, event)
                if (reply := call.run().stdout.strip()) != b"{}":
                    raise SystemExit(f"{host.name}: unexpected reply {reply[:300]!r}")
                interleave([bare, call], options.rounds)
                ratio = call.median / bare.median
                rows.append(Row(f"{host.name} hook", f"prompt, {count} skills", ratio, "x bare"))
    return rows


def _add_skills(folder: Path, count: int) -> None:
    body = source_code(8192, 1)
    for number in range(count):
        (skill := folder / f"skill-{number}").mkdir(parents=True)
        header = f"name: skill-{number}\ndescription: Use this to rotate the token of job {number}."
        (skill / "SKILL.md").write_text(f"---\n{header}\n---\n{body}", "utf-8")
