"""What the user reads when a prompt is refused, or a call is hidden by the host."""

import pytest

from tests.hosts.events import MASK, TOKEN, Hook

TYPED = f"one\ntwo\nthree\nuse {TOKEN} please\nfive"
PASTED = f'\n\n<pasted_content id="204d">\n{TYPED}\n</pasted_content id="204d">\n'
EVENTS = {"claude": "user_prompt_submit", "codex": "user_prompt_submit", "gemini": "BeforeAgent"}


@pytest.mark.parametrize("host", EVENTS)
def test_a_refused_prompt_names_its_line_once_and_offers_a_copy_that_passes(box, host):
    hook = Hook(box, host)
    reply = hook(EVENTS[host], prompt=PASTED if host == "claude" else TYPED)
    assert "(line 4)" in reply["reason"] and "systemMessage" not in reply and TOKEN not in hook.raw
    copy = reply["reason"].partition("masked copy:\n\n")[2]
    assert copy.startswith(f"one\ntwo\nthree\nuse {MASK}") and copy.endswith("] please\nfive")
    assert hook(EVENTS[host], prompt=copy) == {}


def test_the_copy_of_a_long_prompt_is_a_private_file(box):
    reason = Hook(box, "codex")("user_prompt_submit", prompt="log\n" * 50 + TYPED)["reason"]
    copy = box.home / reason.partition("masked copy in ")[2]
    assert MASK in copy.read_text() and TOKEN not in copy.read_text()
    assert copy.stat().st_mode & 0o777 == 0o600


def test_a_copy_cannot_steer_the_terminal(box):
    assert (
        "\x1b" not in Hook(box, "codex")("user_prompt_submit", prompt=f"\x1b[2J{TYPED}")["reason"]
    )


def test_gemini_names_the_line_of_a_file_that_it_has_inlined(box):
    files = f"Content from @notes.txt:\na\nt {TOKEN}\n\n--- End of content ---"
    prompt = f"explain @notes.txt\n--- Content from referenced files ---\n{files}"
    reason = Hook(box, "gemini")("BeforeAgent", prompt=prompt)["reason"]
    assert "line 2 of notes.txt" in reason and "masked copy" not in reason


def test_gemini_shows_the_calls_that_it_would_hide(box):
    hook = Hook(box, "gemini")
    output = f"<untrusted_context>\nOutput: t {TOKEN}\nExit Code: 3\n</untrusted_context>"
    ran = hook(
        "AfterTool.run_shell_command",
        tool_input={"command": "./check"},
        tool_response={"llmContent": output},
    )
    assert ran["systemMessage"].startswith(f"$ ./check\nt {MASK}")
    assert "]\nExit Code: 3\nsecretgate masked" in ran["systemMessage"]
    for command, shown in {
        "git reset --hard origin/main": "$ git reset --hard origin/main\n",
        f"curl -H 'X: {TOKEN[:20]}''{TOKEN[20:]}' localhost": "$ curl ...\n",
    }.items():
        refused = hook("BeforeTool.run_shell_command", tool_input={"command": command})
        assert refused["systemMessage"].startswith(shown + "secretgate blocked")
