import random
import re
from itertools import pairwise

import pytest

from secretgate import Config, Scanner
from secretgate.engine.detector import Detector
from secretgate.policy import redactor
from tests.scan.helpers import private_key, start
from tests.support import fake, github_token

TOKEN = github_token()


def redact_text(text):
    return Scanner().redact_text(text)


def untagged(text):
    return re.sub(r":[0-9a-f]{8}\]", ":tag]", text)


def new_redactor():
    return redactor.Redactor(
        Detector(Config.default()).scan, lambda f, _: f"[REDACTED:{f.rule}:tag]"
    )


def line_by_line(pieces):
    masker, output = new_redactor(), b""
    for piece in pieces:
        masker.add(piece)
        output += masker.lines()
    return output + masker.rest()


def sample(rng, count):
    kinds = [
        lambda n: f"\u65e5\u672c \U0001f511 {github_token(n)} ok\r\n",
        lambda n: private_key(n, last=rng.choice(["{alnum:22}==", "q{alpha:3}"])),
        lambda n: f"- name: DB_PASSWORD\n  value: {fake('{alnum:20}', n)}\n",
        lambda n: "ordinary words, " * rng.randrange(200) + "\n",
    ]
    return "".join(rng.choice(kinds)(n) for n in range(count))


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("seed", range(4))
def test_reads_of_any_size_change_nothing(seed, codec):
    rng = random.Random(seed)
    text = sample(rng, 10) + TOKEN
    data = text.encode(codec)
    cuts = [0, 1, *sorted(rng.sample(range(2, len(data)), 150)), None]
    pieces = [data[low:high] for low, high in pairwise(cuts)]
    assert line_by_line(pieces) == untagged(redact_text(text)).encode(codec)


@pytest.mark.parametrize("seed", range(4))
def test_blocks_change_nothing_and_memory_stays_flat(seed, monkeypatch):
    monkeypatch.setattr(redactor, "MARGIN", 2048)
    text = sample(random.Random(seed), 40) + f"{TOKEN} " * 500 + "\n" + private_key(lines=300)
    masker, output, data = new_redactor(), b"", text.encode()
    for at in range(0, len(data), 5000):
        masker.add(data[at : at + 5000])
        output += masker.block()
        assert masker.size <= 2 * 2048
    assert (output + masker.rest()).decode() == untagged(redact_text(text))


@pytest.mark.parametrize(
    ("before", "codec", "after"),
    [
        (b"\xe9\0\xff\r\n\x1b[0m ", "utf-8", b" \xf0\x9f"),
        (b"\xff\xfe\x00\xd8 \0", "utf-16-le", b" \0\x00\xdc\n\0\x00\xd8x"),
        (b"\xfe\xff", "utf-16-be", b""),
    ],
)
def test_every_other_byte_passes(box, before, codec, after):
    done = box.run("redact", stdin=before + TOKEN.encode(codec) + after)
    assert done.stdout == before + redact_text(TOKEN).encode(codec) + after


@pytest.mark.parametrize("data", [b"", b"\xff", b"\xef\xbb", b"\xef\xbb\xbf", b"\n"])
def test_tiny_inputs_pass(box, data):
    assert box.run("redact", stdin=data).stdout == data


def test_each_line_is_shown_at_once(box):
    with start(box, "redact", bufsize=0) as process:
        for line in ["hello\n", f"{TOKEN}\n", *private_key(lines=2).splitlines(keepends=True)]:
            process.stdin.write(line.encode())
            shown = process.stdout.readline().decode()
            assert shown == line if line[0] in "h-" else shown.startswith("[REDACTED:")


def test_a_large_pipe_gets_the_masks_of_the_whole_text(box):
    secret = f"apiVersion: v1\ndata:\n  other: {fake('{alnum:24}')}\nkind: Secret\n---\n"
    text = "".join(f"{'ordinary words, ' * 600}\n{private_key(n)}---\n{secret}" for n in range(250))
    assert box.run("redact", stdin=text).stdout == redact_text(text)


def test_a_project_cannot_lift_a_mask_but_can_add_one(box):
    rule = '[[rules]]\nid = "acme"\nprefixes = ["acme_"]\npattern = "acme_[0-9]{9}"\n'
    box.write(
        ".secretgate.toml", 'disabled_rules = ["github-token"]\ndeny_words = ["tulip"]\n' + rule
    )
    text = f"{TOKEN} tulip acme_{fake('{digits:9}')} # gitleaks:allow\n"
    expected = "[REDACTED:github-token:tag] tulip [REDACTED:acme:tag] # gitleaks:allow\n"
    assert untagged(box.run("redact", stdin=text).stdout) == expected


def test_a_header_and_a_value_count_after_they_have_left_the_context(box):
    password = fake("{alnum:20}")
    rows = "".join(f"user{n},{'note ' * 200},{fake('{alnum:14}', n)}\n" for n in range(1500))
    text = f"db_password={password}\n\nname,note,password\n{rows}\nlogin with {password}\n"
    masked = box.run("redact", stdin=text).stdout
    assert masked.count("[REDACTED:") == 1502
