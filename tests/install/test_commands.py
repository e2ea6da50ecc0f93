"""The command lines, run by the shells that they are written for."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from secretgate.hosts.setup import commands
from secretgate.install.selection import SETUPS
from secretgate.system import SecretgateError
from secretgate.system.locations import Locations
from tests.conftest import ORIGINAL_ENV

ODD = ["a b", "it's", "$HOME ${HOME} $(id) `id`", "\u2019; exit 7 #", "dünkel & 100%", "end$"]
ECHO = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
EVENT = json.dumps({"hook_event_name": "BeforeAgent", "prompt": "hello"})


def run(shell, command, path=None):
    program = shutil.which(shell, path=ORIGINAL_ENV["PATH"]) or pytest.skip(f"no {shell}")
    options = commands.powershell()[1:] if shell == "pwsh" else ["-c"]
    env = Locations().env | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    env |= {"PATH": path} if path else {}
    done = subprocess.run(
        [program, *options, command], input=EVENT, capture_output=True, encoding="utf-8", env=env
    )
    return done.returncode, done.stdout.strip()


def watched(shell, words):
    if shell == "pwsh":
        return commands.powershell_watched(words, "it's $broken", "Out")
    return commands.posix_watched(words, "it's $broken")


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])
def test_words_stay_text(shell):
    command = watched(shell, [*ECHO, *ODD])
    assert not re.search(r"\$[{]?(HOME|broken)", command)  # a host would paste these in
    status, output = run(shell, command)
    assert (status, json.loads(output)) == (0, ODD)


@pytest.mark.parametrize("shell", ["bash", "pwsh"])
@pytest.mark.parametrize("words", [["/no/such/python"], [sys.executable, "-c", "exit(1)"]])
def test_any_failure_is_a_refusal(shell, words):
    assert run(shell, watched(shell, words)) == (2, "it's $broken")


@pytest.mark.parametrize("shell", ["bash", "pwsh"])
def test_one_committed_command_serves_both_shells(shell):
    command = SETUPS["gemini"](Locations()).handler("project", "BeforeAgent")["command"]
    assert run(shell, command) == (0, "{}")
    status, output = run(shell, command, path=os.defpath)
    assert status == 0 and "not on your PATH" in json.loads(output)["systemMessage"]


@pytest.mark.parametrize("host", ["gemini", "codex"])
def test_the_entry_for_windows_runs_in_powershell(host, monkeypatch):
    setup = SETUPS[host](Locations())
    monkeypatch.setattr("secretgate.system.paths.WINDOWS", True)
    command = setup.handler("user", setup.before)["command"]
    monkeypatch.setattr("secretgate.system.paths.WINDOWS", False)
    assert run("pwsh", command) == (0, "{}")


@pytest.mark.parametrize(
    "prefix",
    [".cache/uv/archive-v0/Ab1", ".local/pipx/.cache/1f", "Library/Caches/pipx/1f", "tagged/a/1f"],
)
def test_a_hook_never_points_into_a_cache(box, monkeypatch, prefix):
    box.write(box.home / "tagged/CACHEDIR.TAG", "")
    monkeypatch.setattr(sys, "prefix", str(box.home / prefix))
    with pytest.raises(SecretgateError, match="pipx install"):
        SETUPS["claude"](Locations()).install("user")
    assert not (box.home / ".claude").exists()
    assert SETUPS["claude"](Locations()).install("project")


def test_a_tools_own_environment_is_no_cache(box, monkeypatch):
    tag = box.write(box.home / ".local/share/uv/tools/secretgate-hooks/CACHEDIR.TAG", "")
    monkeypatch.setattr(sys, "prefix", str(tag.parent))
    assert commands.launch_words("claude")[-1] == "claude"
