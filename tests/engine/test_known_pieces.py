import html
import json
import random
import shlex
import string
import textwrap
from urllib.parse import quote

import pytest

from secretgate.engine.detector import Detector
from secretgate.engine.finding import KNOWN, PIECE
from secretgate.engine.known_index import KnownIndex
from secretgate.engine.known_value import WHOLE, KnownValue
from secretgate.engine.masks import apply_masks
from secretgate.engine.overlaps import settle
from secretgate.rules.config import Config
from tests.support import fake

VALUE = fake("{alnum:48}")
ALPHABETS = [
    string.hexdigits[:16],
    string.ascii_letters + string.digits + "+/",
    string.printable[:94],
]


def masked(text, *values):
    findings = Detector(Config.default(), known=values, masking=True).scan(text)
    return apply_masks(text, findings, lambda _: "00000000")


def shape(text, *values):
    return masked(text, *values).replace("[REDACTED:known-piece:00000000]", "#")


def table(value, width):
    rows = [value[at : at + width] for at in range(0, len(value), width)]
    return "".join(f"| row {n} | {row:{width}} | other cell |\n" for n, row in enumerate(rows))


@pytest.mark.parametrize("seed", range(30))
def test_twelve_characters_in_a_row_are_found_and_eleven_are_not(seed):
    rng = random.Random(seed)
    value = "".join(rng.choices(ALPHABETS[seed % 3], k=rng.randint(24, 80)))
    known = KnownIndex([value])
    for start in range(len(value) - 11):
        piece, lead = value[start : start + 12], "\u00e9 " + " " * rng.randint(0, 7)
        found = known.find(f"{lead}{piece}\u2502")
        assert {(f.start, f.end) for f in found} == {(len(lead), len(lead) + 12)}, piece
        if seed % 3 == 0:
            assert not known.find(f"{lead}{piece[:11]}\u2502")


@pytest.mark.parametrize("count", [1, 30])
def test_hyperscan_finds_the_same_pieces_in_much_text(count):
    rng = random.Random(count)
    values = ["".join(rng.choices(ALPHABETS[n % 3], k=rng.randint(8, 60))) for n in range(count)]
    lines = []
    for value in rng.choices(values, k=300):
        start = rng.randrange(len(value) - 7)
        piece = value[start : start + rng.choice([11, 12, 13, 60])]
        lines += "é" * rng.randint(0, 3) + " " + rng.choice([piece, table(value, 9)]), "x" * 4000
    text, plain, in_bulk = "\n".join(lines), KnownIndex(values), KnownIndex(values)
    in_bulk.prepare_for_bulk(Config.default().cache)
    expected = settle(plain.find(text))
    assert len(expected) > 100
    assert settle(in_bulk.find(text)) == expected


@pytest.mark.parametrize("width", [7, 9, 11, 20, 47])
def test_a_value_is_followed_through_wrapped_lines_and_cells(width):
    assert set(shape("\n".join(textwrap.wrap(VALUE, width)), VALUE)) == {"#", "\n"}
    for line in shape(table(VALUE, width), VALUE).splitlines():
        assert line.split("|")[2].strip() == "#"
        assert line.endswith("| other cell |")


@pytest.mark.parametrize("gap", ["...", "\u2026", "[27 chars]", "... [3 lines truncated] ..."])
@pytest.mark.parametrize(("head", "tail"), [(12, 4), (4, 13), (8, 8)])
def test_both_ends_of_an_elided_value_are_masked(gap, head, tail):
    assert shape(f"'{VALUE[:head]}{gap}{VALUE[-tail:]}' == x", VALUE) == f"'#{gap}#' == x"


def test_a_glimpse_and_the_words_around_a_piece_stay():
    assert shape(f"{VALUE[:4]}...{VALUE[-4:]}", VALUE) == f"{VALUE[:4]}...{VALUE[-4:]}"
    word = VALUE[20] + "ello"
    assert shape(f"{VALUE[:20]} {word}\n{word}", VALUE) == f"# {word}\n{word}"


@pytest.mark.parametrize(
    "respell", [json.dumps, repr, shlex.quote, html.escape, quote, lambda v: v.replace("$", "$$")]
)
def test_a_password_with_symbols_is_found_however_it_is_escaped(respell):
    for seed in range(60):
        rng = random.Random(seed)
        value = "".join(rng.choices(ALPHABETS[2], k=rng.randint(16, 32)))
        left = masked(f"got {respell(value)} back", value).replace("[REDACTED:", "")
        assert "known-" in left, value
        assert not any(value[at : at + 8] in left for at in range(len(value) - 7)), value


@pytest.mark.parametrize("prefix", ["acme_live_", "django-insecure-", "https://hooks.acme.dev/"])
def test_a_predictable_start_stays_visible(prefix):
    value = prefix + VALUE
    assert shape(f"{prefix} {value[: len(prefix) + 11]}", value).count("#") == 0
    assert shape(value[: len(prefix) + 12], value) == f"{prefix}#"


def test_what_a_secret_shares_with_its_public_sibling_is_no_piece():
    account = fake("51{alnum:15}")
    assert not KnownIndex([f"sk_live_{account}{VALUE}"]).find(f"pk_live_{account}{VALUE[::-1]}")
    claims = fake("eyJ{alnum:30}.eyJ{alnum:60}", 1)
    known = KnownIndex([f"{claims}AAAA.{VALUE}"])
    assert not known.find(f"{claims}BBBB.{VALUE[::-1]}")
    assert known.find(VALUE[5:20])


def test_a_piece_never_has_the_rule_or_tag_of_the_whole():
    engine = Detector(Config.default(), known=[VALUE], masking=True)
    [whole], [wrapped] = engine.scan(VALUE), engine.scan(text := f"{VALUE[:30]}\n{VALUE[30:]}")
    assert (whole.kind, wrapped.kind, wrapped.rule) == (KNOWN, PIECE, "known-piece")
    assert wrapped.value(text) != whole.value(VALUE)
    token = fake("sk_live_{alnum:48}")
    assert [f.rule for f in Detector(Config.default(), known=[token]).scan(token[:40])] == [
        "known-piece"
    ]


def test_a_value_that_is_hunted_only_whole_has_no_pieces():
    known = KnownIndex([KnownValue(VALUE, hunt=WHOLE)])
    assert known.find(VALUE)
    assert not known.find(VALUE[:-1])


def test_part_of_a_passphrase_is_masked_but_blocks_nothing():
    known = KnownIndex(["copper-lantern-international-fig"])
    assert [finding.confidence for finding in known.find("copper-lantern-inter")] == ["low"]
    assert not known.find("an international effort")


def test_a_random_value_is_found_in_another_case_and_words_are_not():
    assert shape(f"{VALUE.upper()} {VALUE[:20].lower()}", VALUE) == "# #"
    assert not KnownIndex(["Copper-Lantern-Orbit"]).find("COPPER_LANTERN_ORBIT")


@pytest.mark.parametrize("nul", ["\0", "\\x00", "\\u0000", "^@"])
def test_a_value_is_found_in_utf16_however_its_nuls_are_shown(nul):
    assert shape(f"={nul}{nul.join(VALUE[:30])}{nul}\n", VALUE) == f"={nul}#{nul}\n"
