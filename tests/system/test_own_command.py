"""Each command that we advise works as it stands."""

import json
import re
import subprocess
import sys

import pytest

from secretgate.cli import COMMANDS
from secretgate.system import own_command, reinstall
from tests.support import BIN, github_token

TOKEN = github_token()
WITHOUT_US = {"PATH": "/usr/bin:/bin"}


def reply_to(box, command, env):
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
    stdin = json.dumps(event | {"tool_input": {"command": command}})
    return json.loads(box.run("hook", "codex", stdin=stdin, env=env).stdout)


def test_every_subcommand_is_known():
    assert set(COMMANDS) <= set(own_command.SUBCOMMANDS)


@pytest.mark.parametrize("is_linked", [False, True], ids=["venv", "pipx"])
def test_the_advice_runs_and_the_guard_knows_it(box, is_linked):
    env = dict(WITHOUT_US)
    if is_linked:
        (box.home / "secretgate").symlink_to(BIN / "secretgate")
        env["PATH"] += f":{box.home}"
    write = f"echo {TOKEN} > app.py"
    reply = reply_to(box, write, env)
    allow = reply["systemMessage"].partition("run: ")[2]
    move = re.search(r"`([^`]* move) ", reply["hookSpecificOutput"]["permissionDecisionReason"])[1]
    assert allow.startswith("secretgate allow") == is_linked
    assert "own-files" in json.dumps(reply_to(box, allow, env))
    for command in (f"{move} --help", allow):
        subprocess.run(command, shell=True, env=box.env | env, check=True, capture_output=True)
    assert reply_to(box, write, env) == {}


@pytest.mark.parametrize("command", ["'/my code/.venv/bin/secretgate'", "/a/python3 -m secretgate"])
def test_the_guard_knows_the_other_spellings(box, command):
    assert "own-files" in json.dumps(reply_to(box, f"{command} allow 1a2b3c4d", WITHOUT_US))


@pytest.mark.parametrize(
    "args", [["doctor", "codex"], ["scan"], ["allow", "1a2b3c4d"], ["pause", "1m"]]
)
def test_the_commands_own_advice_runs_too(box, args):
    box.write("app.py", f"T = '{TOKEN}'\n")
    done = box.run(*args, env=WITHOUT_US)
    assert f"{BIN}/secretgate " in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("mark", "command"),
    [
        ("pyvenv.cfg", "-m pip install -q --force-reinstall '/my code' && "),
        ("pipx_metadata.json", "pipx reinstall --python python3 env && "),
        ("uv-receipt.toml", "uv tool install --force --reinstall '/my code' && "),
    ],
)
def test_after_an_upgrade_of_python_the_repair_fits_the_installer(box, monkeypatch, mark, command):
    libraries = box.project / "env/lib/python3.0/site-packages"
    box.write(
        libraries / "secretgate_hooks-1.dist-info/direct_url.json", '{"url": "file:///my%20code"}'
    )
    box.write(f"env/{mark}", "")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(box.project / "env/bin/python"))
        patch.setattr(sys, "path", [str(libraries), *sys.path])
        text = reinstall.import_failure("regex", ["codex"])
    assert "installed for Python 3.0" in text and command in text
    assert text.endswith("secretgate install codex")
