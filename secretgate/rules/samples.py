"""Expands the templates in a rule's examples, so that no file has to hold a token."""

import random
import re
import string
import uuid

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
_TEMPLATE = re.compile(rf"\{{(?:({'|'.join(ALPHABETS)}):(\d{{1,4}})|uuid)\}}")


def expand(template: str, rng: random.Random) -> str:
    """Fill each `{alphabet:length}` and `{uuid}` with random characters."""

    def fill(match: re.Match[str]) -> str:
        if match[1]:
            return "".join(rng.choices(ALPHABETS[match[1]], k=int(match[2])))
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))

    return _TEMPLATE.sub(fill, template)
