"""Tells whether a text holds something that a rule reads as a whole, such as a table or a key.

Without one, what is found at a place depends only on the lines around it.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

from secretgate.engine import tables
from secretgate.engine.bulk import BulkMatches
from secretgate.engine.search import PATTERN_REACH, Search
from secretgate.rules.config import Config
from secretgate.rules.pattern import quick
from secretgate.rules.rule import DECODERS, FORMATS

_LOCAL_MATCHERS = (
    *FORMATS,
    *DECODERS,
    *("named", "url", "url-path", "dsn", "scheme", "option", "positional", "phrase", "pgpass"),
    *("key-argument", "any-argument"),
)
_TABLE, _SQL, _OTHER = "column", "sql-row", "other"
_END_OF_SQL_STRING = quick(r"'\s*[,)]")


class Structures:
    def __init__(self, config: Config) -> None:
        self._config = config

    def kinds_in(self, text: str, matches: BulkMatches | None) -> set[str]:
        """The matchers that may read far in `text`, on which the bulk prefilter gave `matches`."""
        if matches is None or matches.found is None:
            return {_OTHER} if any(word in text for word in self._words) else set()
        numbers = {number for _, number in matches.found} - self._local_rules
        kinds = {self._matchers.get(number, _OTHER) for number in numbers}
        if _TABLE in kinds and not self._has_long_table(text, matches):
            kinds.remove(_TABLE)
        return kinds

    def _has_long_table(self, text: str, matches: BulkMatches) -> bool:
        if not (proposed := matches.proposals(text)):
            return True
        for number, spans in proposed[0].items():
            for start, _ in spans if self._matchers[number] == _TABLE else ():
                search = Search(text, None, self._config, (), lambda _: [])
                candidate: Any = start, None
                list(tables.in_columns(search, self._config.rule_at(number), iter([candidate])))
                rows = text.find("\n", start, search.resume)  # it has read up to `resume`
                if rows >= 0 and search.resume > rows + PATTERN_REACH:
                    return True
        return False

    @cached_property
    def _matchers(self) -> dict[int, str]:
        return {number: rule.matcher for number, rule in enumerate(self._config.rules())}

    @cached_property
    def _local_rules(self) -> set[int]:
        return {number for number, name in self._matchers.items() if name in _LOCAL_MATCHERS}

    @cached_property
    def _words(self) -> set[str]:
        rules = self._config.rules()
        return {
            word for rule in rules if rule.matcher not in _LOCAL_MATCHERS for word in rule.words
        }


def may_bear_on(kinds: set[str], part: bytes, whole: bytes) -> bool:
    """Whether structures of these kinds, elsewhere in `whole`, could mark a secret in `part`."""
    if kinds == {_SQL}:  # many a manual defines a table of users
        return b"stdin;" in whole or bool(_END_OF_SQL_STRING.search(part.decode("latin-1")))
    return bool(kinds)
