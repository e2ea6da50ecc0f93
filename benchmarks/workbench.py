"""A throwaway project with the hooks installed, and the events that each host would send it."""

import json
import random
import subprocess
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from unittest import mock

from benchmarks.timing import BARE_PYTHON, BIN, Command, environment
from secretgate.hosts.setup.base import USER, Sample, Setup
from secretgate.install.selection import SETUPS
from secretgate.rules.samples import expand
from secretgate.system.locations import Locations

STDLIB = Path(sysconfig.get_path("stdlib"))
CONFIG = 'deny_words = ["yoichiro"]\nprotected_paths = ["prod/"]\n'


def fake(template: str, seed: int = 0) -> str:
    return expand(template, random.Random(seed))


def source_code(size: int, seed: int = 0) -> str:
    """Real code: modules of the standard library, from the top, picked at random."""
    modules = sorted(STDLIB.glob("*.py"))
    random.Random(seed).shuffle(modules)
    text = ""
    while len(text) < size:
        text += modules.pop().read_text("utf-8")
    return text[:size]


def dotenv(lines: int) -> str:
    """A third are secrets."""
    rows = [
        fake(f"SERVICE{n}_API_KEY={{alnum:32}}", n) if n % 3 == 0 else f"SETTING_{n}=value-{n}"
        for n in range(lines)
    ]
    return "\n".join(rows) + "\n"


class Workbench:
    def __init__(
        self, folder: Path, config: str = CONFIG, dotenv_lines: int = 30, scope: str = USER
    ) -> None:
        self.scope = scope
        self.home, self.project = folder / "home", folder / "project"
        self.env = environment(self.home)
        self.project.mkdir(parents=True)
        (self.project / ".secretgate.toml").write_text(config)
        (self.project / ".env").write_text(dotenv(dotenv_lines))
        (self.project / "module.py").write_text(source_code(4096))
        self.call("git", "init", "-q")
        self.call("git", "add", "module.py")
        self.call(BIN / "secretgate", "install", *SETUPS, "--scope", scope)

    def call(self, *argv: str | Path) -> None:
        subprocess.run(argv, cwd=self.project, env=self.env, check=True, capture_output=True)

    def command(self, *argv: str | Path, stdin: str = "") -> Command:
        return Command(argv, self.project, self.env, stdin.encode())

    def bare(self, host: str) -> Command:
        """A bare Python start, under the shell in which the host runs its hooks, if it uses one."""
        *shell, _ = self.setup(host).shell_sample(self.scope, "").argv
        if shell[-1] == "-c":
            return self.command(*shell, subprocess.list2cmdline(BARE_PYTHON))
        return self.command(*BARE_PYTHON)

    def write(self, host: str, content: str) -> Command:
        return self._hook(self.setup(host).write_sample(self.scope, "app.py", content))

    def shell(self, host: str, command: str, output: str | None = None) -> Command:
        """The event before a command or, given its `output`, the one after it."""
        return self._hook(self.setup(host).shell_sample(self.scope, command, output))

    def event(self, host: str, fields: Mapping[str, object]) -> Command:
        """An event that is about no tool."""
        sample = self.setup(host).shell_sample(self.scope, "")
        common = {key: value for key, value in sample.payload.items() if "tool" not in key}
        return self._hook(sample._replace(payload={**common, **fields}))

    def setup(self, host: str) -> Setup:
        with mock.patch("secretgate.system.locations.environment", return_value=self.env):
            return SETUPS[host](Locations(str(self.project)))

    def _hook(self, sample: Sample) -> Command:
        transcript = self.home / "sessions/chats/session.jsonl"
        transcript.parent.mkdir(parents=True, exist_ok=True)
        payload = dict(sample.payload)
        if "session_id" in payload:  # in any other dialect this key would name another sender
            payload.setdefault("transcript_path", str(transcript))
        return self.command(*sample.argv, stdin=json.dumps(payload))
