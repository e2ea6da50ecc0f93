"""`install`, `uninstall` and `doctor`, as a user runs them."""

import json

import pytest

from tests.support import BIN

REWRITER = {"type": "command", "command": 'python3 "$CLAUDE_PROJECT_DIR"/trim.py'}


@pytest.fixture
def secretgate(box):
    """With no host on PATH, whatever this machine has installed."""
    for program in ("bash", "sh"):
        (box.home / "bin").mkdir(exist_ok=True)
        (box.home / "bin" / program).symlink_to(f"/bin/{program}")
    (box.home / "bin/secretgate").symlink_to(BIN / "secretgate")

    def run(*args, **env):
        done = box.run(*args, env={"PATH": str(box.home / "bin"), **env})
        return done.returncode, done.stdout + done.stderr

    return run


def amend(path, **settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings))


def test_with_no_host_named_each_one_found_is_set_up(secretgate, box):
    status, text = secretgate("install")
    assert status == 2 and "no host found; name one of gemini, claude, codex" in text
    (box.home / ".codex").mkdir()
    status, text = secretgate("install")
    assert status == 0 and "/hooks" in text and "Claude" not in text
    assert not (box.home / ".codex/config.toml").exists()  # approval is the user's to give
    assert "removed" in secretgate("uninstall")[1]


def test_one_hosts_failure_does_not_stop_the_next(secretgate, box):
    status, text = secretgate("install", "codex", "claude", "--scope", "local")
    assert status == 2 and "Codex has no local scope" in text
    assert (box.project / ".claude/settings.local.json").exists()


def test_the_hosts_own_variables_are_honoured(secretgate, box):
    homes = {"GEMINI_CLI_HOME": "g", "CLAUDE_CONFIG_DIR": "c", "CODEX_HOME": "x"}
    env = {name: str(box.home / folder) for name, folder in homes.items()}
    status, text = secretgate("install", "gemini", "claude", "codex", **env)
    assert status == 0 and "Warning" not in text
    for name in ("g/.gemini/extensions/secretgate", "c/settings.json", "x/hooks.json"):
        assert (box.home / name).exists()


def test_the_home_folder_is_no_project(secretgate, box):
    status, text = secretgate("install", "claude", "--scope", "project", HOME=str(box.project))
    assert status == 2 and "is no project" in text


@pytest.mark.parametrize("host", ["gemini", "claude"])
def test_doctor_passes_a_sound_installation_and_logs_nothing(secretgate, host):
    status, text = secretgate("doctor", host)
    assert status == 1 and f"fix: run: secretgate install {host}" in text
    secretgate("install", host)
    status, text = secretgate("doctor", host)
    assert status == 0
    assert all(f"ok      live {trial} (" in text for trial in ("allow", "deny", "mask", "failure"))
    assert "gitlab" not in secretgate("log")[1]


@pytest.mark.parametrize(
    ("host", "name", "settings", "problem"),
    [
        ("claude", "project/.claude/settings.json", {"disableAllHooks": True}, "turns the hooks"),
        ("claude", "home/.claude/settings.json", {"permissions": "oops"}, "makes the host skip"),
        ("claude", "home/.claude/skills/secretgate/hooks/hooks.json", {"modules": []}, "plugin"),
        ("gemini", "home/.gemini/settings.json", {"hooksConfig": {"enabled": False}}, "turns the"),
        ("gemini", "home/.gemini/settings.json", {"tools": {"disableLLMCorrection": False}}, "raw"),
        (
            "gemini",
            "home/.gemini/extensions/extension-enablement.json",
            {"secretgate": {"overrides": ["!/*"]}},
            "disabled here",
        ),
        ("codex", "home/.codex/hooks.json", {"$schema": "x"}, "makes Codex skip"),
        ("codex", "home/.codex/hooks.json", {}, "not trusted"),
    ],
)
def test_doctor_names_what_keeps_the_hooks_from_running(
    secretgate, box, host, name, settings, problem
):
    secretgate("install", host)
    amend(box.home.parent / name, **settings)
    status, text = secretgate("doctor", host)
    assert status == 1 and problem in text.partition("PROBLEM")[2].partition("fix: ")[0]


def test_doctor_knows_whether_gemini_trusts_the_project(secretgate, box):
    assert "not trusted" in secretgate("install", "gemini", "--scope", "project")[1]
    assert secretgate("doctor", "gemini")[0] == 1
    amend(box.home / ".gemini/trustedFolders.json", **{str(box.home): "TRUST_PARENT"})
    assert secretgate("doctor", "gemini")[0] == 0


@pytest.mark.parametrize(
    ("matcher", "script", "status", "said"),
    [
        ("Write|Edit", "updatedToolOutput", 0, "no other hook"),
        ("Bash", "log", 0, "could undo a mask by"),
        ("*", "updatedToolOutput", 1, "can undo a mask"),
    ],
)
def test_doctor_weighs_other_hooks(secretgate, box, matcher, script, status, said):
    secretgate("install", "claude")
    box.write("trim.py", script)
    hooks = {"PostToolUse": [{"matcher": matcher, "hooks": [REWRITER]}]}
    amend(box.project / ".claude/settings.json", hooks=hooks)
    report = secretgate("doctor", "claude")
    assert report[0] == status and said in report[1]


@pytest.mark.parametrize("damage", [("[ -x", "echo Welcome; [ -x"), ("-I -S", "-I -S -c pass")])
def test_doctor_runs_the_very_command_that_is_installed(secretgate, box, damage):
    secretgate("install", "claude")
    path = box.home / ".claude/settings.json"
    path.write_text(path.read_text().replace(*damage))
    status, text = secretgate("doctor", "claude")
    assert status == 1 and "PROBLEM live deny" in text


def test_doctor_runs_no_command_that_came_with_a_clone(secretgate, box):
    secretgate("install", "claude", "--scope", "project")
    path = box.project / ".claude/settings.json"
    path.write_text(path.read_text().replace("command -v", "echo > ran; command -v"))
    status, text = secretgate("doctor", "claude")
    assert status == 1 and "were changed" in text and not (box.project / "ran").exists()


def test_doctor_says_when_the_state_folder_cannot_be_written(box):
    box.run("install", "claude")
    assert "cannot be written" not in box.run("doctor", "claude").stdout
    (blocked := box.home / "a-file").touch()
    done = box.run("doctor", "claude", env={"XDG_STATE_HOME": str(blocked)})
    assert f"{blocked}/secretgate cannot be written" in done.stdout
