import base64
import itertools
import json
import random

import pytest

from tests.support import fake, github_token

TOKEN = github_token()
ENCODERS = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "base64url": lambda text: base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
    "hex": lambda text: text.encode().hex(),
    "percent": lambda text: "".join(f"%{byte:02X}" for byte in text.encode()),
    "json": lambda text: "".join(f"\\u{ord(char):04x}" for char in text),
}
MASK = "[REDACTED:github-token:0123abcd]"


@pytest.mark.parametrize("path", [None, "app.py"])
@pytest.mark.parametrize(
    "layers", [*itertools.product(ENCODERS), *itertools.product(ENCODERS, repeat=2)], ids="-".join
)
def test_a_token_is_masked_in_place_two_layers_deep(redact, layers, path):
    text = TOKEN
    for layer in layers:
        text = ENCODERS[layer](text)
    assert redact(f"one\nblob = '{text}'\ntwo", path) == f"one\nblob = '{MASK}'\ntwo"


@pytest.mark.parametrize("lead", range(6))
def test_base64_of_binary_data_with_a_token_at_any_offset(redact, lead):
    blob = base64.b64encode(b"\xff" * lead + TOKEN.encode() + b"\0\xfe").decode()
    assert redact(f"({blob})") == f"({MASK})"


def test_wrapped_base64_keeps_its_lines(redact):
    wrapped = base64.encodebytes(f"{'x = 1, ' * 6}{TOKEN}\n".encode()).decode()
    assert redact(f"{wrapped}$ done\n") == f"{MASK}\n{MASK}\n$ done\n"


def test_of_a_long_run_only_the_secret_is_masked(redact):
    blob = base64.b64encode(f"{'a line ' * 900}{TOKEN} {'more ' * 900}".encode()).decode()
    before, _, after = redact(blob).partition(MASK)
    assert blob.startswith(before)
    assert blob.endswith(after)
    assert len(blob) - len(before) - len(after) == 56


def test_a_password_in_encoded_settings(engine):
    blob = ENCODERS["base64"](json.dumps({"user": "mira", "password": fake("{alnum:14}")}))
    assert [(f.rule, f.value(blob)) for f in engine.scan(blob)] == [("password", blob)]


def test_colour_inside_a_token_goes_with_it(redact):
    assert redact(f"\x1b[31m{TOKEN[:9]}\x1b[0m{TOKEN[9:]}\x1b[K\n") == f"\x1b[31m{MASK}\x1b[K\n"


def test_utf16_that_was_read_as_bytes(values):
    text = f"GH={TOKEN}\n".encode("utf-16-le").decode()
    assert [value.replace("\0", "") for value in values(text)] == [TOKEN]


def test_encoded_text_and_data_without_secrets_pass(engine):
    prose = "The password must be long. " * 40
    noise = base64.b64encode(random.Random(0).randbytes(30_000)).decode()
    assert engine.scan("\n".join([noise, *(encode(prose) for encode in ENCODERS.values())])) == []
