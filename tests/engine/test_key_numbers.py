"""A private key that a tool prints as its numbers."""

import json
import re
import shutil
import subprocess

import pytest

from tests.engine.support import in_bulk
from tests.support import fake

PRIVATE = "priv", "privateExponent", "prime1", "prime2", "exponent1", "exponent2", "coefficient"
KEYS = {
    "RSA": ["-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:1024"],
    "EC": ["-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-256"],
}
SURROUNDINGS = {
    "plain": str,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "diff": lambda text: re.sub("(?m)^", "+", text),
    "line numbers": lambda text: re.sub("(?m)^", "    17\t", text),
    "JSON": json.dumps,
}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.parametrize("surround", SURROUNDINGS)
@pytest.mark.parametrize("kind", KEYS)
def test_only_the_private_numbers_that_openssl_prints_are_found(engine, kind, surround):
    key = subprocess.run(["openssl", "genpkey", *KEYS[kind]], capture_output=True).stdout
    printed = subprocess.check_output(["openssl", "pkey", "-text", "-noout"], input=key).decode()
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
