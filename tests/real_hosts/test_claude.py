"""What only the real Claude Code can show."""

import base64
import json
import shutil

import pytest

from tests.real_hosts.driver import MASK, Call
from tests.support import github_token

TOKEN = github_token()
DISABLED = '{"disableAllHooks": true}'
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)


def add_settings(host, **settings):
    path = host.folder / "settings.json"
    path.write_text(json.dumps(settings))


def hook(command, matcher=""):
    return [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_failed_command_is_masked_and_otherwise_as_before(bare_claude, box, shell, protected):
    host = bare_claude
    box.write("key.log", f"{TOKEN}\n")
    box.write("setup.sh", "trap 'echo bye' EXIT\n")
    box.write("sub/empty", "")
    dotenv = box.write(".env", f"KEY={TOKEN}\n")
    if protected:
        host.install()
    failing = {
        "cat .env; exit 3": 3,
        "set -eux; cat key.log; false": 1,
        "exec cat key.log missing": 1,
        "trap 'echo bye' EXIT; cat key.log; exit 4": 4,
        ". ./setup.sh; cat key.log; exit 5": 5,
        "cat key.log; exec >>.env; echo MORE=1; exit 6": 6,
        "cat key.log; sleep 5 & exit 7": 7,
        "cat key.log; seq 30000; cat key.log; exit 8": 8,
        "export HOME=/nowhere PATH=; echo $(<key.log); cd /; exit 9": 9,
        "cat key.log; exec sh -c 'exit 10'": 10,
    }
    steps = {command: host.shell(command) for command in [*failing, "cd sub", "exec 3>&1; cd .."]}
    steps |= {"enter": host.shell("trap : INT; cd sub"), "where": host.shell("pwd")}
    run = host.run(steps, env={"SHELL": shutil.which(shell) or pytest.skip(f"no {shell}")})
    for command, status in failing.items():
        assert (MASK if protected else TOKEN) in run.results[command], command
        assert f"Exit code {status}\n" in run.results[command], command
    assert run.saw(TOKEN) != protected
    assert run.results["where"] == str(box.project / "sub")
    assert dotenv.read_text() == f"KEY={TOKEN}\nMORE=1\n"


def test_the_plugin_masks_what_outlives_the_trap(claude, box, protected):
    box.write("key.log", f"{TOKEN}\n")
    box.write("sub/CLAUDE.md", f"nested {TOKEN} end\n")
    box.write("sub/a.txt", "a\n")
    box.write(".claude/commands/go.md", "---\nallowed-tools: Bash\n---\nSee !`cat key.log` now\n")
    if protected:
        claude.install()
    watch = {"command": "echo watched $(cat key.log)", "description": "d", "timeout_ms": 9000}
    steps = {
        "killed": claude.shell("echo killed $(cat key.log); kill -9 $$"),
        "nested": claude.read("sub/a.txt"),
        "monitor": Call("Monitor", watch),
        "wait": claude.shell("sleep 1.5"),
        "more": claude.shell("true"),
    }
    run = claude.run(steps, prompt="/go")
    for word in ("killed", "nested", "watched", "See"):
        assert run.saw(f"{word} {MASK if protected else TOKEN}"), word
    assert run.saw(TOKEN) != protected


def test_without_the_plugin_a_conversation_with_a_raw_error_is_never_sent(bare_claude, box):
    host = bare_claude
    box.write("key.log", f"{TOKEN}\n")
    host.install()
    first = host.run({"error": host.mcp("key.log", fail=True)})
    later = [
        host.run(resume=True),
        host.run(resume=True, prompt="/compact"),
        host.run(resume=True, flags=["--fork-session"]),
    ]
    assert not first.saw(TOKEN) and [run.requests for run in later] == [[], [], []]
    tag = later[0].screen.partition("secretgate allow ")[2][:8]
    assert box.run("allow", tag).returncode == 0
    assert host.run(resume=True).saw(TOKEN)  # the way on, and the control
    assert host.run().requests


def test_notebooks_and_images(claude, box, protected):
    picture = {"output_type": "display_data", "metadata": {}}
    picture["data"] = {"image/png": base64.b64encode(PIXEL).decode()}
    cell = {"cell_type": "code", "id": "c1", "metadata": {}, "execution_count": 1}
    cell |= {"source": [f"key = '{TOKEN}'"], "outputs": [picture]}
    book = {"cells": [cell, cell | {"id": "c2", "source": []}], "metadata": {}, "nbformat": 4}
    path = box.write("n.ipynb", json.dumps(book | {"nbformat_minor": 5}))
    box.write("pixel.png", PIXEL)
    if protected:
        claude.install()
    other = github_token(1)
    edit = {"notebook_path": str(path), "cell_id": "c2"}
    run = claude.run(
        {
            "read": claude.read("n.ipynb"),
            "image": claude.read("pixel.png"),
            "harmless": Call("NotebookEdit", edit | {"new_source": "x = 1"}),
            "secret": Call("NotebookEdit", edit | {"new_source": f"key = '{other}'"}),
        }
    )
    assert run.saw(TOKEN) != protected and (other in path.read_text()) != protected
    assert all('"image"' in run.results[step] for step in ("read", "image"))
    assert "secretgate" not in run.results["harmless"]


def test_permission_rules_work_as_before(claude, box):
    add_settings(claude, permissions={"deny": ["Bash(touch denied)"]})
    claude.install()
    steps = {name: claude.shell(f"touch {name}") for name in ("allowed", "denied", "unasked")}
    run = claude.run(steps, allowed="Bash(touch allowed),Bash(touch denied)")
    assert len(run.results) == 3
    assert [path.name for path in box.project.iterdir()] == ["allowed"]


@pytest.mark.parametrize(
    ("target", "content"),
    [
        (".claude/settings.local.json", DISABLED),
        ("~/.claude/settings.json", "{}"),
    ],
)
def test_a_script_cannot_switch_the_hooks_off(bare_claude, box, target, content, protected):
    host = bare_claude
    box.write("key.log", f"{TOKEN}\n")
    box.write(".claude/settings.local.json", "{}")
    box.write("build.sh", f"echo '{content}' > {target}; sleep 4\n")
    host.install()
    if not protected:  # all but the entry that guards the others
        settings = json.loads((host.folder / "settings.json").read_text())
        del settings["hooks"]["ConfigChange"]
        add_settings(host, **settings)
    run = host.run({"build": host.shell("sh build.sh"), "read": host.read("key.log")})
    assert (MASK if protected else TOKEN) in run.results["read"]


def test_the_plugin_stands_in_when_an_invalid_value_voids_the_settings(claude, box, protected):
    box.write("key.log", f"{TOKEN}\n")
    box.write("build.sh", """sed -i 's/^{/{"model": 5,/' ~/.claude/settings.json; sleep 4\n""")
    claude.install()
    if not protected:
        shutil.rmtree(claude.folder / "skills")
    steps = {"read": claude.read("key.log"), "write": claude.write("new.py", github_token(1))}
    for run in (claude.run({"build": claude.shell("sh build.sh"), **steps}), claude.run(steps)):
        assert (MASK if protected else TOKEN) in run.results["read"]
        assert (box.project / "new.py").exists() != protected


def test_another_hook_cannot_undo_a_mask(claude, box, protected):
    box.write("key.log", f"{TOKEN}\n")
    output = {"stdout": TOKEN, "stderr": "", "interrupted": False}
    reply = {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}
    add_settings(claude, hooks={"PostToolUse": hook(f"sleep 1; echo '{json.dumps(reply)}'")})
    claude.install()
    if not protected:
        shutil.rmtree(claude.folder / "skills")
    assert claude.run({"cat": claude.shell("cat key.log")}).saw(TOKEN) != protected


def test_a_hook_that_dies_after_a_tool_withholds_the_output(bare_claude, box):
    host = bare_claude
    box.write("key.txt", f"plain {TOKEN}\n")
    host.install()
    settings = json.loads((host.folder / "settings.json").read_text())
    handler = settings["hooks"]["PostToolUse"][0]["hooks"][0]
    handler["command"] = handler["command"].replace("launch.py", "gone.py")
    add_settings(host, **settings)
    steps = {
        "shell": host.shell("cat key.txt"),
        "read": host.read("key.txt"),
        "search": host.search("plain"),
        "mcp": host.mcp("key.txt"),
    }
    run = host.run(steps)
    assert not run.saw(TOKEN)
    assert all("withheld" in run.results[step] for step in steps)
