"""Copilot CLI's events, in its own spelling and in the one for Claude Code's hooks."""

import json
import subprocess
import sys

import pytest

from secretgate.install.selection import SETUPS
from secretgate.system.locations import Locations
from tests.hosts.events import MASK, TOKEN

ALIASES = {"bash": "Bash", "view": "Read", "create": "Write", "edit": "Edit", "apply_patch": "Edit"}


@pytest.fixture(params=["copilot", "claude"])
def send(request, box):
    def send(event, tool=None, arguments=None, text=None, **fields):
        if request.param == "copilot":
            payload = {"sessionId": "s", "timestamp": 1, "toolName": tool, "toolArgs": arguments}
            payload |= {"toolResult": {"textResultForLlm": text}} if text else {}
            words = ["copilot", event]
        else:
            payload = {"hook_event_name": event, "session_id": "s", "timestamp": "2027-01-02T11Z"}
            payload |= {"tool_name": ALIASES.get(tool, tool), "tool_input": arguments}
            payload |= {"tool_result": {"text_result_for_llm": text}} if text else {}
            words = ["claude"]
        stdin = json.dumps(payload | {"cwd": str(box.project)} | fields)
        done = box.run("hook", *words, stdin=stdin)
        assert done.returncode == 0 and TOKEN not in done.stdout
        # The host cuts out the progress lines, and parses the rest.
        lines = done.stdout.splitlines()
        shown = [json.loads(line)["message"] for line in lines if line.startswith('{"type": "pro')]
        reply = json.loads("".join(line for line in lines if not line.startswith('{"type": "pro')))
        assert json.loads(done.stdout).keys() == reply.keys()
        return reply, "\n".join(shown)

    return send


def calls(text):
    patch = f"*** Begin Patch\n*** Add File: new.py\n+key = '{text}'\n*** End Patch\n"
    return [
        ("create", {"path": "new.py", "file_text": f"key = '{text}'\n"}),
        ("edit", {"path": "app.py", "old_str": "None", "new_str": f"'{text}'"}),
        ("str_replace_editor", {"command": "insert", "path": "app.py", "new_str": text}),
        ("apply_patch", patch),
        ("bash", {"command": f"echo {text} > new.py"}),
        ("demo-fetch", {"key": text}),
    ]


@pytest.mark.parametrize("index", range(len(calls(""))))
def test_clean_calls_pass_and_only_the_user_is_told_how_to_allow_the_others(send, box, index):
    box.write("app.py", "key = None\n")
    assert send("PreToolUse", *calls("x")[index]) == ({}, "")
    reply, shown = send("PreToolUse", *calls(TOKEN)[index])
    assert reply["permissionDecision"] == "deny"
    assert "secretgate allow" in shown and "secretgate allow" not in json.dumps(reply)


def test_output_is_masked_and_logged_under_its_name(send, box):
    status = "\n<shellId: 0 completed with exit code 0>"
    reply, shown = send("PostToolUse", "bash", {"command": "make"}, f"key {TOKEN}{status}")
    text = reply["modifiedResult"]["textResultForLlm"]
    assert text.startswith(f"key {MASK}") and f"]{status}" in text and "masked" in shown
    assert "copilot" in box.run("log").stdout


def test_the_guard_asks_and_the_hooks_protect_themselves(send, box):
    reply, _ = send("PreToolUse", "bash", {"command": "git push --force origin main"})
    assert reply["permissionDecision"] == "ask"
    for path, text in [
        (".github/hooks/secretgate.json", "{}"),
        (f"{box.home}/.copilot/hooks/secretgate.json", "{}"),
        (".github/copilot/settings.json", '{"disableAllHooks": true}'),
        (f"{box.home}/.copilot/settings.json", '{"disabledHooks": ["3fa1"]}'),
    ]:
        reply, _ = send("PreToolUse", "create", {"path": path, "file_text": text})
        assert "own-files" in reply["permissionDecisionReason"], path
    other = {"path": ".github/hooks/format.json", "file_text": "{}"}
    assert send("PreToolUse", "create", other) == ({}, "")


def test_a_view_that_would_bring_in_a_secret_is_denied(send, box):
    box.git("init", "-q")
    box.write("api/AGENTS.md", f"Use {TOKEN}\n")
    assert send("PreToolUse", "view", {"path": "web/app.py"}) == ({}, "")
    reply, _ = send("PreToolUse", "view", {"path": "api/src/app.py"})
    assert "api/AGENTS.md" in reply["permissionDecisionReason"]


def test_an_error_that_cannot_be_masked_is_not_said_to_be(send, box):
    reply, shown = send("PostToolUseFailure", "demo-fetch", {}, error=f"bad key {TOKEN}")
    assert "is sent to the model" in shown and "modifiedResult" not in reply


def test_a_prompt_is_stopped_while_the_users_own_command_would_go_with_it(send, box):
    def log(*events):
        lines = (json.dumps(event, separators=(",", ":")) + "\n" for event in events)
        box.write(box.home / ".copilot/session-state/s/events.jsonl", "".join(lines))

    request = {"type": "assistant.turn_start", "data": {}}
    result = {"isUserRequested": True, "result": {"content": f"key {TOKEN}\n" + "ok\n" * 50_000}}
    output = {"type": "tool.execution_complete", "data": result}
    for events in [output], [request, request, output, {"type": "user.message"}]:
        log(*events)
        assert "/clear" in send("UserPromptSubmit", prompt="go")[0]["reason"]
    log(output, request)  # it has been sent, as during a pause
    assert send("UserPromptSubmit", prompt="go") == ({}, "")


def test_each_prompt_reminds_of_a_pause(send, box):
    assert box.run("pause", "10m").returncode == 0
    reply, shown = send("UserPromptSubmit", prompt="go")
    assert "decision" not in reply and "paused" in shown


def test_an_event_that_names_its_transcript_is_not_taken_for_vs_codes(send):
    assert send("PreCompact", transcript_path="/state/1/events.jsonl") == ({}, "")


def test_malformed_calls_are_denied(send):
    assert send("PreToolUse", "create", {"path": "a"})[0]["permissionDecision"] == "deny"
    assert send("PostToolUse", "bash", {"command": "ls"})[0]["decision"] == "block"


@pytest.mark.parametrize(
    "script", ["exit 1", "kill -9 $$", "echo banner; echo {}", "echo '{\"a\":'", "true", None]
)
def test_the_entries_refuse_whatever_becomes_of_the_hook(box, monkeypatch, script):
    python = box.home / "python"
    if script:
        box.write(python, f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    setup = SETUPS["copilot"](Locations())
    for output, refusal in (None, "deny"), ("text", "block"):
        argv = setup.shell_sample("user", "ls", output).argv
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, env=box.env)
        assert refusal in json.loads(done.stdout).values()


def test_doctor_finds_what_turns_the_hooks_off(box):
    assert box.run("install", "copilot").returncode == box.run("doctor", "copilot").returncode == 0
    box.write(".claude/settings.json", '{"disableAllHooks": true}')
    done = box.run("doctor", "copilot")
    assert done.returncode == 1 and "disableAllHooks" in done.stdout
