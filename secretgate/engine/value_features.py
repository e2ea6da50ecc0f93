"""The features of a value by itself. patterns/evidence/weights.toml explains and weighs them."""

from __future__ import annotations

from secretgate.engine.chosen_values import (
    IDENTIFIER,
    SYMBOL,
    chosen_features,
    is_stock_value,
)
from secretgate.engine.value_vetoes import veto_of
from secretgate.rules.entropy import has_random_symbols, is_filler, surprise, surprise_with_symbols
from secretgate.rules.pattern import quick

SAMPLE = 300  # characters of a value that are looked at
_FEW_SYMBOLS = 0.1  # of the characters; base64 has a sixth of that
_SHORTEST, _SHORT, _LONG, _LONGEST_PASSWORD = 4, 8, 20, 128
_WORDS_BITS, _RANDOM_BITS, _VERY_RANDOM_BITS = -3, 11, 20
_ASSIGNMENT = quick(r"[a-z_]{3,}=[^=]")
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_ID_SHAPE = quick(
    r"(?P<pgp_key_id>[\dA-F]{40}|(?:0x)?(?:[\dA-F]{8}){1,2}|0x[\da-f]{16})$"
    r"|(?P<hexadecimal>(?:0x|[a-z_]++:v\d++:)?(?:[\da-f]+|[\dA-F]+))$"
    r"|(?P<uuid>(?:[a-z][A-Za-z\d]{0,15}+[:_-]){0,3}[a-z]{0,12}"
    rf"(?i:{_UUID})(?:[.-](?:{_UUID}|[a-z_]{{2,20}}+|\d{{1,4}}+))*+)$"
    # An identifier has no long piece, however odd its letters.
    r"|(?P<short_pieces>(?:[^_.:-]{0,9}+[_.:-])++[^_.:-]{0,9}$"
    rf"|{_ASSIGNMENT.pattern}"
    r"|.{0,46}[^\w+/.:~|%=\\-].{0,20}$)"
)
# Three groups of six, with one capital and one digit, as Apple's password manager draws them.
_SYLLABLES = quick(r"(?=[^A-Z]*+[A-Z][^A-Z]*+$)(?=\D*+\d\D*+$)(?:[^\W_]{6}-){2}[^\W_]{6}$")
_TOKEN_TEXT = quick(r"[\w.-]+$")
_SNAKE_CASE = quick(r"[a-z]{2,9}+\d?(?:_[a-z]{2,9}+\d?){2,}+$")
_CAMEL_CASE = quick(r"(?P<words>(?:[A-Z]{0,8}+[a-z]{2,}+){3,}+)\w{0,8}$")
_WORD = quick(r"[A-Z]?[a-z]{2,}+")
_LONG_NUMBER = quick(r"(?<=\d{3})\d+")
_SYMBOL_INSIDE = quick(r".[^\w.:/-].")  # as no identifier has, however odd its letters


def sample(text: str, start: int, end: int) -> str:
    """As much of the value at `start:end` as is looked at."""
    return text[start : min(end, start + SAMPLE)]


def value_features(value: str) -> tuple[str, ...]:
    """The features of `value`, or the one that vetoes it."""
    if len(value) < _SHORTEST:
        return ("too_short",)
    if veto := veto_of(value):
        return (veto,)
    shape = match.lastgroup if (match := _ID_SHAPE.match(value)) else None
    if shape == "short_pieces" and _SYLLABLES.match(value):
        return ("very_random",)
    # Dates and serial numbers would pass for random, so only a number's start counts.
    bits = surprise(value if shape and shape != "short_pieces" else _LONG_NUMBER.sub("", value))
    if (bits < len(value) and is_filler(value)) or _is_counting(value, shape):
        return ("filler",)
    features = _random_features(value, bits, shape) or chosen_features(value, bits)
    return ("short", *features) if len(value) < _SHORT else features


def _is_counting(value: str, shape: str | None) -> bool:
    """As the bytes 00 01 02 of a test vector do."""
    value = value.removesuffix("\n")  # a shape may end before one
    if shape not in ("hexadecimal", "pgp_key_id") or len(value) < 16:
        return False
    digits = value.removeprefix("0x").rpartition(":")[2]
    if len(digits) % 2:
        return False
    data = bytes.fromhex(digits)
    steps = {data[at + 1] - data[at] for at in range(len(data) - 1)}
    return len(steps) * 4 < len(data) - 4


def _is_name(value: str) -> bool:
    """As `dhcp_srvr1_ip` and `SignJWTWithSPKey` are, whose abbreviations would pass for random."""
    if camel := _CAMEL_CASE.match(value):
        words = " ".join(_WORD.findall(camel["words"]))
        return len(words) * 2 > len(value) and surprise(words) < _WORDS_BITS
    return _SNAKE_CASE.match(value) is not None


def _is_bytes(value: str) -> bool:
    """As Python prints random ones."""
    return value.count("\\x") * 12 > len(value)


def _random_features(value: str, bits: int, shape: str | None) -> tuple[str, ...]:
    """The features of a value that a program generated. There are none for any other."""
    if shape and shape != "short_pieces":
        bits = max(bits, _RANDOM_BITS, len(value))  # hexadecimal digits spell few words
    # Symbols part the letters into runs too short to judge, so all the characters are.
    is_drawn_from_ascii = _SYMBOL_INSIDE.search(value) and has_random_symbols(value)
    if is_drawn_from_ascii:
        bits = max(bits, _RANDOM_BITS, int(surprise_with_symbols(value)))
    if bits < _RANDOM_BITS or len(value) < _SHORT or value.isdigit() or not value.isascii():
        return ()
    if " " in value and bits < len(value) * 0.6 and not (is_drawn_from_ascii or _is_bytes(value)):
        return ()
    if bits < _VERY_RANDOM_BITS or len(value) < 12:
        level = "random"
    else:
        level = "long_and_random" if len(value) >= _LONG else "very_random"
    if level == "random" and (is_stock_value(value) or IDENTIFIER.match(value)):
        return ()
    if len(value) > _LONGEST_PASSWORD and len(SYMBOL.findall(value)) > len(value) * _FEW_SYMBOLS:
        return level, "packed_data"
    if _is_name(value):
        return level, "short_pieces"
    if shape == "short_pieces":
        is_token = bits >= len(value) >= 12 and _TOKEN_TEXT.match(value)
        has_symbols = is_drawn_from_ascii or SYMBOL.search(value)
        if is_token or (has_symbols and not _ASSIGNMENT.match(value)):  # so it is no identifier
            return (level,)
    if shape == "pgp_key_id":
        return level, "hexadecimal", shape
    return (level, shape) if shape else (level,)
