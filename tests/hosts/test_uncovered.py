"""Cursor and VS Code on the entries of other hosts. The payloads follow their documentation."""

import json

import pytest

from tests.hosts.events import TOKEN

CURSOR = {"conversation_id": "c", "cursor_version": "2.4.0"}
VS_CODE = {"timestamp": "2027-01-02T11:00:00Z", "session_id": "s", "transcript_path": "/t.jsonl"}
SENDERS = {
    "Cursor": (["claude"], CURSOR, ("preToolUse", "postToolUse", "beforeSubmitPrompt")),
    "VS Code": (["claude"], VS_CODE, ("PreToolUse", "PostToolUse", "UserPromptSubmit")),
    "VS Code, on Copilot's entry": (
        ["copilot", "PreToolUse"],
        VS_CODE,
        ("PreToolUse", "PostToolUse", "UserPromptSubmit"),
    ),
}
BEFORE, AFTER, PROMPT = range(3)


@pytest.fixture(params=SENDERS)
def send(request, box):
    words, common, events = SENDERS[request.param]

    def send(event, **fields):
        payload = common | {"hook_event_name": events[event], "cwd": str(box.project)} | fields
        done = box.run("hook", *words, stdin=json.dumps(payload))
        assert done.returncode == 0 and TOKEN not in done.stdout
        return done.stdout.strip()

    return send


def calls(text):
    return [
        {"tool_name": "Shell", "tool_input": {"command": f"echo {text} > a.py"}},
        {"tool_name": "run_in_terminal", "tool_input": {"command": f"echo {text} > a.py"}},
        {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": text}},
        {"tool_name": "create_file", "tool_input": {"filePath": "a.py", "content": text}},
        {"tool_name": "Edit", "tool_input": {"edits": [{"text": text}]}},
    ]


def test_the_user_is_told_once_and_clean_work_goes_on(send):
    first = send(PROMPT, prompt="go")
    assert "does not cover" in first and not {"continue", "decision"} & json.loads(first).keys()
    assert {send(BEFORE, **call) for call in calls("x")} == {send(PROMPT, prompt="go")} == {"{}"}


def test_secrets_and_malformed_calls_are_denied(send):
    for call in [*calls(TOKEN), {"tool_name": 7, "tool_input": {}}, {"tool_name": "Write"}]:
        assert '"deny"' in send(BEFORE, **call)
    assert "did not send this prompt" in send(PROMPT, prompt=f"use {TOKEN}")


def test_no_mask_is_claimed(send, box):
    send(PROMPT, prompt="go")
    assert send(AFTER, **calls("x")[0], tool_response=TOKEN, tool_output=TOKEN) == "{}"
    assert "github-token" not in box.run("log").stdout


def test_variables_and_a_timestamp_do_not_make_claude_code_another_host(box):
    payload = VS_CODE | {"hook_event_name": "PostToolUse", "permission_mode": "default"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": "make"}}
    stdin = json.dumps(payload | {"tool_response": {"stdout": TOKEN}})
    env = {"COPILOT_CLI": "1", "CURSOR_VERSION": "2", "TERM_PROGRAM": "vscode"}
    assert "updatedToolOutput" in box.run("hook", "claude", stdin=stdin, env=env).stdout
