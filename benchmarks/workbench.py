"""A throwaway project with the hooks installed, and the events that each host would send it."""

import json
import random
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from benchmarks.timing import BARE_PYTHON, BIN, Command, environment
from secretgate.rules.samples import expand

STDLIB = Path(sysconfig.get_path("stdlib"))
CONFIG = 'deny_words = ["yoichiro"]\nprotected_paths = ["prod/"]\n'
_SETTINGS = {
    "gemini": ".gemini/extensions/secretgate/hooks/hooks.json",
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
}
_SHELLS = {"gemini": "bash", "claude": "sh", "codex": "bash"}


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
    def __init__(self, folder: Path, config: str = CONFIG, dotenv_lines: int = 30) -> None:
        self.home, self.project = folder / "home", folder / "project"
        self.env = environment(self.home)
        self.project.mkdir(parents=True)
        (self.project / ".secretgate.toml").write_text(config)
        (self.project / ".env").write_text(dotenv(dotenv_lines))
        (self.project / "module.py").write_text(source_code(4096))
        self.call("git", "init", "-q")
        self.call("git", "add", "module.py")
        self.call(BIN / "secretgate", "install", *_SETTINGS)

    def call(self, *argv: str | Path) -> None:
        subprocess.run(argv, cwd=self.project, env=self.env, check=True, capture_output=True)

    def command(self, *argv: str | Path, stdin: str = "") -> Command:
        return Command(argv, self.project, self.env, stdin.encode())

    def bare(self, host: str) -> Command:
        return self.command(_SHELLS[host], "-c", subprocess.list2cmdline(BARE_PYTHON))

    def write(self, host: str, content: str) -> Command:
        if host == "codex":
            added = "".join(f"+{line}\n" for line in content.splitlines())
            patch = f"*** Begin Patch\n*** Add File: app.py\n{added}*** End Patch\n"
            return self._hook(host, "apply_patch", {"command": patch})
        tool = "write_file" if host == "gemini" else "Write"
        return self._hook(host, tool, {"file_path": "app.py", "content": content})

    def shell(self, host: str, command: str, output: str | None = None) -> Command:
        """The event before a command or, given its `output`, the one after it."""
        framed = f"<untrusted_context>\nOutput: {output}\n</untrusted_context>"
        responses = {
            "gemini": {"llmContent": framed, "returnDisplay": output},
            "claude": {"stdout": output, "stderr": "", "interrupted": False},
            "codex": output,
        }
        tool = "run_shell_command" if host == "gemini" else "Bash"
        return self._hook(host, tool, {"command": command}, output and responses[host])

    def _hook(self, host: str, tool: str, arguments: Any, response: Any = None) -> Command:
        events = ("BeforeTool", "AfterTool") if host == "gemini" else ("PreToolUse", "PostToolUse")
        event = events[response is not None]
        transcript = self.home / ".gemini/tmp/project/chats/session.jsonl"
        transcript.parent.mkdir(parents=True, exist_ok=True)
        payload = {
            "session_id": "benchmark",
            "transcript_path": str(transcript),
            "cwd": str(self.project),
            "hook_event_name": event,
            "tool_name": tool,
            "tool_input": arguments,
            **({} if response is None else {"tool_response": response}),
        }
        settings = json.loads((self.home / _SETTINGS[host]).read_text())
        installed = settings["hooks"][event][0]["hooks"][0]["command"]
        return self.command(_SHELLS[host], "-c", installed, stdin=json.dumps(payload))
