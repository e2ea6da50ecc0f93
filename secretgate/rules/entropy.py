"""The entropy check: the one measure of how random a value is.

Counting distinct characters, as Shannon's formula does, rates `fading-circle-spinner` as highly as
a token. So each pair of neighbouring characters is scored in bits instead: above zero if a
generator is likelier than a person to write it, as `qZ` or `7k`, and below for `th`, `aa` or `12`.
"""

from __future__ import annotations

import sys
from operator import itemgetter
from typing import Any

from secretgate.rules.evidence_files import evidence_file
from secretgate.rules.pattern import quick
from secretgate.rules.words import PIECES, spells_placeholder

_SAMPLE = 400  # characters: enough to judge by, and a bound on the work
_ALPHABET = " 0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"  # a space: any other
_POSITIONS = b"".join(  # each byte's position in the alphabet
    [bytes(48), bytes(range(1, 11)), bytes(7), bytes(range(37, 63)), bytes(6), bytes(range(11, 37))]
).ljust(256, b"\0")
_COUNTING = "01234567890 abcdefghijklmnopqrstuvwxyz"
_SEQUENCES = f"01234567890123456789 9876543210 {_COUNTING} qwertyuiop asdfghjkl"
_OFFSET = 16  # the table holds bytes, so its scores are stored this much higher
_RANDOM_BITS = 5  # what a letter costs in random text; in words it costs less
_LEAST_BITS, _MOST_BITS = -2, 4  # no one pair decides: abbreviations hold odd ones
_MIXED_BITS, _DIGIT_BITS, _REGULAR_BITS = 3, 2, -1
_NEEDED_BITS = (2,) * 14 + tuple([size * 2 // 5 for size in range(5, 46)])  # by a token's length
_RANDOM_RUNS_BITS = 12
_ASCII_BITS = 6.5  # what a character costs if it is any printable one
_BITS_EACH = 0.7  # a generator gives about 2.4, and code less than nothing
_SHORTEST_WITH_SYMBOLS, _SHORTEST_IN_ONE_CASE, _SYMBOLS_SAMPLE = 10, 16, 48
_ENOUGH_BITS = 24  # for every use
_LONG_RUNS = quick(r"[A-Za-z\d]{4,}")
_RANGE_OR_CALL = quick(r"0-9|[aA]-[zZfF]|\d,\d*\}|\(\)|=>")  # patterns and code come closest
_WITHOUT_DIGITS = quick(r"[A-Za-z_.-]++\d{0,2}$")
_MEAN_WORD = 4
_CAPITALS_RUN_ON = quick(r"[A-Z]{2}[a-z]")


def surprise(value: str) -> int:
    """The bits by which `value` is likelier to be generated than written: about 2 a character.

    A pair that has been seen before is no surprise, so repeats add nothing.
    """
    pairs = set(_pairs(value))
    if len(pairs) < 2:
        return 0
    scores: tuple[int, ...] = itemgetter(*pairs)(evidence_file("letter_pairs", _pair_table))
    bits = sum(scores) - _OFFSET * len(scores)
    # Pairs cannot see where capitals run into small letters, which words seldom do.
    if 0 < bits < _ENOUGH_BITS:
        bits += _MIXED_BITS * len(set(_CAPITALS_RUN_ON.findall(value, 0, 40)))
    return bits


def is_random(value: str) -> bool:
    """Whether the whole of `value` is about as random as hexadecimal digits, or more."""
    return len(value) >= 8 and surprise(value) >= min(len(value) // 4, 18) and not is_filler(value)


def is_scrambled(value: str) -> bool:
    """Whether it is a generated password, whatever syntax its symbols happen to spell."""
    return has_random_runs(value) or has_random_symbols(value)


def has_random_runs(value: str) -> bool:
    """Of letters and digits. Short ones do not count, since minified code is full of them."""
    return surprise(" ".join(_LONG_RUNS.findall(value, 0, 96))) >= _RANDOM_RUNS_BITS


def has_random_symbols(value: str) -> bool:
    """As a password manager draws them, from all of ASCII. That leaves only short runs."""
    sample = value[:_SYMBOLS_SAMPLE]
    has_one_case = sample.islower() or sample.isupper()
    if len(sample) < (_SHORTEST_IN_ONE_CASE if has_one_case else _SHORTEST_WITH_SYMBOLS):
        return False
    if _RANGE_OR_CALL.search(sample):
        return False
    return surprise_with_symbols(sample) >= len(sample) * _BITS_EACH


def surprise_with_symbols(value: str) -> float:
    """The bits by which `value` is likelier to be drawn from all of ASCII than to be code."""
    rows: list[str] = evidence_file("character_pairs", _character_rows)
    codes = [ord(char) - ord("!") for char in value[:_SYMBOLS_SAMPLE]]
    return sum(
        [
            int(rows[first][second], 16) - _ASCII_BITS
            for first, second in set(zip(codes, codes[1:], strict=False))  # noqa: RUF007
            if 0 <= first < len(rows) and 0 <= second < len(rows)
        ]
    )


def _character_rows(data: dict[str, Any]) -> list[str]:
    return list(data["costs"].split())


def is_identifier(value: str) -> bool:
    """Whether it is all words, as `notifications_api` and `CacheKeyValue2` are."""
    if not _WITHOUT_DIGITS.match(value):
        return False
    sample = value[:_SAMPLE]
    has_long_pieces = len(sample) >= _MEAN_WORD * len(PIECES.findall(sample))
    return has_long_pieces and surprise(sample) < len(sample) // 8


def has_random_stretch(value: str) -> bool:
    """Not padding, counting or words after a prefix, as documentation and identifiers have.

    One random stretch is enough, so that filler added to a real token does not hide it. The
    bar rises with length as far as it can while under 1 in 10,000 random tokens miss it.
    """
    sample = value[:_SAMPLE]
    needed = _NEEDED_BITS[len(sample)] if len(sample) < len(_NEEDED_BITS) else _NEEDED_BITS[-1]
    if spells_placeholder(sample):
        needed = min(2 * needed + 8, 40)
        sample = _without_regularity(sample)
    table = evidence_file("letter_pairs", _pair_table)
    stretch = row = end = 0
    for position in sample.encode("ascii", "replace").translate(_POSITIONS):
        stretch += table[row + position] - _OFFSET
        row, end = position * 256, end + 1
        if stretch < 0:
            stretch = 0
        elif stretch >= needed:
            if sample.find(sample[end - 3 : end], 0, end - 1) < 0:  # it is no repeat: Xq7Xq7
                return True
            stretch = 0
    return False


def _without_regularity(value: str) -> str:
    """Blank out repeated pairs, and counting in every second character, as in a1b2c3."""
    lowered, kept = value.lower(), list(value)
    for at in range(len(value)):
        if lowered[at : at + 5 : 2] in _COUNTING or value.find(value[at : at + 2]) < at:
            kept[at] = " "
    return "".join(kept)


def is_filler(value: str) -> bool:
    """Repeats, or runs along the alphabet or the keyboard."""
    lowered = value[:96].lower()
    if len(set(lowered)) <= min(len(lowered) // 4, 5) or lowered in _SEQUENCES:
        return True
    if len(lowered) < 8:
        return False
    if lowered[::2] == lowered[1::2]:  # 11223344
        return True
    steps = [lowered[i : i + 3] for i in range(len(lowered) - 2)]
    regular = sum([step in _SEQUENCES or step[0] == step[1] == step[2] for step in steps])
    return regular * 2 > len(steps) or len(set(steps)) * 2 < len(steps)


def _pairs(value: str) -> memoryview:
    """Each pair of neighbours, as its index in the table."""
    positions = value[:_SAMPLE].encode("ascii", "replace").translate(_POSITIONS) or b"\0"
    pairs = bytearray(2 * len(positions) - 2)
    high = sys.byteorder == "little"  # which byte of two holds the row
    pairs[high::2], pairs[1 - high :: 2] = positions[:-1], positions[1:]
    return memoryview(pairs).cast("H")


def _pair_table(data: dict[str, Any]) -> bytes:
    costs = [[int(cost) for cost in row.split()] for row in data["costs"].splitlines()]
    table = bytearray(256 * len(_ALPHABET))
    for row, first in enumerate(_ALPHABET):
        for column, second in enumerate(_ALPHABET):
            table[row * 256 + column] = _OFFSET + _pair_bits(first, second, costs)
    return bytes(table)


def _pair_bits(first: str, second: str, costs: list[list[int]]) -> int:
    if " " in (first, second):
        return -1 if second == " " else 0
    if first == second or (first + second).lower() in _COUNTING:
        return _REGULAR_BITS
    if first.isdigit() or second.isdigit():
        return _DIGIT_BITS if (first + second).isdigit() else _MIXED_BITS
    row, column = ord(first) % 32, ord(second) % 32
    starts_word = first.islower() and second.isupper()
    cost = costs[row][0] + costs[0][column] if starts_word else costs[row][column]
    return max(_LEAST_BITS, min(cost - _RANDOM_BITS, _MOST_BITS))
