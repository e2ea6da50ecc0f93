"""Named offline checks that rules refer to. Each is given the matched secret."""

from __future__ import annotations

from binascii import a2b_base64, crc32
from collections.abc import Callable

from secretgate.rules.entropy import has_random_stretch, is_random

_BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def mixed_case(value: str) -> bool:
    """Letters of both cases in the last 24 characters, where no prefix can supply them."""
    tail = value[-24:]
    return tail != tail.lower() and tail != tail.upper()


def not_zero_padded(value: str) -> bool:
    """Not binary data in base64, where runs of zero bytes make prefixes such as EAA common."""
    return "AAAAA" not in value and value.count("A") < 8 + len(value) // 10


def not_aws_example(value: str) -> bool:
    """AWS documentation writes EXAMPLE into values that otherwise look real."""
    return "EXAMPLE" not in value


def not_emulator_key(key: str) -> bool:
    """Not the fixed, published key of a local stand-in: Azure's emulators, or Supabase's CLI."""
    return not key.startswith(("Eby8vdM02xNO", "C2y6yDjf5/R+", "sb_secret_N7UND0"))


def _unbase64(text: str) -> bytes:
    try:
        return a2b_base64(text.replace("-", "+").replace("_", "/") + "==")
    except ValueError:
        return b""


def private_jwt(token: str) -> bool:
    """A JWT with a real signature that is neither public by design nor a stock value."""
    header, _, rest = token.partition(".")
    payload = rest.partition(".")[0]
    if not payload.startswith("eyJ") and b'"alg"' not in _unbase64(header):
        return False
    claims = b"".join(_unbase64(payload).split())
    public = b'"role":"anon"' in claims and b'"iss":"supabase' in claims
    stock = b'"iss":"supabase-demo"' in claims or b'"sub":"1234567890","name":"JohnDoe"' in claims
    return not public and not stock and has_random_stretch(rest.rpartition(".")[2])


def base64_number(token: str) -> bool:
    """Discord: the part before the first dot is an account number in base64."""
    return _unbase64(token.partition(".")[0]).isdigit()


def crc32_base62(token: str) -> bool:
    """GitHub and npm: the last six characters are a CRC32 of the body."""
    crc = crc32(token[4:-6].encode(errors="replace"))
    for digit in token[:-7:-1]:
        if digit != _BASE62[crc % 62]:
            return False
        crc //= 62
    return True


def base62_checksum(body: str) -> str:
    crc = crc32(body.encode(errors="replace"))
    return "".join([_BASE62[crc // 62**place % 62] for place in range(5, -1, -1)])


# A match that fails one of these is no finding.
CHECKS: dict[str, Callable[[str], bool]] = {
    "not-filler": has_random_stretch,
    "entropy": is_random,
    "mixed-case": mixed_case,
    "not-aws-example": not_aws_example,
    "not-emulator-key": not_emulator_key,
    "not-zero-padded": not_zero_padded,
    "private-jwt": private_jwt,
}
# Vendors change formats, so a match that fails one of these only drops to medium confidence.
CHECKSUMS: dict[str, Callable[[str], bool]] = {
    "crc32-base62": crc32_base62,
    "base64-number": base64_number,
}
