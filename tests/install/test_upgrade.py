"""What a user stored with the first release still works after an upgrade in place."""

import json
import subprocess
import sys

import pytest

from tests.conftest import ORIGINAL_ENV
from tests.install.test_package import FOR_PIP
from tests.support import REPOSITORY, copy_sources, github_token

FIRST_RELEASE = "a5648cce9b603c835ee7004bde4cb4862781e305"
LEAKED, ALLOWED, ACCEPTED = map(github_token, range(3))
# Each host's settings by scope, its shell tool, its events around that, and the form of a result.
HOSTS = {
    "gemini": (
        {
            "user": ".gemini/extensions/secretgate/hooks/hooks.json",
            "project": ".gemini/settings.json",
        },
        ("run_shell_command", "BeforeTool", "AfterTool"),
        lambda text: {"llmContent": text, "returnDisplay": text},
    ),
    "claude": (
        {"user": ".claude/settings.json", "project": ".claude/settings.json"},
        ("Bash", "PreToolUse", "PostToolUse"),
        lambda text: {"stdout": text, "stderr": "", "interrupted": False},
    ),
    "codex": (
        {"user": ".codex/hooks.json", "project": ".codex/hooks.json"},
        ("Bash", "PreToolUse", "PostToolUse"),
        lambda text: text,
    ),
}


class Machine:
    def __init__(self, box):
        self.box, self.venv = box, box.home / "venv"
        self.env = box.env | {"PATH": f"{self.venv}/bin:/usr/local/bin:/usr/bin:/bin"}
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.venv], check=True)

    def install(self, source):
        index = {k: text for k, text in ORIGINAL_ENV.items() if k.upper().startswith(FOR_PIP)}
        pip = [sys.executable, "-m", "pip", "--python", self.venv / "bin/python", "install", "-q"]
        subprocess.run([*pip, "--no-compile", source], env=self.box.env | index, check=True)

    def run(self, *command, stdin=""):
        options = {"env": self.env, "cwd": self.box.project, "capture_output": True, "text": True}
        return subprocess.run(command, input=stdin, **options)

    def hook(self, host, scope, command, output=None):
        """The reply of the entry that is installed."""
        files, (tool, *events), result = HOSTS[host]
        event = events[output is not None]
        folder = self.box.home if scope == "user" else self.box.project
        settings = json.loads((folder / files[scope]).read_text())
        payload = {"hook_event_name": event, "cwd": str(self.box.project), "tool_name": tool}
        payload |= {"tool_input": {"command": command}, "tool_response": result(output or "")}
        entry = settings["hooks"][event][0]["hooks"][0]["command"]
        done = self.run("bash", "-c", entry, stdin=json.dumps(payload))
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


def test_everything_stored_by_the_first_release_still_works(box):
    old = box.home / "old"
    subprocess.run(["git", "clone", "-q", REPOSITORY, old], capture_output=True)
    if subprocess.run(["git", "-C", old, "checkout", "-q", FIRST_RELEASE]).returncode:
        pytest.skip("this copy has no history")
    machine = Machine(box)
    machine.install(old)
    box.git("init", "-q")
    box.write(".secretgate.toml", 'deny_words = ["bluebird"]\n')
    box.write("old.py", f"a = '{ACCEPTED}'\n")
    assert machine.run("secretgate", "baseline").returncode == 0
    for scope in ("user", "project"):
        assert machine.run("secretgate", "install", *HOSTS, "--scope", scope).returncode == 0
    assert machine.run("secretgate", "install", "claude", "--scope", "local").returncode == 0
    refusal = json.loads(machine.hook("gemini", "user", f"deploy {ALLOWED}"))
    tag = refusal["systemMessage"].split()[-1]
    assert machine.run("secretgate", "allow", tag).returncode == 0
    mask = machine.run("secretgate", "redact", stdin=LEAKED).stdout
    log = machine.run("secretgate", "log", "--json").stdout

    machine.install(copy_sources(box.home / "new"))

    assert "0.1.0" not in machine.run("secretgate", "--version").stdout
    assert machine.run("secretgate", "log", "--json").stdout == log
    assert tag in machine.run("secretgate", "log").stdout
    assert tag in machine.run("secretgate", "allow", "--list").stdout
    for host in HOSTS:
        for scope in ("user", "project"):
            assert machine.hook(host, scope, "ls", "clean") == "{}"
            assert machine.hook(host, scope, f"echo {ALLOWED} > new.py") == "{}"
            assert "github-token" in machine.hook(host, scope, f"echo {LEAKED} > new.py")
            assert "deny-word" in machine.hook(host, scope, "echo Bluebird > new.py")
            masked = machine.hook(host, scope, "make", f"{LEAKED}\n")
            assert mask in masked and LEAKED not in masked
    box.write("new.py", f"b = '{ALLOWED}'\n")
    assert machine.run("secretgate", "scan").returncode == 0
    doctor = machine.run("secretgate", "doctor", "gemini", "claude")
    assert doctor.returncode == 0, doctor.stdout
    assert "were changed" not in machine.run("secretgate", "doctor", "codex").stdout
    for scope in ("user", "project"):
        assert machine.run("secretgate", "uninstall", *HOSTS, "--scope", scope).returncode == 0
    assert machine.run("secretgate", "uninstall", "claude", "--scope", "local").returncode == 0
    for folder in (box.home, box.project):
        assert [name for name in HOSTS if list(folder.glob(f".{name}/**/*.js*"))] == []
