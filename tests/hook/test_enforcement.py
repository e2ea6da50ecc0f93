"""Audit mode, the pause, and the system's config that can forbid both."""

import json
import time
from pathlib import Path

import pytest

from secretgate.cli import main
from secretgate.policy.gate import Gate
from secretgate.system import SecretgateError, locations
from secretgate.system.locations import Locations
from tests.policy.agent import after, rule, shell, write
from tests.support import fake, github_token

TOKEN, LATER = github_token(), github_token(1)
USER_CONFIG = "../home/.config/secretgate/config.toml"


def send(box, event, **fields):
    payload = {"hook_event_name": event, "cwd": str(box.project), **fields}
    return json.loads(box.run("hook", "gemini", stdin=json.dumps(payload)).stdout)


def command(box, text):
    return send(box, "BeforeTool", tool_name="run_shell_command", tool_input={"command": text})


def history(box, text):
    reply = send(box, "BeforeModel", llm_request={"messages": [{"content": text}]})
    return json.dumps(reply) if reply else text


@pytest.fixture(params=["audit mode", "paused"])
def relax(request, box):
    def start():
        if request.param == "paused":
            assert box.run("pause", "10m").returncode == 0
        else:
            box.write(USER_CONFIG, 'mode = "audit"')
        return request.param

    return start


@pytest.fixture
def system(box, monkeypatch):
    """The system's config, for calls in this process."""
    path = box.write("../etc/secretgate/config.toml", "").resolve()
    monkeypatch.setattr(locations, "SYSTEM_CONFIG", str(path))
    return path


def cli(monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", ["secretgate", *arguments])
    return main()


def test_calls_pass_and_the_user_is_told_and_the_log_says_what_would_have_happened(box, relax):
    box.write(".secretgate.toml", 'deny_commands = ["npm publish"]\nprotected_paths = ["prod/"]')
    state = relax()
    for text in (f"echo {TOKEN} > a.py", "git push -f origin main", "npm publish", "touch prod/a"):
        reply = command(box, text)
        assert list(reply) == ["systemMessage"] and state in reply["systemMessage"]
    assert not after(TOKEN)
    assert list(send(box, "BeforeAgent", prompt=TOKEN)) == ["systemMessage"]
    assert state in send(box, "BeforeAgent", prompt="hello")["systemMessage"]
    assert command(box, "ls") == {}
    log = box.run("log").stdout
    assert "2  would block  github-token" in log and "let 5 through" in log
    assert TOKEN not in log


def test_self_protection_and_masks_hold(box, relax):
    box.write("app.py", f"a = '{TOKEN}'\n")
    mask = after(TOKEN).output
    relax()
    assert rule(shell(f"echo {LATER} > a.py; secretgate uninstall")) == "own-files"
    assert rule(shell("secretgate pause 8h")) == "own-files"
    assert rule(write(f"{Locations().state}/pause", "0 1")) == "own-files"
    assert rule(write("other.py", f"a = '{mask}'\nb = '{LATER}'\n")) == "mask-written"


def test_earlier_history_stays_masked(box, relax):
    assert TOKEN not in history(box, TOKEN)
    for log in map(Path, Locations().audit_logs):  # as after it has been rotated away
        log.unlink(missing_ok=True)
    relax()
    assert history(box, LATER) == LATER
    both = history(box, f"{TOKEN} and {LATER}")
    assert TOKEN not in both and LATER in both


def test_a_pause_ends(box, monkeypatch):
    box.run("pause", "8h")
    assert not after(TOKEN)
    assert "ended" in box.run("resume").stdout
    assert after(TOKEN)
    box.run("pause", "10m")
    for shift in (601, -3600):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda moment=time.time() + shift: moment)  # noqa: B008
            assert after(TOKEN)
    records = map(json.loads, box.run("log", "--json").stdout.splitlines())
    assert [record["verdict"] for record in records] == ["pause", "resume", "pause"]


@pytest.mark.parametrize("duration", ["9h", "1d", "0m", "10", "soon"])
def test_a_pause_has_a_length_of_at_most_eight_hours(box, duration):
    assert box.run("pause", duration).returncode == 2
    assert after(TOKEN)


def test_neither_a_project_nor_the_agent_can_choose_audit_mode(box):
    for path in (".secretgate.toml", USER_CONFIG):
        assert rule(write(path, 'mode = "audit"')) == "own-files"
    box.write(".secretgate.toml", 'mode = "audit"')
    assert after(TOKEN)
    assert "mode is ignored" in send(box, "BeforeAgent", prompt="hello")["systemMessage"]
    assert "mode is ignored" in box.run("rules", "check").stderr


def test_the_system_can_forbid_a_pause_audit_mode_and_allow(box, system, monkeypatch):
    box.write(USER_CONFIG, 'mode = "enforce"')
    assert cli(monkeypatch, "allow", write("a.py", TOKEN).hits[0].id) == 0
    assert cli(monkeypatch, "pause", "1h") == 0
    box.write(USER_CONFIG, 'mode = "audit"')
    system.write_text('forbid = ["pause", "audit", "allow"]')
    assert "secretgate allow" not in write("a.py", TOKEN).message
    assert shell("git push -f origin main").kind == "block"
    assert cli(monkeypatch, "pause", "1h") == cli(monkeypatch, "allow", "--list") == 2
    assert rule(write(system, "")) == "own-files"


def test_lower_configs_add_to_the_systems_and_never_loosen_it(box, system):
    system.write_text('deny_words = ["bluebird"]\nprotected_paths = ["prod/"]')
    loose = 'disabled_rules = ["deny-word", "github-token"]\nignore_paths = ["*"]\n'
    box.write(USER_CONFIG, f'{loose}disabled_guards = ["force-push"]\ndeny_words = ["redwing"]')
    box.write(".secretgate.toml", f'{loose}protected_paths = ["!prod/"]')
    assert all(write("a.py", text) for text in ("bluebird", "redwing", TOKEN))
    assert write("prod/a", "x") and after(TOKEN) and shell("git push -f origin main")
    system.write_text("permit_exemptions = true")
    assert not write("a.py", TOKEN)


def test_breaking_a_lower_config_does_not_lift_the_systems(box, system):
    system.write_text("[[rules]]\nid = 'acme'\nprefixes = ['acme_']\npattern = 'acme_\\w{24}'")
    box.write(".secretgate.toml", "[")
    assert rule(Gate(Locations()).prompt(fake("acme_{lower:24}"))) == "acme"


@pytest.mark.parametrize(
    ("config", "problem"),
    [
        ('needs_secretgate_version = "99.1"\nfuture_key = 1', "needs secretgate 99.1 or later"),
        ("needs_secretgate_version = 0.2", "a version in quotes"),
        ('forbid = ["pause"]', "only the system's config"),
        ('mode = "adit"', "did you mean 'audit'"),
    ],
)
def test_faults_of_the_new_keys(box, config, problem):
    box.write(".secretgate.toml", config)
    with pytest.raises(SecretgateError, match=problem) as error:
        shell("ls")
    assert "future_key" not in str(error.value)


def test_a_version_that_is_met(box):
    box.write(".secretgate.toml", 'needs_secretgate_version = "0.2"')
    assert not shell("ls")


def test_a_secret_in_a_tools_name_is_not_logged(box):
    send(box, "BeforeTool", tool_name=f"mcp_{LATER}", tool_input={"text": TOKEN})
    log = box.run("log", "--json").stdout
    assert "mcp_[REDACTED:" in log and LATER not in log
