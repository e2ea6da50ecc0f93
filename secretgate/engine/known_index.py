"""The quick search that says where a text may hold one of the user's own secrets."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from secretgate.engine.encoded_runs import SHORT_ENCODED_TEXT
from secretgate.engine.finding import Finding
from secretgate.engine.known_matches import own_entries
from secretgate.engine.known_seeds import SeedTable
from secretgate.engine.known_spellings import encoded_spellings, escaped_spellings, numbers_in_hex
from secretgate.engine.known_value import ENTRY, KEY, KnownValue
from secretgate.rules.pattern import quick
from secretgate.system.hyperscan_library import load_hyperscan

_MUCH_TEXT = 20_000  # characters; searching more for a sign of respelling costs more than it saves
_UNRESERVED = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~"
_SHORTEST_DECODED = 18  # the engine decodes no base64 or hex that stands for fewer characters
_SYMBOLS = b"!#%&()*-./:;<=>?@[]^_`{}~"  # those that are no layout
_BLANKED_SYMBOLS = bytes.maketrans(_SYMBOLS, bytes(len(_SYMBOLS)))
_LONG_RUN = 8
_LONGEST_PASSWORD = 64  # a longer value has seeds enough between its symbols
_SHORT_ENCODED = quick(SHORT_ENCODED_TEXT)
_LONG_HEX = quick(r"[0-9A-Fa-f]{60}")  # longer than a commit's id
_ESCAPE = quick(r"%[2-7][\dA-F]|&#?\w+;|\\u00")


class KnownIndex:
    """Values to find wherever they stand. Threads may share one."""

    def __init__(self, values: Iterable[KnownValue | str]) -> None:
        self.at_home: dict[str, set[str]] = {}  # for some files, the values that belong there
        given = [KnownValue(value) if isinstance(value, str) else value for value in values]
        self.entries = [value for value in given if value.hunt == ENTRY]
        self.values = _distinct([value for value in given if value.hunt != ENTRY])
        self._short = [value for value in self.values if len(value.text) < _SHORTEST_DECODED]
        self._with_symbols = [value for value in self.values if _has_symbols(value.text)]
        self._keys = [value for value in self.values if value.hunt == KEY]
        self._has_accents = not all(value.text.isascii() for value in self._with_symbols)
        self._tables: dict[tuple[bool, ...], SeedTable] = {}
        self._hyperscan: Any = None

    def __bool__(self) -> bool:
        return bool(self.values or self.entries)

    def spellings(self, encoded: bool, escaped: bool, in_hex: bool) -> list[KnownValue]:
        """The values, and their other spellings that the general search would miss."""
        others = [encoded_spellings(value) for value in self._short if encoded]
        others += [escaped_spellings(value) for value in self._with_symbols if escaped]
        others += [numbers_in_hex(key) for key in self._keys if in_hex]
        others.append([blanked for value in self.values for blanked in _without_symbols(value)])
        return _distinct(self.values + [other for own in others for other in own])

    def prepare_for_bulk(self, cache: str) -> None:
        """Much text is to come, so a costly start would pay."""
        self._hyperscan = self._hyperscan or load_hyperscan(cache)

    def may_be_in(self, data: bytes) -> bool:
        """False if `find` would surely find nothing in this UTF-8."""
        return bool(self)

    def find(self, text: str, at_home: Collection[str] = ()) -> list[Finding]:
        """Each value and piece in `text`, but for the values `at_home`. They may overlap."""
        needs_all = len(text) > _MUCH_TEXT or self._has_accents
        encoded = bool(self._short and (needs_all or _SHORT_ENCODED.search(text)))
        escaped = bool(self._with_symbols and (needs_all or _has_escape(text)))
        in_hex = bool(self._keys and (needs_all or _LONG_HEX.search(text)))
        if (wanted := (encoded, escaped, in_hex)) not in self._tables:
            self._tables[wanted] = SeedTable(self.spellings(*wanted))
        found = self._tables[wanted].find(text, self._hyperscan)
        found += own_entries(self.entries, text) if self.entries else ()
        return [finding for finding in found if finding.value(text) not in at_home]


def _distinct(values: list[KnownValue]) -> list[KnownValue]:
    """Of those with one text, the first."""
    return list({value.text: value for value in reversed(values) if value.text.strip()}.values())


def _has_symbols(text: str) -> bool:
    data = text.encode(errors="replace")
    return len(text) <= _LONGEST_PASSWORD and bool(data.translate(None, _UNRESERVED))


def _without_symbols(value: KnownValue) -> list[KnownValue]:
    """A value of short runs would have no seed left, once a program changed what parts them."""
    text = value.text
    if len(text) > _LONGEST_PASSWORD or text.isalnum() or not text.isascii():
        return []
    blanked = text.encode().translate(_BLANKED_SYMBOLS).decode()
    has_short_runs = blanked.count("\0", value.prefix) * _LONG_RUN > len(text) - value.prefix
    return [KnownValue(blanked, value.name, value.path, value.hunt, value.prefix)] * has_short_runs


def _has_escape(text: str) -> bool:
    return ("%" in text or "&" in text or "\\u" in text) and _ESCAPE.search(text) is not None
