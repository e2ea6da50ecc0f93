"""Finds known values only where they stand whole, at the speed that a scan of many files needs."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from secretgate.engine.finding import Finding
from secretgate.engine.known_index import KnownIndex
from secretgate.engine.known_matches import whole_finding
from secretgate.engine.known_value import KnownValue
from secretgate.engine.prefilter import Prefilter
from secretgate.rules.outline import literal
from secretgate.system.hyperscan_library import load_hyperscan

_ANCHOR = 16  # characters of each value that hyperscan looks for


class VerbatimIndex(KnownIndex):
    """For one thread. Its hyperscan database holds parts of the values, so it is never stored."""

    def __init__(self, values: Iterable[KnownValue], at_home: dict[str, set[str]]) -> None:
        super().__init__(values)
        self.at_home = at_home
        self._by_text = {value.text: value for value in self.spellings(True, True, False)}
        self._prefilter = Prefilter(self._by_text)
        self._database: Any = None

    def prepare_for_bulk(self, cache: str) -> None:
        if self.values and not self._database and (library := load_hyperscan(cache)):
            anchors = {
                literal(v.text[v.prefix :][:_ANCHOR]).encode() for v in self._by_text.values()
            }
            self._database = library.Database()
            self._database.compile(expressions=[*anchors], flags=library.HS_FLAG_SINGLEMATCH)

    def may_be_in(self, data: bytes) -> bool:
        if not self._database:
            return bool(self.values)
        found: list[int] = []
        self._database.scan(data, lambda number, *_: found.append(number))
        return bool(found)

    def find(self, text: str, at_home: Collection[str] = ()) -> list[Finding]:
        if not self.may_be_in(text.encode("utf-8", "surrogatepass")):
            return []
        return [
            whole_finding(self._by_text[value], last + 1 - len(value))
            for last, value in self._prefilter.hits(text)
            if value not in at_home
        ]
