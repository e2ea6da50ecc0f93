"""Seeded properties, on texts spliced from the cases and from awkward syntax."""

import base64
import json
import random
from itertools import pairwise
from urllib.parse import quote

import pytest

from secretgate.engine import bulk as bulk_module
from secretgate.engine import detector
from secretgate.engine.detector import Detector
from secretgate.engine.encoded_runs import long_runs
from secretgate.rules.compiler import builtin_rules
from secretgate.rules.config import Config
from secretgate.system.locations import Locations
from tests.engine.support import CASE_FILES, in_bulk, load
from tests.support import fake

SEEDS = range(3)
ROUNDS = 700
PATHS = [None, None, ".env", "app.py", "config.yml", "data.json", "README.md", ".pgpass"]
NOISE = [*"\"'`\\\n\r\0 \t=:,;{}[]<>%&é│İ😀\udc80", "\\n", '\\"', "\x1b[0m", "%3D", "\r\n", "key"]
ENCODINGS = [
    lambda text: base64.b64encode(text.encode()).decode(),
    lambda text: base64.encodebytes(text.encode()).decode(),
    lambda text: text.encode().hex(),
    lambda text: quote(text),
    json.dumps,
]


def texts(seed, rounds=ROUNDS):
    rng = random.Random(seed)
    pool = [case.text for file in CASE_FILES for case in load(file, seed)]
    for _ in range(rounds):
        pieces = []
        for text in rng.sample(pool, rng.randint(1, 3)):
            if rng.random() < 0.15:
                text = rng.choice(ENCODINGS)(text)
            for _ in range(rng.choice([0, 0, 1, 3])):
                at = rng.randrange(len(text) + 1)
                text = text[:at] + rng.choice(NOISE) + text[at + rng.choice([0, 0, 1, 9]) :]
            pieces.append(text.rstrip("\n") if rng.random() < 0.2 else text)
        yield "".join(pieces), rng.choice(PATHS)


@pytest.mark.parametrize("seed", SEEDS)
def test_parts_are_ordered_and_stay_on_their_lines(engine, redact, seed):
    for text, path in texts(seed):
        parts = [part for finding in engine.scan(text, path) for part in finding.parts]
        assert all(0 <= start < end <= len(text) for start, end in parts), text
        assert all(first[1] <= second[0] for first, second in pairwise(parts)), text
        masked = redact(text, path)
        assert [masked.count(c) for c in "\r\n"] == [text.count(c) for c in "\r\n"], text


def test_a_mask_across_a_word_diff_keeps_a_carriage_return(redact):
    masked = redact(fake("token = [-Qz7k{alnum:28}-]{+a\rb+}{alnum:8}\n"))
    assert "Qz7k" not in masked and masked.count("\r") == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_text_outside_masks_is_untouched(redact, seed):
    engine = Detector(Config.default(), masking=True)
    for text, path in texts(seed):
        restored = redact(text, path)
        for finding in engine.scan(text, path):
            for start, end in finding.parts:
                mask = f"[REDACTED:{finding.rule}:0123abcd]"
                restored = restored.replace(mask, text[start:end], 1)
        assert restored == text


@pytest.mark.parametrize("seed", SEEDS)
def test_masking_twice_equals_masking_once(redact, seed):
    for text, path in texts(seed):
        once = redact(text, path)
        assert redact(once, path) == once, text


@pytest.mark.parametrize("seed", SEEDS)
def test_what_masks_uncover_is_found_in_a_long_text_too(redact, seed):
    padding = "and so on\n" * 500
    for text, path in texts(seed, 300):
        once = redact(f"{padding}{text}\n{padding}", path)
        assert redact(once, path) == once, text


@pytest.mark.parametrize(
    "template",
    [
        'password={alnum:20} msg="connecting"',
        "password: {alnum:20} name = 'secretstorage'",
    ],
)
def test_the_rule_that_a_mask_names_is_no_keyword(redact, template):
    once = redact(fake(template))
    assert once.count("[REDACTED:") == 1
    assert redact(once) == once


@pytest.mark.parametrize("seed", SEEDS)
def test_a_vendors_token_in_any_place_is_found_as_when_every_name_is_weighed(engine, redact, seed):
    rng = random.Random(seed)
    for text, path in texts(seed):
        if values := [part for finding in engine.scan(text, path) for part in finding.parts]:
            start, end = rng.choice(values)
            text = text[:start] + fake("ghp_{alnum:36}", seed) + text[end:]
            quick, explained = engine.scan(text, path), engine.scan(text, path, notes=[])
            assert [(f.rule, f.parts) for f in quick] == [(f.rule, f.parts) for f in explained], (
                text
            )
            assert redact(once := redact(text, path), path) == once, text


@pytest.mark.parametrize("seed", SEEDS)
def test_valid_json_stays_valid(redact, seed):
    rng = random.Random(seed)
    for text, _ in texts(seed):
        lines = text.split("\n")
        document = rng.choice(
            [text, lines, dict(pairwise(lines)), {"password": text, "token": 10**15}]
        )
        encoded = json.dumps(
            document, indent=rng.choice([None, 1]), ensure_ascii=rng.random() < 0.5
        )
        masked = redact(encoded, rng.choice([None, "data.json"]))
        assert type(json.loads(masked)) is type(document), encoded


def test_a_mask_leaves_the_escape_of_a_quote(redact):
    line = fake('- value: Xq7k{alnum:12}\\"  name: DB_PASSWORD')
    [masked] = json.loads(redact(json.dumps([line])))
    assert "Xq7k" not in masked and masked.endswith('"  name: DB_PASSWORD')


def unfiltered(engine, text, path):
    """The findings when every word is simply searched for."""
    keywords = {}
    for number, rule in enumerate(engine.config.rules()):
        present = [word for word in rule.words if word in text]
        places = [(at, word) for word in present for at in range(len(text))]
        spans = [(at, at + len(word)) for at, word in places if text.startswith(word, at)]
        keywords |= {number: sorted(spans)} if spans else {}
    return engine._confirm(engine._search(text, path), keywords, long_runs(text), True, [])


def test_each_prefilter_gives_the_findings_of_none(engine):
    bulk, by_size = in_bulk(engine), Detector(engine.config)
    by_size.bulk_from = 0
    examples = [fake(t) for rule in builtin_rules(Locations()) for t in rule["positives"]]
    cases = [(case.text, case.path) for file in CASE_FILES for case in load(file, 0)]
    in_code = [(f"é x = '{example}'\n", "a.py") for example in examples]
    for text, path in [*texts(0), *cases, *in_code]:
        expected = unfiltered(engine, text, path)
        assert engine.scan(text, path) == expected, text
        assert bulk.scan(text.encode("utf-8", "surrogateescape"), path)[1] == expected, text
        assert by_size.scan(text, path) == expected, text


@pytest.mark.parametrize("size", [30, 430, 5000])
def test_in_bulk_a_name_is_found_before_a_value_of_any_length(engine, size):
    text = "and so on\n" * 100 + fake(f"token = Qz7k{{alnum:{size}}}\n")
    assert in_bulk(engine).scan(text.encode(), None)[1] == engine.scan(text) != []


def test_a_damaged_hyperscan_database_is_compiled_again(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(engine.config, "cache", str(tmp_path))
    text = fake("password = '{alnum:18}'\n").ljust(detector._BULK_TEXT)
    [expected] = Detector(engine.config).scan(text)
    [database] = tmp_path.glob("*/hyperscan/*.0")
    sound = database.read_bytes()
    database.write_bytes(sound[:1000] + bytes(len(sound) - 1000))
    assert Detector(engine.config).scan(text) == [expected]
    assert database.read_bytes()[1000:].strip(b"\0")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "line", ["password = '{alnum:18}'", "DB_PASSWORD={alnum:18}", "token: ghp_{alnum:36}"]
)
def test_a_plainly_assigned_secret_among_other_lines_is_masked_in_one_go(redact, line, seed):
    rng = random.Random(seed)
    for text, path in texts(seed, 300):
        lines = text.split("\n")
        lines.insert(rng.randint(0, len(lines)), fake(line, seed))
        assert redact(once := redact("\n".join(lines), path), path) == once, text


def test_without_hyperscan_the_findings_are_the_same(engine, monkeypatch):
    text = "\n".join(text for text, _ in texts(1, 200)).ljust(detector._BULK_TEXT)
    data = text.encode("utf-8", "surrogateescape")
    expected = Detector(engine.config).scan(text)
    monkeypatch.setattr(bulk_module, "load_hyperscan", lambda cache: None)
    assert len(expected) > 100
    assert Detector(engine.config).scan(text) == expected
    assert in_bulk(engine).scan(data, None)[1] == expected
