import codecs
import random

import pytest

from secretgate.system.encodings import as_utf8
from secretgate.system.text import searchable_text

FIRST, SECOND, THIRD = "HOST=localhost\r\n", "NAME=Zoë and a few others\r\n", "PORT_NUMBER=8080\n"


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_each_mixture_reads_as_the_plain_file(codec, bom):
    wide = (bom + FIRST + SECOND).encode(codec)
    assert searchable_text(wide) == FIRST + SECOND
    assert searchable_text(wide + THIRD.encode()) == FIRST + SECOND + THIRD
    assert searchable_text(wide + THIRD.strip().encode()) == FIRST + SECOND + THIRD.strip()
    assert searchable_text(THIRD.encode() + wide) == THIRD + FIRST + SECOND
    assert searchable_text(wide + b"A=1\r\n" + FIRST.encode(codec)).endswith("A=1\r\n" + FIRST)
    again = wide + THIRD.encode() + FIRST.encode(codec)
    assert searchable_text(again) == FIRST + SECOND + THIRD + FIRST


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_other_scripts_keep_their_reading(codec):
    text = "これはとてもたいせつなおしらせです上\n"
    text += "пароль для службы 😀\n"
    text += "以上のとおりですがいかがでしょうか。"
    assert searchable_text(("\ufeff" + text).encode(codec)) == text
    assert FIRST in searchable_text((text + FIRST).encode(codec))


def test_a_nul_stays_a_separator_and_binaries_stay_binary():
    listing = "A=" + "long value " * 40 + "\0B\0C=2\n"
    assert searchable_text(listing.encode()) == listing
    assert searchable_text(b"MZ\x90\0\3\0\0\0" + FIRST.encode("utf-16-le")) is None
    assert searchable_text(random.Random(0).randbytes(9000)) is None


@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF16_LE])
def test_the_size_of_the_pieces_changes_nothing(start):
    data = start + (FIRST.encode("utf-16-le") * 9 + THIRD.encode() * 9) * 9
    for size in range(100, 400, 2):
        pieces = (data[at : at + size] for at in range(0, len(data), size))
        assert b"".join(as_utf8(pieces)).decode() == (FIRST * 9 + THIRD * 9) * 9, size
