import random
import re
import shutil
import subprocess

import pytest

from secretgate.engine.detector import Detector
from secretgate.engine.dump_lines import DUMP_LINE, may_hold_dump
from secretgate.engine.dump_outlines import DUMP_OUTLINES
from secretgate.engine.masks import MASK, apply_masks
from secretgate.rules.config import Config
from tests.support import fake, github_token

DUMPS = [
    *("xxd", "xxd -g1", "xxd -e", "xxd -u -c 32", "xxd -b", "xxd -i", "hexdump", "hexdump -C"),
    *("hexdump -c", "od", "od -c", "od -An -c", "od -a", "od -b", "od -x", "od -Ax -tx1z"),
    *("od -An -tu1", "od -c -tx1", "od -tx4", "xxd -g8", "xxd -c12 -g3", "hexdump -d"),
]


def dump(command, data):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command} is not installed")
    done = subprocess.run(command.split(), input=data, capture_output=True)
    if done.returncode:
        pytest.skip(f"this system's program does not know {command}")
    return done.stdout.decode()


def masked(text, *known):
    findings = Detector(Config.default(), known=known, masking=True).scan(text)
    return apply_masks(text, findings, lambda _: "00000000")


@pytest.mark.parametrize("command", DUMPS)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le"])
def test_what_is_left_of_a_dump_does_not_depend_on_the_secret(command, codec):
    left = set()
    for seed in range(3):
        value = fake("{alnum:38}", seed)
        text = masked(dump(command, f"PORT=80\nSALTED={value}\r\nA=b\n".encode(codec)), value)
        assert masked(text, value) == text
        left.add(" ".join(MASK.sub(" ", text).split()))
    assert len(left) == 1


@pytest.mark.parametrize(
    ("command", "shown"), [("xxd", ["efbb bf", "0d0a"]), ("od -c", ["357 273 277", "\\r  \\n"])]
)
def test_a_strangers_token_is_masked_and_a_bom_and_a_stray_return_stay(command, shown):
    text = masked(dump(command, f"\ufeffAB={github_token()}\r\n".encode()))
    assert "[REDACTED:github-token:" in text
    assert all(part in text for part in shown)


@pytest.mark.parametrize("command", DUMPS)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le"])
def test_a_dump_in_much_other_output_is_masked_as_it_is_alone(command, codec):
    value = fake("{alnum:32}")
    log, lines = "a line of a log\n" * 20_000, dump(command, f"SALTED={value}\n".encode(codec))
    assert MASK.search(alone := masked(lines, value))
    assert masked(log + lines, value).removeprefix(log) == alone


def test_a_diff_of_two_buffers_is_a_dump():
    value = fake("{alnum:32}")
    text = "+ Buffer(32) [\n" + "".join(f"+   {byte},\n" for byte in value.encode()) + "+ ]"
    assert MASK.sub("#", masked(text, value)) == "+ Buffer(32) [\n" + "+   #,\n" * 32 + "+ ]"


@pytest.mark.parametrize("command", ["xxd", "od -c", "hexdump -C"])
def test_a_dump_without_a_secret_is_left_alone(command):
    text = dump(command, b"PORT=8080\r\nPASSWORD=\n" + bytes(range(256)))
    assert masked(text, fake("{alnum:32}")) == text


def test_the_quick_tests_pass_whatever_could_be_a_dump():
    rng, kinds = random.Random(0), set()
    cells = [
        "{hex:2}",
        "0x{hex:2}",
        "{hex:4}",
        "{hex:6}",
        "{hex:8}",
        "{hex:16}",
        "1{digits:4}",
        "012345",
        "{digits:2}",
        "é",
        "k",
        "k",
    ]
    gaps = (
        " ",
        "  ",
        "   ",
        " \t ",
        ", ",
        ":",
        ".",
        "', '",
        ",\n+ ",
        "\n- 3: ",
        " 0 ",
        "  \\0   ",
        " nul   ",
    )
    for seed in range(5000):
        row = (rng.choice(cells) + rng.choice(gaps)) * rng.randint(2, 9)
        text = " " + fake(row, seed) + " "
        if match := re.search(DUMP_LINE, text, re.ASCII):
            kinds.add(match.lastgroup)
            assert may_hold_dump(text), text
            if not re.search(r"[a-f]{2}|\t", text):  # as in a dump of text
                assert any(re.search(outline, text) for outline in DUMP_OUTLINES), text
    assert len(kinds) >= 7


@pytest.mark.parametrize("lines", [1_000, 20_000])
def test_each_list_of_bytes_in_minified_text_is_read(lines):
    value, code = fake("{alnum:32}"), "run(item); " * lines
    table = list(range(100, 250))
    text = masked(f"{code}t={table};{code}k={list(value.encode())};{code}", value)
    assert MASK.sub("#", text) == f"{code}t={table};{code}k=[#];{code}"


def test_a_word_diff_is_read_all_along_a_long_line():
    code, old, new = "run(item); " * 4_000, fake("{alnum:24}", 1), fake("{alnum:24}", 2)
    change = f'password = "[-{old}-]{{+{new}+}}"; '
    text = masked(f"{code}[-a-]{{+b+}}{code}{change}{code}")
    assert old not in text
    assert new not in text
