"""Named offline checks that rules refer to. Each is given the matched secret."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_DIGITS = "0123456789"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_BASE62 = _DIGITS + _LETTERS.upper() + _LETTERS
_SEPARATORS = str.maketrans("-_.:", "    ")
_BLANKS = ("example", "xxxxxx", "redacted", "placeholder", "changeme")
# Each letter, then the letters that most often follow it in English words and identifiers.
_FOLLOWERS = (
    "abcdgiklmnprstuy baeluy cacehklortu daeio eacdelmnrstvxy faeior geh haeio icdfglmnostv "
    "ke laeilosuy maeiop nacdegiost ocdfklmnprtuw paeilorut qu raegimnorsty sacehiopstu "
    "taehiortuy ubelmnprst vaei waehio xt yop ze"
)
_LONGEST_WORD = 10
_PLAINLY_RANDOM = 22  # surprises; no placeholder has so many
_SAMPLE = 400  # characters; enough to judge by, and it bounds the work


def _expected_pairs() -> set[str]:
    """Neighbours in what people type: a repeat, a count, the alphabet or part of a word."""
    counting = f"{_DIGITS}0 {_LETTERS} 9a f0"
    runs = [c + c for c in _DIGITS + _LETTERS] + list(map(str.__add__, counting, counting[1:]))
    words = [first + c for first, *rest in _FOLLOWERS.split() for c in rest]
    pairs = " ".join(runs + words)
    return set(
        f"{pairs} {pairs.upper()} {pairs.title()} {' '.join(runs).title().swapcase()}".split()
    )


_EXPECTED = _expected_pairs()


def _surprises(text: str) -> int:
    return len(set(map(str.__add__, text, text[1:])) - _EXPECTED)


def _is_word(part: str) -> bool:
    if len(part) > _LONGEST_WORD:
        return False
    stem = part.rstrip(_DIGITS)
    return len(part) < 4 or (stem.isalpha() and (stem.isupper() or stem[1:].islower()))


def not_filler(value: str) -> bool:
    """Not padding, counting or words after a prefix, as documentation and identifiers have.

    Filler is judged by how little randomness is left, so adding some to a token does not hide it.
    """
    sample = value[:_SAMPLE]
    body = "".join([part for part in sample.translate(_SEPARATORS).split() if not _is_word(part)])
    lowered = sample.lower()
    needed = min(max(2, (len(body) - 9) * 0.36), _PLAINLY_RANDOM)
    if any(blank in lowered for blank in _BLANKS):
        needed = _PLAINLY_RANDOM
    # Reading every other character shows up a1b2c3d4.
    return _surprises(body) >= needed and _surprises(body[::2] + body[1::2]) >= needed


def high_entropy(value: str) -> bool:
    """About as varied as random hexadecimal digits of the same length, or more."""
    from math import log2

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


def not_emulator_key(key: str) -> bool:
    """Not one of the fixed, published keys of Azure's Storage and Cosmos DB emulators."""
    return not key.startswith(("Eby8vdM02xNO", "C2y6yDjf5/R+"))


def _unbase64(text: str) -> bytes:
    from binascii import a2b_base64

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
    from binascii import crc32

    crc = crc32(body.encode(errors="replace"))
    return "".join([_BASE62[crc // 62**place % 62] for place in range(5, -1, -1)])


# A match that fails one of these is no finding.
CHECKS: "dict[str, Callable[[str], bool]]" = {
    "not-filler": not_filler,
    "entropy": high_entropy,
    "mixed-case": mixed_case,
    "not-emulator-key": not_emulator_key,
    "not-zero-padded": not_zero_padded,
    "private-jwt": private_jwt,
}
# Vendors change formats, so a match that fails one of these only drops to medium confidence.
CHECKSUMS: "dict[str, Callable[[str], bool]]" = {
    "crc32-base62": crc32_base62,
    "base64-number": base64_number,
}
