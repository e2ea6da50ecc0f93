import json
import re

import pytest

from tests.hosts.events import MASK, PICTURE, TOKEN, Hook

WITH_PLUGIN = {"SECRETGATE_PLUGIN": "1", "SECRETGATE_PLUGIN_ATTACHMENTS": "1"}


@pytest.fixture
def hook(box):
    return Hook(box, "claude")


def decision(reply):
    return reply["hookSpecificOutput"]["permissionDecision"]


def output(reply):
    assert reply["hookSpecificOutput"]["hookEventName"] == "PostToolUse"
    return reply["hookSpecificOutput"]["updatedToolOutput"]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("pre_write", "content"),
        ("pre_edit", "new_string"),
        ("pre_notebook_edit", "new_source"),
        ("pre_bash", "command"),
        ("pre_monitor", "command"),
        ("pre_agent", "prompt"),
        ("pre_mcp", "key"),
    ],
)
def test_each_tool_passes_until_it_holds_a_secret(hook, box, name, key):
    box.write("app.py", "x = 1\n")
    event = hook.event(name)
    assert hook.send(event) == {}
    event["tool_input"][key] = f"echo {TOKEN}"
    reply = hook.send(event)
    assert decision(reply) == "deny" and TOKEN not in hook.raw
    assert "secretgate allow" in reply["systemMessage"]
    assert "secretgate allow" not in json.dumps(reply["hookSpecificOutput"])


def test_the_guard_asks(hook):
    push = {"command": "git push --force origin main"}
    assert decision(hook("pre_bash", tool_input=push)) == "ask"


def test_the_project_stays_the_same_when_the_agent_leaves_it(hook, box):
    box.write(".secretgate.toml", 'deny_words = ["yoichiro"]')
    env = {"CLAUDE_PROJECT_DIR": str(box.project)}
    reply = hook("pre_bash", env, cwd=str(box.home), tool_input={"command": "echo yoichiro > a"})
    assert decision(reply) == "deny"


@pytest.mark.parametrize(
    "name", ["post_bash", "post_read", "post_read_notebook", "post_grep", "post_mcp"]
)
def test_masked_output_has_the_tools_own_shape(hook, name):
    event = hook.event(name)
    reply = hook.send(event)
    restored = re.sub(re.escape(MASK) + r"\w{8}\]", TOKEN, json.dumps(output(reply)))
    assert TOKEN not in hook.raw and json.loads(restored) == event["tool_response"]
    assert "secretgate move" in reply["hookSpecificOutput"]["additionalContext"]


def test_text_that_the_model_does_not_get_raises_no_note(hook):
    event = hook.event("post_edit")
    event["tool_response"]["originalFile"] = TOKEN
    assert hook.send(event) == hook("post_notebook_edit") == hook("post_agent") == {}


def test_an_image_is_neither_scanned_nor_changed(hook):
    image = {
        "type": "image",
        "source": {"media_type": "image/png", "data": PICTURE},
    }
    assert hook("post_mcp", tool_response=[image]) == {}
    blocks = output(hook("post_mcp", tool_response=[image, {"type": "text", "text": TOKEN}]))
    assert blocks[0] == image and blocks[1]["text"].startswith(MASK)
    assert output(hook("post_mcp", tool_response={"data": TOKEN}))["data"].startswith(MASK)


@pytest.mark.parametrize("name", ["post_bash", "post_read", "post_grep", "post_mcp", "post_agent"])
def test_a_failure_withholds_the_output(hook, box, name):
    box.write(".secretgate.toml", "deny_words = [")
    event = hook.event(name)
    if name == "post_agent":
        event["tool_response"]["content"][0]["text"] = TOKEN
    reply = hook.send(event)
    assert "withheld" in json.dumps(output(reply)) and TOKEN not in hook.raw
    assert ".secretgate.toml" in reply["hookSpecificOutput"]["additionalContext"]
    if name == "post_agent":
        assert output(reply).keys() == event["tool_response"].keys()
        assert output(reply)["status"] == "completed"


def test_input_that_is_cut_short_is_refused_in_its_events_own_way(hook):
    assert decision(hook.send(json.dumps(hook.event("pre_bash"))[:-9])) == "deny"
    assert "withheld" in output(hook.send(json.dumps(hook.event("post_bash"))[:-9]))["stdout"]
    assert hook.send("")["decision"] == "block" and hook.status == 2


@pytest.mark.parametrize(
    "mention",
    ["@notes.txt", "(see @notes.txt).", "@notes.txt#L1-2", '@"my notes.txt"', "@~/notes.txt,"],
)
def test_a_mentioned_file_is_opened(hook, box, mention):
    assert hook("user_prompt_submit", prompt=f"Explain {mention} to me") == {}
    for path in ("notes.txt", "my notes.txt", box.home / "notes.txt"):
        box.write(path, f"{TOKEN}\n".encode("utf-16"))
    reply = hook("user_prompt_submit", prompt=f"Explain {mention} to me")
    assert reply["decision"] == "block" and reply["hookSpecificOutput"]["suppressOriginalPrompt"]
    assert hook("user_prompt_submit", prompt="Write to me@notes.txt, @. or @\0") == {}


@pytest.mark.parametrize(
    "name", ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/rules/a/b.md", "../CLAUDE.md"]
)
def test_an_instruction_file_warns_and_stops_prompts_unless_it_is_masked(hook, box, name):
    assert hook("session_start") == {}
    box.write(name, f"Use {TOKEN}\n")
    assert name.rpartition("/")[2] in hook("session_start")["systemMessage"]
    assert hook("user_prompt_submit")["decision"] == "block"
    assert hook("user_prompt_submit", WITH_PLUGIN) == {}


def test_imports_are_followed_but_not_from_code(hook, box):
    box.write("docs/keys.md", f"{TOKEN} @../CLAUDE.md")
    box.write("CLAUDE.md", "Never write `@docs/keys.md` here")
    assert hook("session_start") == {}
    box.write("CLAUDE.md", "See @docs/keys.md.")
    assert "docs/keys.md" in hook("session_start")["systemMessage"]


def test_a_read_that_would_bring_a_subfolders_instructions_is_refused(hook, box):
    box.write("sub/CLAUDE.md", TOKEN)
    read = {"file_path": str(box.write("sub/deep/a.py", ""))}
    assert decision(hook("pre_read", tool_input=read)) == "deny"
    assert hook("pre_read", WITH_PLUGIN, tool_input=read) == {}


def test_a_raw_error_holds_its_own_conversation_only(hook):
    assert hook("failure_mcp_error", WITH_PLUGIN) == hook("post_tool_batch") == {}
    assert hook("failure_mcp_error") == {}
    assert hook("post_tool_batch")["decision"] == hook("user_prompt_submit")["decision"] == "block"
    assert hook("user_prompt_submit", session_id="another") == {}


def test_settings_may_change_while_the_hooks_stay_on(hook, box):
    box.run("install", "claude")
    box.write(".claude/settings.local.json", '{"model": "opus"}')
    assert hook("config_change") == {}
    box.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    assert hook("config_change")["decision"] == "block"
