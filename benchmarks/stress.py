"""Awkward and hostile inputs through each interface, and how the cost grows with their size."""

import argparse
import json
import random
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import BIN, Command, Row, interleave
from benchmarks.workbench import Workbench, fake, source_code

MB = 1 << 20
_LIBRARY = "import secretgate, sys; secretgate.redact_text(sys.stdin.read())"


def _lines(template: str) -> Callable[[int], str]:
    def build(size: int) -> str:
        count = size // len(fake(template)) + 1
        return "".join(fake(template, seed) for seed in range(1000, 1000 + count))[:size]

    return build


def _repeated(unit: str) -> Callable[[int], str]:
    return lambda size: (unit * (size // len(unit) + 1))[:size]


def _notebook(size: int) -> str:
    image = {"data": {"image/png": "iVBORw0KGgo" + _lines("{b64:4000}")(size // 2)}}
    cell = {"source": source_code(size // 3, 7).splitlines(keepends=True), "outputs": [image]}
    return json.dumps({"cells": [cell]}, indent=1)


def _chinese(size: int) -> str:
    letters = [chr(code) for code in range(0x4E00, 0x5E00)] + ["\n", " token "] * 60
    return "".join(random.Random(0).choices(letters, k=size // 3))


AWKWARD: dict[str, Callable[[int], str]] = {
    "minified code": lambda size: re.sub(r"\s+", " ", source_code(2 * size, 8))[:size],
    "lock file": _lines(
        '"node_modules/auth-{lower:6}": {\n  "version": "1.{digits:1}.0",\n'
        '  "integrity": "sha512-{b64:86}=="\n},\n'
    ),
    "log": _lines("12:00:{digits:2} INFO request_id={uuid} GET /api/auth/token 200 {digits:2}ms\n"),
    "notebook": _notebook,
    "Chinese text": _chinese,
    "10,000 tokens": _lines("user {lower:50} got ghp_{alnum:36} today\n"),
    "10,000 tokens of 4 vendors": _lines(
        "user {lower:50} got ghp_{alnum:36} today\nuser {lower:70} got AKIA{b32:16} today\n"
        "user {lower:58} got sk_live_{alnum:24} today\nuser {lower:51} got AIza{alnum:35} today\n"
    ),
    "10,000 named tokens": _lines("# {lower:48}\nGITHUB_TOKEN=ghp_{alnum:36}\n"),
    "10,000 named passwords": _lines("# {lower:60}\nDB_PASSWORD={alnum:24}\n"),
}
HOSTILE = {
    "keywords": _repeated("password=token:secret_key--ghp_AKIA sk-"),
    "keywords as flags and tags": _repeated("--password <token>--secret pass=key "),
    "keywords as names and values": _repeated('"password":"secret",\npassword: token\npass=key '),
    "quotes": _repeated("key=\"'\"'`"),
    "escapes": _repeated("\\u0041\\n%41\\x41\\\\"),
    "table headings": _repeated("user,password,token\n"),
    "table cells": lambda size: "user;password\n" + _repeated('a;"b;')(size),
    "padded columns": _repeated("user  password  x\n----  --------  -\n"),
    "SQL": _repeated("CREATE TABLE t (password TEXT,INSERT INTO t (password) VALUES ('"),
    "addresses": _repeated("a://b:c@d.e/f:g@h.io/v1/curl -u a:"),
    "long addresses": _repeated("a://b:" + "c" * 300),
    "word diffs": _repeated("[-pass-]{+word+}[-{+"),
    "state": _repeated('"type": "random_password", "name": "sensitive": true,"value": "'),
    "elements": _repeated("<password>a b "),
    "foreign names": _repeated("密码\uff1a пароль = contraseña: "),
    "nested rows": _repeated('["a", "password"], <tr><th>token</th>'),
    "random values near names": _repeated('secrets: {a: Xq7k} token(b, "Xq7kZ9") '),
    "margins": _repeated("1\tpassword:\n2\t aBcD x\n"),
    "texts in strings": _repeated('"token: aBcD x\\n",\n'),
    "accounts": _repeated("a@b.io:Xq7k c.d mysql -px.zip -P "),
    "key headers": _repeated("-----BEGIN PRIVATE KEY-----\n"),
    "base64": _repeated("cGFzc3dvcmQ9dG9rZW46"),
}


def _interfaces(bench: Workbench, text: str) -> dict[str, Command]:
    return {
        "hook: write": bench.write("claude", text),
        "hook: output": bench.shell("claude", "make", text),
        "hook: command": bench.shell("claude", f"cat > out.txt <<'END'\n{text}\nEND"),
        "redact": bench.command(BIN / "secretgate", "redact", stdin=text),
        "scan": bench.command(BIN / "secretgate", "scan", "-", "--format", "json", stdin=text),
        "library": bench.command(sys.executable, "-c", _LIBRARY, stdin=text),
    }


def _slowest(commands: dict[str, Command]) -> str:
    return max(commands, key=lambda name: commands[name].median)


def _awkward_inputs(bench: Workbench) -> list[Row]:
    rows = []
    for name, build in AWKWARD.items():
        commands, bare = _interfaces(bench, build(MB)), bench.bare("claude")
        interleave([bare, *commands.values()], 11)
        note = ", ".join(f"{how} {c.median / bare.median:.1f}" for how, c in commands.items())
        ratio = commands["hook: output"].median / bare.median
        rows.append(Row("1 MB of output", name, ratio, "x bare", note=note))
    return rows


def _hostile_inputs(bench: Workbench) -> list[Row]:
    rows = []
    for name, build in HOSTILE.items():
        small, large = _interfaces(bench, build(4 * MB // 10)), _interfaces(bench, build(4 * MB))
        small["hook: bare command"] = bench.shell("claude", build(4 * MB // 10))
        large["hook: bare command"] = bench.shell("claude", build(4 * MB))
        interleave(list(small.values()), 1)
        interleave(list(large.values()), 1, warm_up=0)
        how = _slowest(large)
        growth = max(large[way].median / small[way].median for way in large)
        note = f"{how}; ten times the input costs at most {growth:.1f}x"
        rows.append(Row("4 MB, slowest interface", name, large[how].median, "s", 5, note))
    return rows


def _awkward_projects(folder: Path) -> list[Row]:
    words = json.dumps([fake("zq{lower:8}", seed) for seed in range(5000)])
    benches = {
        "5,000 deny words": Workbench(folder / "words", config=f"deny_words = {words}"),
        "2,000-line dotenv file": Workbench(folder / "dotenv", dotenv_lines=2000),
    }
    rows, code = [], source_code(4096, 1)
    for name, bench in benches.items():
        bare, write = bench.bare("claude"), bench.write("claude", code)
        interleave([bare, write], 30)
        rows.append(Row("clean 4 KB write", name, write.median / bare.median, "x bare"))
    bench = Workbench(folder / "cold")
    cold = bench.write("claude", code)
    for _ in range(5):
        shutil.rmtree(bench.home / ".cache")
        interleave([cold], 1, warm_up=0)
    return [*rows, Row("clean 4 KB write", "cold cache", cold.median / bare.median, "x bare")]


def _limits(bench: Workbench) -> list[Row]:
    rows = []
    for name, stdin in {"100 MB payload": "[" + " " * 100 * MB, "deep nesting": "[" * MB}.items():
        command = bench.command(*bench.write("claude", "").argv, stdin=stdin)
        started = time.perf_counter()
        peak = command.peak_megabytes()
        rows.append(Row("refusal", name, time.perf_counter() - started, "s", 1, f"{peak:.0f} MB"))
    return rows


def _commands(bench: Workbench) -> list[Row]:
    lines = ["redact", "rules", "log", "allow --list", "baseline", "install claude", "--help"]
    bare = bench.bare("claude")
    commands = {line: bench.command(BIN / "secretgate", *line.split(), stdin="x") for line in lines}
    commands["library: import and one call"] = _interfaces(bench, "x")["library"]
    interleave([bare, *commands.values()], 5)
    return [Row("small input", n, c.median / bare.median, "x bare") for n, c in commands.items()]


def measure(options: argparse.Namespace) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench = Workbench(folder / "plain")
        return [
            *_awkward_inputs(bench),
            *_awkward_projects(folder),
            *_hostile_inputs(bench),
            *_limits(bench),
            *_commands(bench),
        ]
