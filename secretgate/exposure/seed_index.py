"""Finds known values and their pieces in gigabytes of text."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from secretgate.engine.finding import KNOWN, Finding
from secretgate.engine.known_index import KnownIndex
from secretgate.engine.known_matches import known_findings, verbatim
from secretgate.engine.known_pieces import SHORTEST_PIECE
from secretgate.engine.known_value import SEED, WHOLE, KnownValue, squeeze, squeeze_bytes
from secretgate.rules.rule import HIGH
from secretgate.system.hyperscan_library import load_hyperscan

_STRIDE = SHORTEST_PIECE - SEED - 2  # every piece holds a seed, even with a symbol or two in it
_MOST_OWNERS = 32  # of one seed; a value that shares it with more has others of its own
_LONG_SEED = 16  # of a value that is only hunted whole


class SeedIndex(KnownIndex):
    """For one thread. Its hyperscan database holds parts of the values, so it is never stored."""

    def __init__(self, values: Iterable[KnownValue]) -> None:
        super().__init__(values)
        self._spellings = self.spellings(encoded=True, escaped=True, in_hex=True)
        self._squeezed = [squeeze(value.text[value.prefix :]) for value in self._spellings]
        pairs = list(zip(self._spellings, self._squeezed, strict=True))
        self._seedless = [value for value, own in pairs if len(own) < SEED]
        self._owners: dict[bytes, list[int]] = {}  # the numbers of each seed's spellings
        for number, (value, own) in enumerate(pairs):
            for seed in _seeds(value, own):
                self._owners.setdefault(seed, []).append(number)
        self._seeds = list(self._owners)
        self._database: Any = None

    def prepare_for_bulk(self, cache: str) -> None:
        if self._seeds and not self._database and (library := load_hyperscan(cache)):
            self._database = library.Database()
            ids = list(range(len(self._seeds)))
            self._database.compile(expressions=self._seeds, ids=ids, flags=0, literal=True)

    def may_be_in(self, data: bytes) -> bool:
        if not self._database or self._seedless:
            return bool(self.values)
        return bool(self._matches(squeeze_bytes(data)))

    def find(self, text: str, at_home: Collection[str] = ()) -> list[Finding]:
        if not self.values:
            return []
        if self._database:
            ends = self._matches(squeeze(text))
            seeds = sorted([(end - len(seed), seed) for end, seed in ends])
            near = sorted({n for _, seed in seeds for n in self._owners[seed][:_MOST_OWNERS]})
            values, squeezed = [self._spellings[n] for n in near], [self._squeezed[n] for n in near]
            found = known_findings(values, squeezed, text, seeds) if seeds else []
            found += [finding for value in self._seedless for finding in verbatim(value, text)]
        else:
            found = super().find(text)
        # Two values may share a stretch. Where one stands whole, the other was not exposed.
        whole = {at for f in found if f.kind == KNOWN for at in range(f.start, f.end)}
        return [
            f
            for f in found
            if f.kind == KNOWN or (f.confidence == HIGH and not {f.start, f.end - 1} <= whole)
        ]

    def _matches(self, data: bytes) -> list[tuple[int, bytes]]:
        found: list[tuple[int, bytes]] = []
        self._database.scan(data, lambda n, _, end, *__: found.append((end, self._seeds[n])))
        return found


def _seeds(value: KnownValue, squeezed: bytes) -> list[bytes]:
    if len(squeezed) < SEED:
        return []
    if value.hunt == WHOLE:
        return [squeezed[:_LONG_SEED], squeezed[-_LONG_SEED:]]
    last = len(squeezed) - SEED
    return [squeezed[at : at + SEED] for at in (*range(0, last, _STRIDE), last)]
