"""Expands the templates in a rule's examples, so that no file has to hold a token."""

from __future__ import annotations

import base64
import random
import re
import string
import uuid

from secretgate.rules.checks import base62_checksum

_BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
ALPHABETS = {
    "alnum": _BASE62,
    "alpha": string.ascii_letters,
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "b32": string.ascii_uppercase + "234567",
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "digits": string.digits,
    "b64": _BASE62 + "+/",
    "b64url": _BASE62 + "-_",
}
_RANDOM = re.compile(rf"\{{(?:({'|'.join(ALPHABETS)}|checked):(\d{{1,4}})|uuid)\}}")
_ENCODED = re.compile(r"\{(json|encoded):([^{}]*)\}")


def expand(template: str, rng: random.Random) -> str:
    """Fill in a template.

    `{alphabet:length}` and `{uuid}` become random characters, and `{checked:length}` random
    letters and digits plus their six-character CRC32. `{encoded:text}` becomes the text in
    unpadded base64url, and `{json:members}` likewise the JSON object with those members.
    """

    def fill(match: re.Match[str]) -> str:
        if not match[1]:
            return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        body = "".join(rng.choices(ALPHABETS.get(match[1], _BASE62), k=int(match[2])))
        return body + base62_checksum(body) if match[1] == "checked" else body

    return _ENCODED.sub(_encode, _RANDOM.sub(fill, template))


def _encode(match: re.Match[str]) -> str:
    text = f"{{{match[2]}}}" if match[1] == "json" else match[2]
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")
