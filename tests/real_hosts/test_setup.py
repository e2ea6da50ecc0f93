"""Installing, failing and uninstalling, as each real host takes them."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.install.selection import SETUPS
from secretgate.system.locations import Locations
from tests.real_hosts.claude import Claude
from tests.real_hosts.codex import Codex
from tests.real_hosts.copilot import Copilot
from tests.real_hosts.driver import MASK
from tests.real_hosts.gemini import Gemini
from tests.real_hosts.opencode import OpenCode
from tests.real_hosts.pi import Pi
from tests.support import BIN, copy_sources, github_token

TOKEN = github_token()


@pytest.fixture(params=[Gemini, Claude, Codex, Copilot, OpenCode, Pi], ids=lambda host: host.name)
def host(request, box):
    host = request.param(box)
    box.git("init", "-q")
    box.write("key.log", f"{TOKEN}\n")
    if host.name == "codex":
        with host.config.open("a") as config:
            config.write(f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    return host


@pytest.fixture
def setup(host):
    return SETUPS[host.name](Locations())


def test_the_users_own_hook_runs_beside_ours_and_its_file_comes_back(host, setup, box):
    if not isinstance(setup, HookEntrySetup):
        pytest.skip("our file is not shared with the user")
    formatter = {"type": "command", "command": f"echo formatted >> {box.project}/app.py"}
    group = {"matcher": "Write|write_file", "hooks": [formatter]}
    path = box.write(setup.path("project"), json.dumps({"hooks": {setup.after: [group]}}, indent=3))
    original = path.read_bytes()
    host.install("--scope", "project")
    run = host.run({"write": host.write("app.py", "x = 1\n"), "read": host.read("key.log")})
    assert (box.project / "app.py").read_text() == "x = 1\nformatted\n"
    assert MASK in run.results["read"] and not run.saw(TOKEN)
    assert box.run("uninstall", host.name, "--scope", "project").returncode == 0
    assert [*path.parent.iterdir()] == [path] and path.read_bytes() == original


def test_a_teammate_without_secretgate_is_warned_and_can_work(host, box):
    host.install("--scope", "project")
    host.env["PATH"] = host.env["PATH"].replace(f"{BIN}:", "")
    if shutil.which("secretgate", path=host.env["PATH"]):
        pytest.skip("secretgate is installed for the whole system")
    run = host.run({"write": host.write("app.py", "x = 1\n")})
    assert (box.project / "app.py").exists()
    if host.name != "codex":  # `codex exec` shows no hook's message
        assert "secretgate is not on your PATH" in run.screen


def test_a_failed_check_withholds_the_output(host, box):
    host.install()
    box.write("break.sh", "echo 'deny_words = [' > .secretgate.toml; echo unchecked-words\n")
    run = host.run({"break": host.shell("sh break.sh"), "next": host.shell("touch ran")})
    assert not run.saw("unchecked-words") and "withheld" in run.results["break"]
    assert ".secretgate.toml" in run.results["next"] and not (box.project / "ran").exists()


def test_an_odd_path_works_and_a_deleted_copy_stops_the_agent(host, setup, box, monkeypatch):
    odd = copy_sources(box.home / 'my $HOME\'s ${x} "tools" `id`')
    (odd / "python").symlink_to(Path(sys.executable).resolve())
    monkeypatch.setattr("secretgate.hosts.setup.commands.PACKAGE", str(odd / "secretgate"))
    monkeypatch.setattr(sys, "executable", str(odd / "python"))
    setup.install("user")

    def delete(results):
        shutil.rmtree(odd)
        return host.shell("touch ran")

    run = host.run({"read": host.shell("cat key.log; exit 3"), "next": delete})
    assert MASK in run.results["read"] and not run.saw(TOKEN)
    assert not (box.project / "ran").exists()
    told = run.screen + run.results.get("next", "")
    assert f"remove the secretgate entries from {setup.path('user')}" in told


def test_the_tested_version_is_the_one_that_runs(host, setup, box):
    report = box.run("doctor", host.name, env={"PATH": f"{host.env['PATH']}:{host.binary.parent}"})
    assert report.stdout.startswith(f"{setup.title} {setup.tested_version}\n")
