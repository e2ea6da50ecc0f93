"""The quick search that says where a text may hold one of the user's own secrets."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import compress, count

from secretgate.engine.finding import Finding
from secretgate.engine.known_matches import known_findings, own_entries, verbatim
from secretgate.engine.known_spellings import encoded_spellings, escaped_spellings
from secretgate.engine.known_value import ENTRY, SEED, KnownValue, squeeze

_SHORTEST_DECODED = 18  # the engine decodes no base64 or hex that stands for fewer characters
_LONGEST_PASSWORD = 64  # a longer value has seeds enough between its symbols
_UNRESERVED = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~"
_GRAM = 4  # bytes that are looked up as one integer


class KnownIndex:
    """Values to find wherever they stand. Threads may share one."""

    def __init__(self, values: Iterable[KnownValue | str]) -> None:
        self.at_home: dict[str, set[str]] = {}  # for some files, the values that belong there
        self.entries: list[KnownValue] = []
        by_text: dict[str, KnownValue] = {}
        for given in values:
            value = KnownValue(given) if isinstance(given, str) else given
            if value.hunt == ENTRY:
                self.entries.append(value)
            elif value.text.strip() and value.text not in by_text:
                by_text[value.text] = value
                for other in _other_spellings(value):
                    by_text.setdefault(other.text, other)
        self.values = list(by_text.values())
        self.squeezed = [squeeze(value.text[value.prefix :]) for value in self.values]
        self.joined = b"\0".join(self.squeezed)
        pairs = zip(self.values, self.squeezed, strict=True)
        self.seedless = [value for value, own in pairs if len(own) < SEED]
        self._grams: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self.values or self.entries)

    def prepare_for_bulk(self, cache: str) -> None:
        """Much text is to come, so a costly start would pay."""

    def may_be_in(self, data: bytes) -> bool:
        """False if `find` would surely find nothing in this UTF-8."""
        return bool(self)

    def find(self, text: str, at_home: Collection[str] = ()) -> list[Finding]:
        """Each value and piece in `text`, but for the values `at_home`. They may overlap."""
        found = own_entries(self.entries, text) if self.entries else []
        data = squeeze(text)
        # Indexing costs more than looking up, so a short text is first tried the other way round.
        is_short = len(data) < len(self.joined) and not self._grams
        if not self.joined or (is_short and not any(_seeds(self.joined, data, _grams(data)))):
            seeds = []
        else:
            self._grams = self._grams or _grams(self.joined)
            seeds = list(_seeds(data, self.joined, self._grams))
        for value in self.seedless:
            found += verbatim(value, text) if value.text in text else ()
        if seeds:
            found += known_findings(self.values, self.squeezed, text, seeds)
        return [finding for finding in found if finding.value(text) not in at_home]


def _other_spellings(value: KnownValue) -> list[KnownValue]:
    text = value.text
    others = encoded_spellings(value) if len(text) < _SHORTEST_DECODED else []
    if len(text) <= _LONGEST_PASSWORD and not text.isalnum() and text.strip(_UNRESERVED):
        others += escaped_spellings(value)
    return others


def _integers(data: bytes, start: int) -> memoryview:
    return memoryview(data)[start : len(data) - (len(data) - start) % _GRAM].cast("I")


def _grams(data: bytes) -> set[int]:
    """Every four bytes in a row."""
    shifts = range(_GRAM if len(data) >= SEED else 0)
    return set().union(*[_integers(data, start) for start in shifts])


def _seeds(data: bytes, other: bytes, other_grams: set[int]) -> Iterator[tuple[int, bytes]]:
    """The stretches of SEED bytes that `data` shares with `other`, and where each starts.

    Any such stretch covers four bytes at a multiple of four, so only those are looked up.
    """
    for aligned in compress(count(0, _GRAM), map(other_grams.__contains__, _integers(data, 0))):
        for start in range(max(0, aligned + _GRAM - SEED), min(aligned, len(data) - SEED) + 1):
            if data[start : start + SEED] in other:
                yield start, data[start : start + SEED]
                break
