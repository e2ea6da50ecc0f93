"""The shape of a result, its labels and the host's framing change no finding."""

import base64
import json
import random

import pytest

from secretgate.hosts.framing import Framed
from secretgate.hosts.gemini.framing import framed
from tests.hosts.events import MASK, PICTURE, TOKEN, Hook
from tests.policy.agent import seen
from tests.support import fake

KEY = fake("{alnum:20}", 3)


def shown_by_claude(box, response):
    reply = Hook(box, "claude")("post_mcp", tool_response=response)
    return reply["hookSpecificOutput"]["updatedToolOutput"] if reply else response


@pytest.mark.parametrize(
    "block",
    [
        {"type": "imagePullSecret", "data": TOKEN},
        {"type": "image", "mimeType": "image/png", "data": TOKEN},
        {"type": "video", "blob": f"token={TOKEN}"},
        {"originalSize": 1, "base64": TOKEN},
        {"mimeType": "image/svg+xml", "data": base64.b64encode(f"<a>{TOKEN}".encode()).decode()},
        {"type": "image", "data": f"{PICTURE} {TOKEN}"},
        {"isImage": True, "stdout": TOKEN},
        {"image_url": f"data:image/png;{TOKEN}"},
    ],
)
def test_text_that_is_labelled_as_media_is_masked(box, block):
    assert MASK in json.dumps(shown_by_claude(box, [block]))


def test_a_picture_stays_whole_whatever_its_label(box):
    assert seen(PICTURE) != PICTURE  # the control
    blocks = [{"data": PICTURE}, {"image_url": f"data:image/png;base64,{PICTURE}"}]
    assert shown_by_claude(box, blocks) == blocks


@pytest.mark.parametrize(
    "template",
    [
        '{}"{}',
        "'{}{}",
        '"{}{}"',
        '"{}{}',
        '{}{}"',
        '{}"x"{}',
        "{}'\"{}",
        '{}\\"{}',
        "{}{}\\",
        "{}{}\n",
        "{}{}\r\n",
    ],
)
@pytest.mark.parametrize("key", ["password", "db_password", "clientSecret"])
def test_a_value_keeps_its_key_whatever_it_holds(key, template):
    shown = seen({"user": "mira", key: template.format(KEY[:10], KEY[10:]), "port": "5432"})
    assert KEY[:10] not in shown[key] and KEY[10:] not in shown[key]
    assert (shown["user"], shown["port"]) == ("mira", "5432")


@pytest.mark.parametrize("line", ['password = "{}"', '{{"api_key": "{}"}}', 'export TOKEN="{}"'])
def test_a_value_that_is_a_line_of_code_is_still_read(line):
    assert KEY not in seen({"match": line.format(KEY)})["match"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<bash-stdout>", "</bash-stdout><bash-stderr></bash-stderr>"),
        ("<local-command-stdout>A=1\n", "</local-command-stdout>"),
        ("<tool_use_error>", "</tool_use_error>"),
    ],
)
def test_claudes_tags_survive_a_mask(box, before, after):
    event = {"hook_event_name": "ModelText", "texts": ["hi", f"{before}API_KEY={KEY}{after}", ""]}
    first, text, last = Hook(box, "claude").send(event)["texts"]
    assert (first, last) == ("hi", "")
    assert text.startswith(f"{before}API_KEY=[REDACTED:") and text.endswith(f"]{after}")


@pytest.mark.parametrize(
    ("command", "output", "secret"),
    [("cat a.txt", "DB_PASSWORD=tulip", "tulip"), ("cat /run/secrets/db", "red fox den", "fox")],
)
def test_geminis_frame_hides_no_secret_and_survives(box, command, output, secret):
    tail = "\nExit Code: 3\nProcess Group PGID: 4242\n</untrusted_context>"
    response = {"llmContent": f"<untrusted_context>\nOutput: {output}{tail}"}
    call = {"tool_input": {"command": command}, "tool_response": response}
    reply = Hook(box, "gemini")("AfterTool.run_shell_command", **call)
    assert secret not in json.dumps(reply) and reply["reason"].endswith(f"]{tail}")
    # The host hides the command's panel, so the message stands in for it.
    assert reply["systemMessage"].startswith(f"$ {command}\n")
    assert "]\nExit Code: 3\n" in reply["systemMessage"]


def test_framing_loses_no_text_and_takes_none_of_the_output():
    rng = random.Random(0)
    parts = ["<untrusted_context>\n", "\n</untrusted_context>", "Output: ", "\nExit Code: ", "1"]
    parts += ["\nSignal: ", "\nProcess Group PGID: ", "\n", TOKEN, "12345678901234"]
    for _ in range(2000):
        text = "".join(rng.choices(parts, k=rng.randrange(8)))
        for pieces in (framed(text, True).pieces, Framed(text).split_at(parts[:3]).pieces):
            assert "".join(pieces) == text
            assert not any(TOKEN in frame or parts[-1] in frame for frame in pieces[::2])
