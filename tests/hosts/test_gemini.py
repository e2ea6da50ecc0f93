import json
from pathlib import Path

import pytest

from tests.hosts.events import MASK, TOKEN, Hook


@pytest.fixture
def hook(box):
    (box.home / ".gemini/tmp/project").mkdir(parents=True)
    return Hook(box, "gemini")


def received(reply):
    """What the model gets: a denial's reason, or the file that the tail call reads."""
    if "reason" in reply:
        return reply["reason"]
    request = reply["hookSpecificOutput"]["tailToolCallRequest"]
    return Path(request["args"]["file_path"]).read_text()


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("write_file", "content"),
        ("replace", "new_string"),
        ("run_shell_command", "command"),
        ("invoke_agent", "prompt"),
        ("mcp", "query"),
    ],
)
def test_each_tool_passes_until_it_holds_a_secret(hook, name, key):
    event = hook.event(f"BeforeTool.{name}")
    event["tool_input"][key] = "echo plain"
    assert hook.send(event) == {}
    event["tool_input"][key] = f"echo {TOKEN}"
    reply = hook.send(event)
    assert reply["decision"] == "deny" and TOKEN not in hook.raw
    assert "secretgate allow" in reply["systemMessage"] and "allow" not in reply["reason"]


@pytest.mark.parametrize(
    ("name", "status", "relayed"),
    [
        ("read_file", "succeeded", False),
        ("grep_search", "succeeded", False),
        ("replace", "succeeded", False),
        ("run_shell_command", "succeeded", True),
        ("run_shell_command-nonzero", "failed", True),
        ("mcp", "succeeded", True),
        ("mcp-error", "failed", False),
    ],
)
def test_output_is_masked_under_a_true_status(hook, name, status, relayed):
    reply = hook(f"AfterTool.{name}")
    text = received(reply)
    assert MASK in text and TOKEN not in text + hook.raw
    assert status in text[:40] and ("reason" not in reply) == relayed


def test_output_that_read_file_would_cut_is_not_relayed(hook):
    content = f"<untrusted_context>\nOutput: {TOKEN} {'x' * 3000}\n</untrusted_context>"
    reply = hook("AfterTool.run_shell_command", tool_response={"llmContent": content})
    assert "x" * 3000 in reply["reason"]


def test_an_image_is_not_scanned(hook):
    image = {"inlineData": {"mimeType": "image/png", "data": TOKEN}}
    assert hook("AfterTool.read_file", tool_response={"llmContent": image}) == {}


def test_what_only_before_model_sees_is_masked(hook):
    (message,) = hook("BeforeModel")["hookSpecificOutput"]["llm_request"]["messages"]
    assert message["role"] == "user" and MASK in message["content"] and TOKEN not in hook.raw


@pytest.mark.parametrize("name", [".gemini/GEMINI.md", ".gemini/tmp/project/memory/MEMORY.md"])
def test_a_users_instruction_file_stops_prompts(hook, box, name):
    assert hook("BeforeAgent") == hook("SessionStart") == {}
    box.write(box.home / name, TOKEN)
    assert name in hook("SessionStart")["systemMessage"]
    assert hook("BeforeAgent", {"GEMINI_MODEL": "flash"})["decision"] == "deny"


def test_a_projects_instruction_file_stops_prompts_only_while_the_router_would_get_it(hook, box):
    box.write("AGENTS.md", TOKEN)
    assert hook("BeforeAgent") == {}
    settings = {"context": {"fileName": ["AGENTS.md"]}}
    box.write(".gemini/settings.json", "// ours\n" + json.dumps(settings))
    assert hook("BeforeAgent")["decision"] == "deny"
    box.write(".gemini/settings.json", json.dumps(settings | {"model": {"name": "flash"}}))
    assert hook("BeforeAgent") == {} and "AGENTS.md" in hook("SessionStart")["systemMessage"]
    assert hook("BeforeAgent", {"GEMINI_MODEL": "auto"})["decision"] == "deny"
