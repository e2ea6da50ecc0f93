"""Finds the seeds of known values: short stretches that a text and a value have in common."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from secretgate.engine.finding import Finding
from secretgate.engine.known_matches import known_findings, verbatim
from secretgate.engine.known_value import SEED, KnownValue, squeeze
from secretgate.rules.pattern import quick

# Each pattern stands under its first character, to which a search can skip.
_SPELLED_NULS = {"\\": quick(r"\\(x00|u0000).\\\1.\\\1"), "^": quick(r"\^(@).\^@.\^@")}
_NUL_SPELLINGS, _SHORT_TEXT = ("\\x00", "\\u0000", "^@"), 10_000
_GRAM = 4  # bytes that are looked up as one integer
_BLOCK = 512  # grams that are looked up in one call
# Hyperscan compiles this many literals in the time that 150 KB of text take to look up. For more
# it takes a method that is ten times slower to compile.
_FEW_LITERALS, _BYTES_FOR_EACH_DATABASE = 96, 150_000


class SeedTable:
    """Threads may share one."""

    def __init__(self, values: list[KnownValue]) -> None:
        self._values = values
        self._squeezed = [squeeze(value.text[value.prefix :]) for value in values]
        self._joined = b"\0".join([*self._squeezed, b""])
        pairs = zip(values, self._squeezed, strict=True)
        self._seedless = [value for value, own in pairs if len(own) < SEED]
        self._grams: set[int] = set()

    def find(self, text: str, hyperscan: Any = None) -> list[Finding]:
        """`hyperscan` is that library, if it is loaded already."""
        text = _with_plain_nuls(text)
        data, joined = squeeze(text), self._joined
        if len(data) < len(joined) and not self._grams:
            # Indexing costs more than looking up, so only the values that may be there get it.
            in_text = _grams(data)
            shared = _seeds(joined, _places(joined, in_text), data, in_text)
            starts = {joined.rfind(0, 0, at) + 1 for at, _ in shared}
            grams = _grams(b"\0".join([joined[at : joined.find(0, at)] for at in starts]))
        else:
            grams = self._grams = self._grams or _grams(joined)
        databases = len(joined) // (_GRAM * _FEW_LITERALS) + 1
        if hyperscan and len(data) > databases * _BYTES_FOR_EACH_DATABASE:
            places = _places_by_hyperscan(data, joined, hyperscan)
        else:
            places = _places(data, grams)
        seeds = list(_seeds(data, places, joined, grams)) if grams else []
        found = known_findings(self._values, self._squeezed, text, seeds) if seeds else []
        for value in self._seedless:
            found += verbatim(value, text) if value.text in text else ()
        return found


def _with_plain_nuls(text: str) -> str:
    """UTF-16 as Python, JSON or `cat -v` shows it has a spelled NUL after each character."""
    if len(text) < _SHORT_TEXT and not any(map(text.__contains__, _NUL_SPELLINGS)):
        return text  # sooner than loading the patterns
    for sign, pattern in _SPELLED_NULS.items():
        while sign in text and (match := pattern.search(text)):
            spelled = sign + match[1]
            text = text.replace(spelled, "\0" * len(spelled))
    return text


def _integers(data: bytes, start: int) -> memoryview:
    return memoryview(data)[start : len(data) - (len(data) - start) % _GRAM].cast("I")


def _grams(data: bytes) -> set[int]:
    """Every four bytes in a row."""
    grams: set[int] = set()
    grams.update(*[_integers(data, start) for start in range(_GRAM if len(data) >= SEED else 0)])
    return grams


def _places(data: bytes, other_grams: set[int]) -> Iterator[int]:
    """Where `data` has one of these grams at a multiple of four. Every seed covers such a place."""
    grams = _integers(data, 0)
    for first in range(0, len(grams), _BLOCK):
        places: list[int] = []
        for gram in other_grams.intersection(grams[first : first + _BLOCK]):
            shared, at = gram.to_bytes(_GRAM, sys.byteorder), first * _GRAM - 1
            while (at := data.find(shared, at + 1, (first + _BLOCK) * _GRAM)) >= 0:
                places += [] if at % _GRAM else [at]
        yield from sorted(places)


def _places_by_hyperscan(data: bytes, other: bytes, hyperscan: Any) -> Iterator[int]:
    """The converse: where `data` has a gram that `other` has at a multiple of four."""
    aligned = {other[at : at + _GRAM] for at in range(0, len(other), _GRAM)}
    grams = [gram for gram in aligned if 0 not in gram]  # squeezed text holds no NUL
    places: list[int] = []
    for first in range(0, len(grams), _FEW_LITERALS):
        database = hyperscan.Database()
        database.compile(expressions=grams[first : first + _FEW_LITERALS], literal=True)
        database.scan(data, lambda number, start, end, *_: places.append(end - _GRAM))
    yield from sorted(places)


def _seeds(
    data: bytes, places: Iterable[int], other: bytes, other_grams: set[int]
) -> Iterator[tuple[int, bytes]]:
    """For each place, SEED bytes of `data` around it that `other` has, and their start."""
    for at in places:
        for start in range(max(0, at + _GRAM - SEED), min(at, len(data) - SEED) + 1):
            seed = data[start : start + SEED]
            ends = _integers(seed[:_GRAM] + seed[-_GRAM:], 0)  # cheaper to ask than `other`
            if other_grams.issuperset(ends) and seed in other:
                yield start, seed
                break
