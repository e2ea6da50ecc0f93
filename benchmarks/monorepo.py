"""The hooks in a monorepo of 50,000 files, with 20 sources and 100 values."""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.hooks import EVERYDAY
from benchmarks.planted import write
from benchmarks.timing import Command, Row, interleave
from benchmarks.workbench import Workbench, fake, source_code

_HOST = "claude"
_PACKAGES, _FOLDERS, _FILES = 250, 20, 10
_SHAPES = ("{alnum:32}", "{hex:64}", "sk_live_{alnum:24}", "{b64:43}=", "{alnum:7}!{alnum:8}")
_NAMES = ("API_KEY", "SESSION_SECRET", "STRIPE_KEY", "SIGNING_KEY", "DB_PASSWORD")


def build(bench: Workbench) -> list[str]:
    """Fill and commit the project. The result is its secrets."""
    for package in range(_PACKAGES):
        for folder in range(_FOLDERS):
            place = bench.project / f"packages/p{package}/src/part{folder}"
            write(place / "fixture.json", f'{{"part": [{package}, {folder}]}}\n')
            for number in range(_FILES - 1):
                (place / f"module{number}.ts").write_text("export {};\n")
        write(bench.project / f"packages/p{package}/package.json", f'{{"name": "p{package}"}}\n')
    (bench.project / ".env").unlink()
    write(bench.project / ".gitignore", ".env\n")
    bench.call("git", "add", ".")
    bench.call("git", "-c", "user.name=M", "-c", "user.email=m@example.com", "commit", "-qm", "All")
    values = [fake(_SHAPES[number % 5], number) for number in range(100)]
    for source in range(20):
        rows = [f"{name}={values[source * 5 + n]}" for n, name in enumerate(_NAMES)]
        rows += [f"SETTING_{n}=value-{n}" for n in range(10)]
        write(bench.project / f"packages/p{source * 12}/.env", "\n".join(rows) + "\n")
    return values


def measure(options: argparse.Namespace) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(folder))
        values = build(bench)
        rows = _discovery(bench, min(options.rounds, 7))
        code = [source_code(4096, seed) for seed in range(1, 6)]
        whole = [f"{text}\nsent {value}\n" for text, value in zip(code, values, strict=False)]
        cut = [f"{text}\nsent {value[:-3]}\n" for text, value in zip(code, values, strict=False)]
        cases = [
            ("clean 4 KB write", 1.75, False, [bench.write(_HOST, text) for text in code]),
            ("everyday command", 1.75, False, [bench.shell(_HOST, c) for c in EVERYDAY]),
            ("clean 4 KB output", 1.75, False, [bench.shell(_HOST, "make", t) for t in code]),
            ("masked value", 2.25, True, [bench.shell(_HOST, "make", t) for t in whole]),
            ("masked piece", 2.25, True, [bench.shell(_HOST, "make", t) for t in cut]),
            ("1 MB output", 5, False, [bench.shell(_HOST, "make", source_code(1 << 20))]),
        ]
        for name, _, objects, samples in cases:
            for reply in [sample.run().stdout.strip() for sample in samples]:
                if (reply != b"{}") != objects or b"could not" in reply:
                    raise SystemExit(f"monorepo, {name}: unexpected reply {reply[:300]!r}")
        bare = bench.bare(_HOST)
        interleave([c for *_, samples in cases for c in (bare, *samples)], options.rounds)
        for name, budget, _, samples in cases:
            median = statistics.median(seconds for c in samples for seconds in c.seconds)
            rows.append(Row("monorepo", name, median / bare.median, "x bare", budget))
    return rows


def _discovery(bench: Workbench, rounds: int) -> list[Row]:
    """Whole hook calls, so more than discovery adds. A file is added before each prompt."""
    start = bench.event(_HOST, {"hook_event_name": "SessionStart", "source": "startup"})
    prompt = bench.event(_HOST, {"hook_event_name": "UserPromptSubmit", "prompt": "Fix the build"})
    start.run()  # compiles the rules
    for number in range(rounds):
        for entries in bench.home.glob(".cache/secretgate/*/inventory"):
            shutil.rmtree(entries)
        _timed(start)
        write(bench.project / f"packages/p{number}/src/part0/new.ts", "")
        _timed(prompt)
    return [
        Row("monorepo", "first start of a conversation", start.median, "s", 1),
        Row("monorepo", "later prompt", prompt.median, "s", 0.1),
    ]


def _timed(command: Command) -> None:
    started = time.perf_counter()
    reply = command.run().stdout
    command.seconds.append(time.perf_counter() - started)
    if json.loads(reply):
        raise SystemExit(f"monorepo: unexpected reply {reply[:300]!r}")
