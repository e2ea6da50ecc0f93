"""A stranger's private key as bytes. OpenSSL's own account of a key says which are private."""

import re
import shutil
import subprocess
import textwrap

import pytest

from secretgate.engine.detector import Detector
from secretgate.engine.masks import apply_masks
from secretgate.rules.config import Config
from tests.engine.support import in_bulk
from tests.keys import KINDS, openssl, pem_key

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
FORMS = {
    "PKCS #8": ["pkcs8", "-topk8", "-nocrypt", "-outform", "DER"],
    "its own": ["pkey", "-outform", "DER"],
}
PRIVATE = re.compile(r"(?m)^(?:priv|privateExponent|prime\d|exponent\d|coefficient):\n((?: .*\n)+)")


SHOWN = {
    "hex": lambda data: f"der = {data.hex()}\n",
    "capitals": lambda data: f"0x{data.hex().upper()}",
    "xxd -p": lambda data: textwrap.fill(data.hex(), 60) + "\n",
    "xxd -i": lambda data: textwrap.fill(", ".join(map("{:#04x}".format, data)), 72) + "\n",
    "od": lambda data: subprocess.check_output(["od", "-An", "-v", "-tx1"], input=data).decode(),
    "asn1parse": lambda data: openssl("asn1parse", "-inform", "DER", stdin=data).decode(),
}


@pytest.fixture(scope="module", params=KINDS)
def key(request):
    return pem_key(request.param)


@pytest.fixture(scope="module")
def masking():
    return Detector(Config.default(), masking=True)


def leaked(key, text, findings):
    """The stretches of six private bytes that can still be read."""
    left = re.sub(r"0x|\W", "", apply_masks(text, findings, lambda _: "0" * 8)).lower()
    printed = openssl("pkey", "-text", "-noout", stdin=key).decode()
    numbers = [re.sub(r"\W", "", number) for number in PRIVATE.findall(printed)]
    assert numbers
    stretches = [n[at : at + 12] for n in numbers for at in range(0, len(n) - 11, 2)]
    return [stretch for stretch in stretches if stretch in left]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("show", SHOWN)
def test_no_private_byte_is_left(masking, key, form, show):
    text = SHOWN[show](openssl(*FORMS[form], stdin=key))
    assert leaked(key, text, [])
    assert not leaked(key, text, masking.scan(text))


@pytest.mark.parametrize("show", ["hex", "xxd -p", "od"])
def test_nor_of_a_key_that_is_cut_short(masking, key, show):
    data = openssl(*FORMS["PKCS #8"], stdin=key)
    text = SHOWN[show](data[: 60 if len(data) < 300 else 260])
    assert leaked(key, text, [])
    assert not leaked(key, text, masking.scan(text))


@pytest.mark.parametrize("show", ["hex", "xxd -p", "asn1parse"])
def test_a_file_scan_finds_it_too(engine, key, show):
    text = SHOWN[show](openssl(*FORMS["PKCS #8"], stdin=key))
    assert not leaked(key, text, in_bulk(engine).scan(text.encode(), "a.txt")[1])


@pytest.mark.parametrize("show", ["hex", "od"])
def test_the_rule_can_be_turned_off(key, show):
    detector = Detector(Config.default(), masking=True, disabled=["private-key-der"])
    assert detector.scan(SHOWN[show](openssl(*FORMS["PKCS #8"], stdin=key))) == []


@pytest.mark.parametrize("show", SHOWN)
def test_a_public_key_is_left_alone(masking, key, show):
    assert masking.scan(SHOWN[show](openssl("pkey", "-pubout", "-outform", "DER", stdin=key))) == []
