"""What is particular to Copilot CLI: Claude Code's entries, its policy folder, and its limits."""

import json
import sys

import pytest

from tests.real_hosts.copilot import Copilot, CopilotPatching
from tests.real_hosts.driver import MASK
from tests.real_hosts.jobs import JOBS, do_jobs
from tests.real_hosts.machine import Machine
from tests.support import fake

TOKEN, OTHER = (fake("sk_live_{alnum:32}", seed) for seed in (1, 2))  # it masks GitHub's itself


@pytest.fixture
def copilot(box):
    box.git("init", "-q")
    box.write("key.log", f"{TOKEN}\n")
    return Copilot(box)


def assert_protected(host, **options):
    host.box.write("app.py", "x = 1\n")
    steps = {
        "create": host.write("clean.py", "y = 1\n"),
        "edit": host.edit("app.py", "x = 1", "x = 2"),
        "leak": host.write("new.py", f'key = "{OTHER}"\n'),
        "view": host.read("key.log"),
        "shell": host.shell("cat key.log; exit 3"),
        "guarded": host.shell("echo fund=false > ~/.npmrc"),  # with nobody there to be asked
    }
    run = host.run(steps, **options)
    written = {path.name: path.read_text() for path in host.box.project.glob("*.py")}
    assert written == {"app.py": "x = 2\n", "clean.py": "y = 1\n"}
    assert MASK in run.results["view"] and MASK in run.results["shell"] and not run.saw(TOKEN)
    assert "credential-files" in run.results["guarded"] and not (host.box.home / ".npmrc").exists()
    assert "secretgate allow" in run.screen and not run.saw("secretgate allow")


@pytest.mark.parametrize("own_too", [False, True])
def test_claude_codes_entries_protect_it(copilot, box, own_too):
    assert box.run("install", "claude", "--scope", "project").returncode == 0
    if own_too:
        copilot.install()
    assert_protected(copilot)
    assert not copilot.run(prompt=f"use {TOKEN}").requests


@pytest.mark.parametrize("names", [["claude"], ["claude", "copilot"]], ids="+".join)
def test_masks_are_put_back_through_claude_codes_entries(box, names):
    assert box.run("install", *names, "--scope", "project").returncode == 0
    job = JOBS["reorder blocks"]
    assert do_jobs(CopilotPatching(box), {"job": job})[1] == {"job": job.change(job.text)}


def test_the_entries_that_version_0_1_wrote_for_claude_code_protect_it(copilot, box):
    command = "command -v secretgate >/dev/null || exit 0; secretgate hook claude"
    group = {
        "hooks": [{"type": "command", "command": command, "timeout": 60, "onFailure": "block"}]
    }
    hooks = {event: [group] for event in ("PreToolUse", "PostToolUse", "UserPromptSubmit")}
    hooks["PostToolUse"] = [group | {"matcher": "^(?!(Write|Edit)$)"}]
    box.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    assert_protected(copilot)
    steps = {
        "status": copilot.shell("exit 3 # with a comment"),
        "forbidden": copilot.shell("touch ran"),
        "search": copilot.search("sk_live"),
        "MCP": copilot.mcp("key.log"),
    }
    run = copilot.run(steps, flags=["--deny-tool", "shell(touch)"])
    assert "exit code 3" in run.results["status"] and not (box.project / "ran").exists()
    assert not run.saw(TOKEN) and "install copilot" in " ".join(run.screen.split())


@pytest.mark.parametrize("name", ["copilot", "claude"])
def test_output_is_withheld_if_the_hook_is_killed(copilot, box, name):
    assert box.run("install", name, "--scope", "project").returncode == 0
    real = f"{sys.executable} -m secretgate hook"
    script = f'#!/bin/sh\n[ -e {box.project}/ran ] && kill -9 $$\nexec {real} "$@"\n'
    box.write(box.home / "bin/secretgate-hook", script).chmod(0o755)
    copilot.env["PATH"] = f"{box.home}/bin:{copilot.env['PATH']}"
    run = copilot.run({"shell": copilot.shell("touch ran; cat key.log")})
    assert "withheld" in run.results["shell"] and not run.saw(TOKEN)


def test_a_managed_install_outlasts_the_switch_for_all_hooks(copilot, box):
    copilot.machine = Machine(box)
    copilot.install("--scope", "managed")
    box.write(copilot.folder / "settings.json", '{"disableAllHooks": true}')
    assert_protected(copilot)
    assert copilot.machine.run("doctor", "copilot").returncode == 0


def test_a_policy_for_managed_hooks_only_is_found_by_doctor(copilot, box):
    copilot.machine = Machine(box)
    copilot.install()
    copilot.machine.write("github-copilot/managed-settings.json", '{"allowManagedHooksOnly": true}')
    assert copilot.run({"view": copilot.read("key.log")}).saw(TOKEN)
    assert "allowManagedHooksOnly" in copilot.machine.run("doctor", "copilot").stdout


def test_nested_instructions_are_not_sent(copilot, box, protected):
    if protected:
        copilot.install()
    box.write("api/AGENTS.md", f"Use {TOKEN}\n")
    box.write("api/app.py", "x = 1\n")
    assert copilot.run({"view": copilot.read("api/app.py")}).saw(TOKEN) != protected
