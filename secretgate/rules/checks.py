"""Named offline checks that rules refer to. Each is given the matched secret."""

from __future__ import annotations

from binascii import a2b_base64, crc32
from collections.abc import Callable
from math import log2

_DIGITS = "0123456789"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_BASE62 = _DIGITS + _LETTERS.upper() + _LETTERS
_BLANKS = (
    *("example", "your", "dummy", "fake", "redacted", "placeholder", "changeme"),
    *("xxxxxx", "000000", "123456", "abcdef", "abc123"),
)
_COUNTING = f"{_DIGITS}0 {_LETTERS} 9a f0"
# Each letter, then the letters that most often follow it in English words and identifiers.
_FOLLOWERS = (
    "abcdgiklmnprstuy baeluy cacehklortu daeio eacdelmnrstvxy faeior geh haeio icdfglmnostvz "
    "ke laeilosuy mabeiop nacdegiost ocdfiklmnprtuvw paeilorut qu raegimnorsty sacehiopstuy "
    "taehiortuy ubelmnprst vaei waehior xpt yop ze"
)
_AFTER = {group[0]: group[1:] for group in _FOLLOWERS.split()}
_SAMPLE = 400  # characters: enough to judge by, and a bound on the work


def _surprise(three: str) -> float:
    """How much the last character speaks for a random generator, or, below zero, for a person."""
    before, last, char = three[0], three[1], three[2]
    if not last.isalnum():
        return 0.0
    pair = three[1:].lower()
    counts = pair in _COUNTING or three[::2].lower() in _COUNTING  # abcd, or a1b2
    if counts or last == char or not char.isalnum():
        return -0.5
    if not pair.isalpha():
        return 1.0 if pair.isdigit() else 1.5
    if char.isupper():
        if last.islower():
            return 0.5 if before.islower() else 2.0  # camelCase has humps, but not so close
    elif before.isupper() and last.isupper():
        return 1.0
    return -0.5 if pair[-1] in _AFTER.get(pair[0], "") else 1.0


def not_filler(value: str) -> bool:
    """Not padding, counting or words after a prefix, as documentation and identifiers have.

    One random stretch is enough, so that filler added to a real token does not hide it. The
    bar rises with length as far as it can while under 1 in 10,000 random tokens miss it.
    """
    sample = value[:_SAMPLE]
    needed = min(max(1.0, (len(sample) - 11) * 0.17), 9.0)
    if any(map(sample.lower().__contains__, _BLANKS)):
        needed = min(2 * needed + 4, 18.0)
    stretch = 0.0
    for at in range(len(sample) - 2):
        three = sample[at : at + 3]
        if sample.find(three) == at:  # what has been seen before is no surprise: abc123abc123
            stretch += _surprise(three)
            if stretch >= needed:
                return True
            if stretch < 0:
                stretch = 0.0
    return False


def high_entropy(value: str) -> bool:
    """About as varied as random hexadecimal digits of the same length, or more."""
    size = len(value)
    if size < 8:
        return False
    bits = -sum(n / size * log2(n / size) for n in map(value.count, set(value)))
    return bits >= min(3.0, 0.55 * log2(size))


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
    return not public and not stock and not_filler(rest.rpartition(".")[2])


def base64_number(token: str) -> bool:
    """Discord: the part before the first dot is an account number in base64."""
    return _unbase64(token.partition(".")[0]).isdigit()


def crc32_base62(token: str) -> bool:
    """GitHub and npm: the last six characters are a CRC32 of the body."""
    return token[-6:] == base62_checksum(token[4:-6])


def base62_checksum(body: str) -> str:
    crc = crc32(body.encode(errors="replace"))
    return "".join([_BASE62[crc // 62**place % 62] for place in range(5, -1, -1)])


# A match that fails one of these is no finding.
CHECKS: dict[str, Callable[[str], bool]] = {
    "not-filler": not_filler,
    "entropy": high_entropy,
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
