"""Times `secretgate exposure` beside `scan`, on made-up conversations about the standard library.

They have the shape of Claude Code's and OpenCode's: a call, then its output, which is stored twice.
No stretch of output comes again in a later call, so nothing is gained by remembering it.
"""

import json
import random
import shutil
import sqlite3
import sysconfig
import tempfile
import time
import uuid
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from benchmarks.timing import BARE_PYTHON, BIN, Command, Row, environment, interleave
from secretgate.rules.samples import expand

GROUP = "exposure"
_SECRETS, _OWN = 40, 20
_CONVERSATION_BYTES = 2 << 20
_ROUNDS = 3


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(GROUP).add_argument
    add("--transcript-megabytes", type=int, default=1024, help="of conversations (default: 1024)")


class Author:
    """Writes conversations, with a secret in about one output of two thousand."""

    def __init__(self, project: Path) -> None:
        self._chance = chance = random.Random(1)
        self._project = project
        self.secrets = [expand("sk_live_{alnum:40}", chance) for _ in range(_SECRETS)]
        own = [f"KEY_{n}={secret}\n" for n, secret in enumerate(self.secrets[:_OWN])]
        project.mkdir(exist_ok=True)
        (project / ".env").write_text("".join(own))
        library = Path(sysconfig.get_path("stdlib"))
        sources = sorted(p for p in library.rglob("*.py") if "site-packages" not in p.parts)
        self._lines = [x for p in sources for x in p.read_text("utf-8", "replace").splitlines(True)]

    def output(self) -> str:
        chance = self._chance
        start, size = chance.randrange(len(self._lines)), int(chance.lognormvariate(3.5, 1.2))
        text = f"Result {chance.random()}\n" + "".join(self._lines[start : start + size])
        return text + f"KEY={chance.choice(self.secrets)}\n" * (chance.random() < 0.0005)

    def _id(self) -> str:
        return str(uuid.UUID(int=self._chance.getrandbits(128)))

    def lines(self, size: int) -> Iterator[str]:
        common = {"sessionId": self._id(), "cwd": str(self._project), "gitBranch": "main"}
        common |= {"timestamp": "2026-03-02T09:00:00.000Z", "userType": "external"}
        usage = {"input_tokens": 4, "output_tokens": 210, "service_tier": "standard"}
        while size > 0:
            call, output = f"toolu_{self._id()}", self.output()
            use = {"type": "tool_use", "id": call, "input": {"command": f"cat f{size}.py"}}
            asked = {
                "id": f"msg_{self._id()}",
                "role": "assistant",
                "content": [use],
                "usage": usage,
            }
            result = {"type": "tool_result", "tool_use_id": call, "content": output}
            answer = {"message": {"role": "user", "content": [result]}}
            for record in {"message": asked}, answer | {"toolUseResult": {"stdout": output}}:
                ids = {"uuid": self._id(), "parentUuid": self._id()}
                line = json.dumps(ids | common | record, separators=(",", ":"), ensure_ascii=False)
                size -= len(line)
                yield line + "\n"

    def conversations(self, home: Path, size: int) -> None:
        folder = home / ".claude/projects/shop"
        folder.mkdir(parents=True)
        for start in range(0, size, _CONVERSATION_BYTES):
            lines = self.lines(min(_CONVERSATION_BYTES, size - start))
            (folder / f"{self._id()}.jsonl").write_text("".join(lines), "utf-8")

    def database(self, home: Path, size: int) -> None:
        path = home / ".local/share/opencode/opencode.db"
        path.parent.mkdir(parents=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE part(id TEXT PRIMARY KEY, time_created, data TEXT)")
            for number in count(1_772_442_000_000):
                state = {"output": (output := self.output()), "metadata": {"output": output}}
                data = json.dumps({"type": "tool", "state": state})
                database.execute("INSERT INTO part VALUES(?, ?, ?)", (self._id(), number, data))
                if (size := size - len(data)) < 0:
                    break

    def source_files(self, folder: Path, size: int) -> None:
        folder.mkdir()
        for number in range(size // 30_000):
            text = ""
            while len(text) < 30_000:
                text += self.output()
            (folder / f"{number}.py").write_text(text[:30_000], "utf-8")


def measure(options: Namespace) -> list[Row]:
    size, rows = options.transcript_megabytes << 20, []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home, project = folder / "home", folder / "project"
        author, env = Author(project), environment(home) | {"XDG_CACHE_HOME": f"{folder}/cache"}

        def command(*words: str | Path) -> Command:
            made = Command([BIN / "secretgate", *words], project, env)
            if (done := made.run()).returncode not in (0, 1):
                raise RuntimeError(f"{words} failed: {done.stderr[-500:]!r}")
            return made

        author.conversations(home, 200 << 10)
        small, bare = command("exposure"), Command(BARE_PYTHON, project, env)
        interleave([small, bare], options.rounds)
        note = f"{small.median * 1000:.0f} ms"
        rows.append(
            Row(GROUP, "one 200 KB conversation", small.median / bare.median, "x bare", None, note)
        )

        for kind, write, share in (
            ("JSON lines", author.conversations, 1),
            ("SQLite", author.database, 4),
        ):
            shutil.rmtree(home)
            write(home, size // share)
            author.source_files(folder / "code", size // share)
            ours, same, code = (
                command("exposure"),
                command("scan", home),
                command("scan", folder / "code"),
            )
            interleave([ours, same, code], _ROUNDS, warm_up=0)
            case = f"{size // share >> 20} MB of {kind}"
            note = f"{ours.median:.1f} s, {ours.peak_megabytes():.0f} MB of memory"
            started = time.perf_counter()
            command("exposure", "--scrub", "--yes")
            scrub = time.perf_counter() - started
            rows += [
                Row(GROUP, case, ours.median / same.median, "x scan of the same files", 2, note),
                Row(GROUP, case, ours.median / code.median, "x scan of as much source code"),
                Row(
                    GROUP,
                    f"{case}, scrubbed",
                    scrub / ours.median,
                    "x listing",
                    None,
                    f"{scrub:.1f} s",
                ),
            ]
            shutil.rmtree(folder / "code")
    return rows
