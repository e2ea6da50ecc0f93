"""The named checks, and the templates that build tokens for them."""

import base64
import json
import random

import pytest

from secretgate.rules import checks, entropy
from secretgate.rules.samples import expand


def fill(template, seed=0):
    return expand(template, random.Random(seed))


def jwt(claims, header='"alg":"HS256"', signature="{b64url:43}"):
    return fill(f"{{json:{header}}}.{{json:{claims}}}.{signature}")


@pytest.mark.parametrize(
    ("prefix", "body"),
    [
        ("ghp_", "x" * 36),
        ("ghp_", "0" * 36),
        ("ghp_", "abcdefghijklmnopqrstuvwxyz0123456789"),
        ("ghp_", "aBcDeFgHiJkLmNoPqRsTuVwXyZ0123456789"),
        ("ghp_", "a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8"),
        ("ghp_", "abc123" * 6),
        ("ghp_", "YourPersonalAccessTokenGoesHere123456"),
        ("sk-", "1234567890abcdef" * 2),
        ("sk-", "deadbeef" * 4),
        ("sk-", "fading-circle-spinner-large"),
        ("sk-", "your-openai-api-key-here"),
        ("sk-proj-", "abc123def456ghi789jkl012mno345pqr678"),
        ("sk-ant-api03-", "REPLACE_WITH_THE_REAL_KEY"),
        ("sk-ant-api03-", "test-key-for-unit-tests"),
        ("re_", "compile_pattern_buffer"),
        ("hf_", "hub_download_with_retries"),
        ("hf_", "convertCheckpointToPretrainedModel"),
        ("xoxb-", "1234567890-1234567890123-abcdefghijklmnopqrstuvwx"),
        ("xoxb-", "{digits:6}-{digits:6}-" + "X" * 24),
        ("AIzaSy", "DummyKeyForTesting1234567890abcde"),
        ("AKIA", "1234567890ABCDEF"),
        ("glpat-", "REDACTED_REDACTED_RE"),
        ("", ""),
    ],
)
def test_filler_is_rejected(prefix, body):
    assert not entropy.has_random_stretch(fill(prefix + body))


@pytest.mark.parametrize(
    "template",
    ["npg_{alnum:12}", "AKIA{b32:16}", "glpat-{b64url:20}", "hf_{alpha:34}", "sk-lf-{uuid}"],
)
def test_the_shortest_random_tokens_are_not_filler(template):
    rng = random.Random(0)
    assert sum(not entropy.has_random_stretch(expand(template, rng)) for _ in range(10_000)) <= 1


@pytest.mark.parametrize("filler", ["EXAMPLE", "_your_key_here", "x" * 60, "0123456789" * 9])
def test_added_filler_does_not_hide_a_token(filler):
    for seed in range(100):
        assert entropy.has_random_stretch(fill("ghp_{alnum:36}" + filler, seed))
        assert entropy.has_random_stretch(fill("ghp_" + filler + "{alnum:36}", seed))


def test_entropy_tells_random_text_from_repetition():
    for template in ("{hex:32}", "{alnum:16}", "{b64:4000}"):
        assert all(entropy.is_random(fill(template, seed)) for seed in range(50))
    for value in ("short", "a" * 40, "abab" * 10, "1000000000000001"):
        assert not entropy.is_random(value)


def test_mixed_case_ignores_the_prefix():
    assert checks.mixed_case(fill("pypi-{alnum:60}"))
    assert not checks.mixed_case(fill("AQ.{hex:60}"))


def test_checksum_of_a_known_body():
    assert checks.base62_checksum("MadeUp" * 5) == "0hFqqF"


def test_checksum_covers_the_body():
    token = fill("ghp_{checked:30}")
    assert checks.crc32_base62(token)
    assert not checks.crc32_base62(token[:4] + token[4:-6].swapcase() + token[-6:])


def test_private_jwt():
    assert checks.private_jwt(jwt('"sub":"mira"'))
    assert checks.private_jwt(jwt('"iss":"supabase","role":"service_role"'))
    assert checks.private_jwt(jwt('"iss":"shop","role":"anon"'))


@pytest.mark.parametrize(
    "claims",
    [
        '"iss":"supabase","ref":"shop","role":"anon"',
        '\n  "role": "anon",\n  "iss": "supabase"\n',
        '"iss":"supabase-demo","role":"service_role"',
        '"sub":"1234567890","name":"John Doe","admin":true',
    ],
)
def test_public_and_stock_jwts_are_rejected(claims):
    assert not checks.private_jwt(jwt(claims))


def test_a_jwt_needs_a_signature_and_json():
    assert not checks.private_jwt(jwt('"sub":"mira"', signature="x" * 43))
    assert not checks.private_jwt(fill('{json:"user":7}.{digits:6}.{b64url:27}'))


def test_base64_number():
    assert checks.base64_number(fill("{encoded:{digits:19}}.{b64url:6}"))
    assert not checks.base64_number(fill("{encoded:not a number}.{b64url:6}"))


def test_zero_padded_binary_is_rejected():
    assert checks.not_zero_padded(fill("EAAG{alnum:180}"))
    assert not checks.not_zero_padded(base64.b64encode(bytes([16, 0, 0, 0, 0, 0, 1]) * 20).decode())


def test_documented_values_are_rejected():
    assert checks.not_aws_example(fill("AKIA{b32:16}"))
    assert not checks.not_aws_example(fill("AKIA{b32:9}EXAMPLE"))
    assert checks.not_emulator_key(fill("{b64:86}=="))
    assert not checks.not_emulator_key(fill("Eby8vdM02xNO{b64:74}=="))


@pytest.mark.parametrize("name", [*checks.CHECKS, *checks.CHECKSUMS])
def test_any_text_gets_an_answer(name):
    """Users' rules can hand a check anything."""
    check, rng = (checks.CHECKS | checks.CHECKSUMS)[name], random.Random(0)
    for size in range(300):
        value = "".join(rng.choices("aZ09eyJ.-_=+/ \n\0é\u0130²\ud800", k=size % 60))
        assert check(value) in (True, False)


def test_templates():
    assert len(fill("a{hex:5}{uuid}{checked:30}")) == 1 + 5 + 36 + 36
    assert fill("{unknown:3} {hex}") == "{unknown:3} {hex}"
    assert json.loads(base64.urlsafe_b64decode(fill('{json:"n":1}') + "==")) == {"n": 1}
