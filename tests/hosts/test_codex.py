import json

import pytest

from secretgate.hosts.patch import changes_of
from tests.hosts.events import MASK, TOKEN, Hook

BLOCK_KEYS = {"decision", "reason", "systemMessage"}  # any other key voids the reply


@pytest.fixture
def hook(box):
    return Hook(box, "codex")


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("pre_shell", {"command": f"echo {TOKEN} > a"}),
        ("pre_shell", {"command": "git push --force origin main"}),
        ("pre_shell", {"command": "/bin/bash -i"}),
        ("pre_mcp", {"key": TOKEN}),
        ("pre_apply_patch_update", {"command": patch("*** Add File: a.py", f"+{TOKEN}")}),
        ("pre_apply_patch_update", {"command": patch("*** Update File: a", "-no", f"+{TOKEN}")}),
        ("pre_apply_patch_update", {"command": f"no patch at all: {TOKEN}"}),
    ],
)
def test_a_denial_has_exactly_the_keys_that_codex_knows(hook, name, arguments):
    assert hook(name) == {}
    reply = hook(name, tool_input=arguments)
    specific = reply.pop("hookSpecificOutput")
    assert specific.pop("permissionDecisionReason") and TOKEN not in hook.raw
    assert specific == {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
    assert list(reply) == ["systemMessage"]


@pytest.mark.parametrize("lines", [(f'-key = "{TOKEN}"', "+x"), (f' key = "{TOKEN}"', "+x")])
def test_a_patch_may_remove_or_keep_a_secret(hook, box, lines):
    box.write("app.py", f'key = "{TOKEN}"\r\n')
    command = patch("*** Update File: app.py", "@@", *lines)
    assert hook("pre_apply_patch_update", tool_input={"command": command}) == {}


@pytest.mark.parametrize(
    ("lines", "after"),
    [
        (("@@", "-a", "+A"), "A\nf():\n  a\ng():\n  a\n"),
        (("@@ g():", "-  a", "+  A"), "a\nf():\n  a\ng():\n  A\n"),
        (("@@", "-  a", "+  A", "*** End of File"), "a\nf():\n  a\ng():\n  A\n"),
        (("@@", "+z"), "a\nf():\n  a\ng():\n  a\nz\n"),
        ((" f():  ", "-a", "+b", "@@", "-g():"), "a\nf():  \nb\n  a\n"),
        (
            ("@@", "-a", "+*** Delete File: a"),
            "*** Delete File: a\nf():\n  a\ng():\n  a\n",
        ),
    ],
)
def test_a_patch_is_applied_as_codex_would(box, lines, after):
    box.write("app.py", "a\nf():\n  a\ng():\n  a\n")
    (change,) = changes_of(patch("*** Update File: app.py", *lines), str(box.project))
    assert change.content == after


def test_a_patch_adds_moves_and_deletes(box):
    lines = ["*** Add File: a", "+1", "*** Update File: a", "*** Move to: b", "@@", "+2"]
    changes = changes_of(patch(*lines, "*** Delete File: c").replace("\n", "\r\n"), ".")
    found = [(change.path, change.content, change.source) for change in changes]
    assert found == [("a", "1\n", None), ("b", "1\n2\n", "a"), ("c", None, None)]


@pytest.mark.parametrize(
    "name", ["post_shell", "post_shell_code_mode", "post_mcp", "post_mcp_structured"]
)
def test_masked_output_is_a_block_that_says_the_tool_ran(hook, name):
    reply = hook(name)
    assert reply.keys() == BLOCK_KEYS and reply["decision"] == "block"
    assert "did run" in reply["reason"] and MASK in reply["reason"] and TOKEN not in hook.raw


def test_a_prompt_is_refused_for_its_text_or_an_instruction_file(hook, box):
    assert hook("user_prompt_submit") == hook("session_start") == {}
    assert hook("user_prompt_submit", prompt=TOKEN).keys() == {"decision", "reason"}
    box.write("AGENTS.md", TOKEN)
    assert "AGENTS.md" in hook("session_start")["systemMessage"]
    assert "AGENTS.md" in hook("user_prompt_submit")["reason"]
    box.write("AGENTS.override.md", "Codex reads this one instead")
    assert hook("user_prompt_submit") == {}


def test_input_that_is_cut_short_is_refused(hook):
    assert "withheld" in hook.send(json.dumps(hook.event("post_shell"))[:-9])["reason"]
    assert "deny" in json.dumps(hook.send(json.dumps(hook.event("pre_shell"))[:-9]))
    assert hook.send("[]")["decision"] == "block"
