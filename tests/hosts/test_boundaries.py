"""A host is one folder: nothing below or beside it knows a host, and a call loads only its own."""

import json
import re
import subprocess
import sys

import pytest

from secretgate import hosts
from secretgate.hosts import CATALOG, HOSTS
from secretgate.install.selection import SETUPS
from secretgate.policy.protected_paths import could_be_ours
from secretgate.system.locations import Locations
from tests.support import REPOSITORY, github_token

HOST_WORDS = re.compile(rf"(?i)(?<![a-z-])({'|'.join(HOSTS)}|untrusted_context|PGID)(?![a-z])")


LAYERS = (
    "system",
    "rules",
    "engine",
    "shell",
    "inventory",
    "policy",
    "hosts/setup",
    "hook",
    "install",
    "exposure",
)


@pytest.mark.parametrize("layer", LAYERS)
def test_no_host_is_named(layer):
    sources = (REPOSITORY / "secretgate" / layer).rglob("*.py")
    named = {path.name: HOST_WORDS.findall(path.read_text("utf-8")) for path in sources}
    assert named and not {name: words for name, words in named.items() if words}


@pytest.mark.parametrize("host", HOSTS)
def test_a_clean_call_loads_no_other_host(box, host):
    setup = SETUPS[host](Locations())
    setup.install("user")
    script = (
        "import os, sys; from secretgate.hook import entry; leave = os._exit\n"
        "os._exit = lambda status: (print(*sys.modules, file=sys.stderr, flush=True), leave(0))\n"
        "entry.main(sys.argv[1])"
    )
    for sample in (
        setup.write_sample("user", "app/settings.py", "x = 1\n"),
        setup.write_sample("user", "pyproject.toml", "x = 1\n"),
        setup.shell_sample("user", "rm -f old.txt && echo $PWD > package.json"),
        setup.shell_sample("user", "ls", "app.py\n"),
    ):
        command = [sys.executable, "-c", script, host]
        stdin = json.dumps({"hook_event_name": "", **sample.payload})
        done = subprocess.run(command, input=stdin, text=True, capture_output=True, env=box.env)
        assert done.stdout.strip() == "{}"
        assert {n for n in HOSTS if f"secretgate.hosts.{n}" in done.stderr.split()} == {host}


@pytest.mark.parametrize("host", list(CATALOG), ids=lambda host: host.name)
def test_the_cheap_test_lets_through_every_file_that_a_host_describes(host):
    locations = Locations()
    for path in host.paths([*host.settings_files, *host.own_paths], locations):
        assert could_be_ours(path.replace("*", "team.json"), HOSTS), path


def test_a_payload_from_another_host_goes_to_that_host(monkeypatch):
    guest = {"hook_event_name": "PreToolUse", "timestamp": "now", "guest": True}
    assert hosts.sender("claude", {"hook_event_name": "PreToolUse"}) == "claude"
    monkeypatch.setattr(hosts.description("gemini"), "sent", lambda payload: "guest" in payload)
    assert hosts.sender("claude", guest) == "gemini"


def test_the_command_line_can_name_the_event(box):
    done = box.run("hook", "codex", "PreToolUse", stdin="{cut")
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_move_knows_from_a_description_where_a_host_fills_in_variables(box):
    token = github_token()
    tag = box.run("redact", stdin=token).stdout.rstrip("]\n")[-8:]
    for folder, status in ((".gemini", 0), ("other", 2)):
        path = box.write(f"{folder}/settings.json", json.dumps({"env": {"GH": token}}))
        done = box.run("move", str(path), tag, "--name", "GH", "--expression", "${GH}")
        assert done.returncode == status, done.stderr
