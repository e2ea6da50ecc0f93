"""A private key that a tool prints as its numbers."""

import json
import re
import shutil
import textwrap

import pytest

from tests.engine.support import in_bulk
from tests.keys import KINDS, openssl, pem_key
from tests.support import fake

PRIVATE = "priv", "privateExponent", "prime1", "prime2", "exponent1", "exponent2", "coefficient"
SURROUNDINGS = {
    "plain": str,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "diff": lambda text: re.sub("(?m)^", "+", text),
    "line numbers": lambda text: re.sub("(?m)^", "    17\t", text),
    "JSON": json.dumps,
}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.parametrize("surround", SURROUNDINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_only_the_private_numbers_that_openssl_prints_are_found(engine, kind, surround):
    printed = openssl("pkey", "-text", "-noout", stdin=pem_key(kind)).decode()
    numbers = re.findall(r"(?m)^(\w+):\n((?: .*\n)+)", printed)
    rows = [row.rstrip(":") for label, body in numbers if label in PRIVATE for row in body.split()]
    text = SURROUNDINGS[surround](printed)

    [finding] = engine.scan(text)

    assert [text[start:end] for start, end in finding.parts] == rows
    assert in_bulk(engine).scan(text.encode(), None)[1] == [finding]


def test_each_key_in_xml_is_one_finding(engine):
    names = "Modulus", "P", "Q", "DP", "DQ", "InverseQ", "D"
    keys = [[fake("{b64:86}==", 10 * key + n) for n in range(len(names))] for key in (1, 2)]
    text = ""
    for key in keys:
        elements = [f"<{name}>{number}</{name}>" for name, number in zip(names, key, strict=True)]
        text += f"<RSAKeyValue>{''.join(elements)}</RSAKeyValue>\n"

    found = [finding.value(text) for finding in engine.scan(text)]

    assert found == ["".join(key[1:]) for key in keys]


def gnupg_file(expression):
    """As GnuPG wraps a key in `private-keys-v1.d`."""
    return textwrap.fill(f"Key: {expression}", 71, subsequent_indent=" ") + "\n"


@pytest.mark.parametrize("surround", SURROUNDINGS)
@pytest.mark.parametrize("size", range(250, 322, 6))  # the line breaks fall elsewhere each time
def test_the_private_numbers_in_a_file_of_gnupg_are_found(engine, size, surround):
    modulus, *private = [fake(f"{{HEX:{size}}}", seed) for seed in range(5)]
    lists = "".join(f"({name} #{number}#)" for name, number in zip("dpqu", private, strict=True))
    printed = gnupg_file(f"(private-key (rsa (n #{modulus}#)(e #010001#){lists}))")
    text = SURROUNDINGS[surround](printed)

    [finding] = engine.scan(text)

    assert finding.value(text) == "".join(private)
    assert in_bulk(engine).scan(text.encode(), None)[1] == [finding]


@pytest.mark.parametrize("salt", ["#{HEX:16}#", '")k)9(s,Z"'])  # printable bytes come in quotes
def test_a_key_under_a_passphrase_is_found_wherever_its_lines_break(engine, salt):
    sealed = fake("{HEX:60}", 1)
    text = fake(
        "Key: (protected-private-key (ecc (curve Ed25519)(q #{HEX:66}#)(prote\n"
        f' cted openpgp-s2k3-ocb-aes ((sha1 {salt} "65536")#{{HEX:17}}\n {{HEX:7}}#)#'
    )
    text += f'{sealed}#)(protected-at "20260101T000000")))\n'
    [finding] = engine.scan(text)
    assert finding.value(text).endswith(sealed)


def test_a_key_on_a_card_has_no_private_number(engine):
    lists = fake("(ecc (curve Ed25519)(q #{HEX:66}#)(shadowed t1-v1 (#{HEX:32}# OPENPGP.1)))")
    assert engine.scan(gnupg_file(f"(shadowed-private-key {lists})")) == []
