"""`--scope managed` and `doctor --json`. Machine-wide files exist only in a private /etc."""

import json
import os
import tomllib

import pytest

from secretgate.hosts.codex.requirements import release_hooks, require_hooks
from secretgate.system import SecretgateError
from tests.real_hosts.machine import Machine

HOSTS = ("gemini", "claude", "codex")
OTHERS_HOOK = {"AfterAgent": [{"hooks": [{"type": "command", "command": "audit"}]}]}


@pytest.fixture
def machine(box):
    return Machine(box)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def report(runner, *hosts):
    done = runner.run("doctor", "--json", *hosts, env={"GEMINI_CLI_TRUST_WORKSPACE": "true"})
    found = json.loads(done.stdout)
    assert done.returncode == (not found["ok"])
    return found


def problems(part):
    return " ".join(check["text"] for check in part["checks"] if check["status"] == "problem")


@pytest.mark.parametrize("existing", [False, True])
def test_an_install_is_for_everyone_and_comes_out_whole(machine, box, existing):
    if existing:
        machine.write("gemini-cli/settings.json", '// ours\n{"hooksConfig": {"enabled": true}}')
        machine.write("claude-code/managed-settings.json", '{"cleanupPeriodDays": 30}')
        machine.write("codex/requirements.toml", "[features]  # pinned\napps = false\n")
    before, umask = contents(machine.etc), os.umask(0o077)
    try:
        done = machine.run("install", *HOSTS, "--scope", "managed")
    finally:
        os.umask(umask)
    assert done.returncode == 0 and "Warning" not in done.stdout
    made = [path for path in machine.etc.rglob("*") if "before-secretgate" not in path.name]
    assert all(path.stat().st_mode & 0o006 == 0o004 for path in made)
    assert not contents(box.home)  # under sudo, that may be a user's
    assert machine.run("install", *HOSTS, "--scope", "managed").stdout.count("already") == 3
    found = report(machine, *HOSTS)
    assert [(host["name"], host["scopes"], problems(host)) for host in found["hosts"]] == [
        (name, ["managed"], "") for name in HOSTS
    ]
    assert machine.run("uninstall", *HOSTS, "--scope", "managed").returncode == 0
    after = contents(machine.etc)
    assert {path: after[path] for path in after if "before-secretgate" not in path.name} == before


def test_hooks_that_came_later_stay_enforced_after_an_uninstall(machine):
    machine.run("install", "gemini", "--scope", "managed")
    path = machine.etc / "gemini-cli/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["AfterAgent"] += OTHERS_HOOK["AfterAgent"]
    path.write_text(json.dumps(settings))
    machine.run("uninstall", "gemini", "--scope", "managed")
    settings = json.loads(path.read_text())
    assert (settings["hooks"], settings["hooksConfig"]) == (OTHERS_HOOK, {"enabled": True})


@pytest.mark.parametrize(
    ("host", "name", "content", "said"),
    [
        ("claude", "~/.claude/remote-settings.json", '{"model": "x"}', "in place of the managed"),
        ("codex", "../etc/codex/requirements.toml", "", "lets users turn the hooks off"),
    ],
)
def test_doctor_reports_where_an_administrator_cannot_insist(
    machine, box, host, name, content, said
):
    machine.run("install", host, "--scope", "managed")
    box.write(name.replace("~", str(box.home)), content)
    assert said in problems(report(machine, host)["hosts"][0])


def test_doctor_knows_when_gemini_skips_its_system_settings(machine):
    machine.run("install", "gemini", "--scope", "managed")
    assert "not trusted" in machine.run("doctor", "gemini").stdout
    moved = machine.run("doctor", "gemini", env={"GEMINI_CLI_SYSTEM_SETTINGS_PATH": "/other.json"})
    assert "GEMINI_CLI_SYSTEM_SETTINGS_PATH makes the host skip" in moved.stdout
    (machine.etc / "gemini-cli/settings.json").chmod(0o666)
    assert "not only root can change" in problems(report(machine, "gemini")["hosts"][0])


def test_of_claudes_managed_files_the_last_wins(machine):
    machine.run("install", "claude")
    machine.write("claude-code/managed-settings.json", '{"allowManagedHooksOnly": true}')
    assert not report(machine, "claude")["ok"]
    machine.write("claude-code/managed-settings.d/9.json", '{"allowManagedHooksOnly": false}')
    assert report(machine, "claude")["ok"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a = 1",
        "features.apps = false\n",
        "[a]\r\n[ features ] # x\r\nb = 1\r\n",
        "[features.a]\n",
    ],
)
def test_codexs_requirements_gain_one_line_and_lose_it_again(box, text):
    path = box.write("requirements.toml", text)
    assert require_hooks(path) and not require_hooks(path)
    assert tomllib.loads(path.read_text())["features"]["hooks"] is True
    assert release_hooks(path)
    assert (path.read_bytes() if path.exists() else b"") == text.encode()


def test_requirements_in_a_form_that_we_cannot_edit_are_left_alone(box):
    path = box.write("requirements.toml", "features = { apps = false }\n")
    with pytest.raises(SecretgateError, match="add hooks = true"):
        require_hooks(path)
    assert path.read_text() == "features = { apps = false }\n"


def test_the_json_report_fails_while_nothing_is_enforced(box):
    box.run("install", "claude")
    found = report(box, "claude")
    assert (found["version"], found["ok"], found["checks"]) == (1, True, [])
    assert {"name", "title", "version", "scopes", "ok", "checks"} == set(found["hosts"][0])
    box.write(".secretgate.toml", 'mode = "audit"\n')  # not a project's to set
    found = report(box, "claude")
    assert found["ok"] and found["checks"][0]["status"] == "note"
    box.write(box.home / ".config/secretgate/config.toml", 'mode = "audit"\n')
    assert "audit mode" in problems(report(box, "claude"))
    assert "audit mode" in box.run("doctor", "claude").stdout


def test_a_machine_with_no_host_gets_a_report(machine):
    done = machine.run("doctor", "--json", env={"PATH": "/usr/bin:/bin"})
    found = json.loads(done.stdout)
    assert not found["ok"] and all(not host["scopes"] for host in found["hosts"])
