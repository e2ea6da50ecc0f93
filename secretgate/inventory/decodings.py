"""The ways in which a program turns what a file spells into the value that it uses."""

from __future__ import annotations

from binascii import a2b_base64

from secretgate.inventory import dotenv
from secretgate.rules.pattern import quick

# Besides these, the name of a dotenv loader stands for its reading.
PERCENT, BASE64 = "percent", "base64"
LATIN_1, REPLACED = "latin-1", "replaced"  # bytes that are no UTF-8, as programs show them
_ESCAPES = quick(r"(?:%[0-9A-Fa-f]{2})+")


def decoded(decoding: str, text: str) -> str:
    if decoding == PERCENT:
        return _ESCAPES.sub(lambda run: _text(bytes.fromhex(run[0].replace("%", ""))), text)
    if decoding == BASE64:
        try:
            return _text(a2b_base64(text + "=="))
        except ValueError:
            return ""
    if decoding in (LATIN_1, REPLACED):
        data = text.encode("utf-8", "surrogateescape")
        return data.decode(LATIN_1) if decoding == LATIN_1 else _text(data)
    return dotenv.read(decoding, text)


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")
