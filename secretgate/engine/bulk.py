"""The prefilter for many files, or much text: hyperscan proposes places, straight from bytes."""

from __future__ import annotations

import threading
from typing import Any, TypeAlias

from secretgate.engine.dump_lines import LONGEST_CELLS
from secretgate.engine.dump_outlines import DUMP_OUTLINES
from secretgate.engine.encoded_runs import BASE64_IN_CODE, BASE64_TEXT, HEX_TEXT, long_runs
from secretgate.engine.finding import merge_spans
from secretgate.engine.prefilter import Prefilter, fold
from secretgate.engine.search import PATTERN_REACH, Span
from secretgate.rules.config import Config
from secretgate.rules.keywords import KeywordSpans
from secretgate.rules.outline import TO_WORD_END, any_case, literal, outlines
from secretgate.rules.rule import FORMATS, USER_KEYWORD, Rule
from secretgate.startup.process import checksum
from secretgate.system import cache, files
from secretgate.system.hyperscan_library import load_hyperscan
from secretgate.system.locations import PACKAGE

Matches: TypeAlias = list[tuple[int, int]]  # each one's end and id

_ENCODED, _DUMP, _DENIED = range(1 << 24, (1 << 24) + 3)  # ids past the rules' numbers
_LOOK_BACK = PATTERN_REACH + 40  # from the last word of a match to the start of its keyword
_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
# The modules whose code decides what a database holds.
_SOURCES = (
    "engine/bulk",
    "engine/dump_lines",
    "engine/dump_outlines",
    "engine/encoded_runs",
    "rules/outline",
)
_HEADER = 32  # bytes of a stored database
_FEW_WORDS = 8  # so many are found sooner one by one than by an automaton
_FOLDS_TO_ASCII = "\u0130", "\u212a"
# Past so many, one pass of the ordinary prefilter is quicker and needs less memory.
_FEWEST_MATCHES, _MOST_MATCHES, _MAX_RULES = 100_000, 1_100_000, 40


def bulk_prefilter(
    config: Config, deny_words: list[str], in_code: bool, dumps: bool = False
) -> BulkPrefilter | None:
    """None where hyperscan is missing, or cannot run on this processor."""
    library = load_hyperscan(config.cache)
    return library and BulkPrefilter(library, config, deny_words, in_code, dumps)


class BulkPrefilter:
    """Every rule's outline in one hyperscan database, for source code or for other text."""

    def __init__(
        self, library: Any, config: Config, deny_words: list[str], in_code: bool, dumps: bool
    ) -> None:
        self._library = library
        self._config = config
        self._deny_words = deny_words
        self._dumps = dumps
        self._prefilters: dict[int, Prefilter] = {}
        self._scanning = threading.Lock()  # a database has one scratch space
        inputs = repr([PACKAGE, config.fingerprint(), deny_words, in_code, dumps])
        name = f"hyperscan/{checksum(files.encode(inputs))}"
        inputs += cache.versions_of(
            [library.__file__, *(f"{PACKAGE}/{name}.py" for name in _SOURCES)]
        )
        try:
            self._load(_stored_databases(config.cache, name, inputs))
        except (LookupError, library.error):  # also if a shared home has another processor's
            self._load(compiled := self._compile(in_code))
            _store_databases(config.cache, name, inputs, compiled)

    def _load(self, dumps: list[tuple[bytes, bytes]]) -> None:
        databases = []
        for first_bytes, dump in dumps:
            database = self._library.loadb(dump, self._library.HS_MODE_BLOCK)
            database.scratch = self._library.Scratch(database)
            databases.append((first_bytes, database))
        (_, self._database), *self._occasional = databases

    def _compile(self, in_code: bool) -> list[tuple[bytes, bytes]]:
        """The main database, then others with the bytes without which they cannot match."""
        rules = self._config.rules()
        folding = [literal(char) for char in _FOLDS_TO_ASCII]
        by_id = {
            number: outlines(rule, in_code) + (folding if rule.matcher == USER_KEYWORD else [])
            for number, rule in enumerate(rules)
        }
        shapes = HEX_TEXT, BASE64_IN_CODE if in_code else BASE64_TEXT
        by_id[_ENCODED] = [f"(?:{shape}){TO_WORD_END}" for shape in shapes]
        by_id[_DUMP] = DUMP_OUTLINES if self._dumps else []
        if self._deny_words:  # thousands of words under one id take seconds to compile
            words = [*map(any_case, self._deny_words), *folding]
            by_id |= {_DENIED + index: [word] for index, word in enumerate(words)}
        # A keyword of one character costs a pass of its own, which most texts can be spared.
        groups = {b"": by_id}
        for number, rule in enumerate(rules):
            if rule.matcher not in FORMATS and any(len(w.encode()) == 1 for w in rule.words):
                first_bytes = bytes({word.encode()[0] for word in rule.words})
                groups.setdefault(first_bytes, {})[number] = by_id.pop(number)
        return [(first_bytes, self._dump(group, rules)) for first_bytes, group in groups.items()]

    def _dump(self, by_id: dict[int, list[str]], rules: list[Rule]) -> bytes:
        ids = [number for number, sources in by_id.items() for _ in sources]
        # One match says enough where the whole text is then searched.
        once = [n >= _DENIED or (n < _ENCODED and rules[n].matcher in FORMATS) for n in ids]
        database = self._library.Database()
        database.compile(
            expressions=[source.encode() for sources in by_id.values() for source in sources],
            ids=ids,
            flags=[self._library.HS_FLAG_SINGLEMATCH * flag for flag in once],
        )
        dump: bytes = self._library.dumpb(database)
        return dump

    def matches(self, data: bytes, errors: str) -> BulkMatches:
        """`errors` is the handler under which `data` decodes to the text."""
        found: Matches = []
        try:
            with self._scanning:
                self._database.scan(data, _keep, 0, found)
                for first_bytes, database in self._occasional:
                    if any(map(data.__contains__, first_bytes)):
                        database.scan(data, _keep, 0, found)
        except self._library.ScanTerminated:
            return BulkMatches(self, None, data, errors)
        return BulkMatches(self, found, data, errors)

    def word_spans(self, number: int, text: str, ends: list[int]) -> list[Span]:
        """Where a rule's words stand, at least those that led to matches with these `ends`."""
        rule = self._config.rule_at(number)
        if rule.matcher in FORMATS:
            windows = [(0, len(text))]
            text = fold(text) if rule.matcher == USER_KEYWORD else text
            if len(rule.words) <= _FEW_WORDS:
                return _places_of(rule.words, text)
        else:
            windows = _windows_before(text, ends)
        if number not in self._prefilters:
            self._prefilters[number] = Prefilter(rule.words)
        spans = [
            (low + last + 1 - len(word), low + last + 1)
            for low, high in windows
            for last, word in self._prefilters[number].hits(text[low:high])
        ]
        return sorted(spans)


class BulkMatches:
    """What hyperscan matched in one text. `found` is None if it gave up on too many matches."""

    def __init__(
        self, prefilter: BulkPrefilter, found: Matches | None, data: bytes, errors: str
    ) -> None:
        self.found = found
        self._prefilter = prefilter
        self._data = data
        self._errors = errors

    def proposals(self, text: str) -> tuple[KeywordSpans, list[Span], bool, list[Span]] | None:
        """The keywords and encoded runs to try, whether a deny word may be there, and the dumps.

        None where the ordinary prefilter is quicker.
        """
        matches, ends = self.found, dict[int, list[int]]()
        if matches is None:
            return None
        if len(text) != len(self._data):
            matches = _in_characters(matches, self._data, self._errors)
        for end, number in matches:
            ends.setdefault(number, []).append(end)
        if len(ends) > _MAX_RULES:
            return None
        runs = _runs_at(text, sorted(ends.pop(_ENCODED, [])))
        near = LONGEST_CELLS
        dumps = [(max(0, end - near), end + near) for end in sorted(ends.pop(_DUMP, []))]
        keywords = {
            number: self._prefilter.word_spans(number, text, places)
            for number, places in ends.items()
            if number < _DENIED
        }
        return keywords, runs, max(ends, default=0) >= _DENIED, merge_spans(dumps)


def _store_databases(folder: str, name: str, inputs: str, dumps: list[tuple[bytes, bytes]]) -> None:
    for number, (_, dump) in enumerate(dumps):
        cache.store_unchecked(folder, f"{name}.{number}", dump)
    cache.store(folder, name, inputs, [(first, dump[:_HEADER]) for first, dump in dumps])


def _stored_databases(folder: str, name: str, inputs: str) -> list[tuple[bytes, bytes]]:
    """Each header has a checksum, which hyperscan tests on loading."""
    headers = cache.load(folder, name, inputs) or []
    dumps = [
        (first, dump)
        for number, (first, header) in enumerate(headers)
        if (dump := cache.load_unchecked(folder, f"{name}.{number}")).startswith(header)
    ]
    if not dumps or len(dumps) < len(headers):
        raise LookupError
    return dumps


def _windows_before(text: str, ends: list[int]) -> list[Span]:
    """Where the keywords of the matches with these `ends` can stand."""
    windows, low, high = [], 0, 0
    for end in sorted(ends):
        if end - high > _LOOK_BACK:
            near = end - _LOOK_BACK
            start = high if text[near : end - 1].isalnum() else near  # spares copying the gap
            last_word = start + len(text[start : end - 1].rstrip(_ALPHANUMERIC))
            if last_word - _LOOK_BACK > high:
                windows += [(low, high)] if high else []
                low = last_word - _LOOK_BACK
        high = end
    return [*windows, (low, high)]


def _places_of(words: list[str], text: str) -> list[Span]:
    """Words of one size that start alike, as ghp_ and gho_ do, share a pass."""
    groups: dict[tuple[str, int], list[str]] = {}
    for word in words:
        groups.setdefault((word[:2], len(word)), []).append(word)
    spans = []
    for (stem, size), group in groups.items():
        start, stem = -1, stem if group[1:] else group[0]
        while (start := text.find(stem, start + 1)) >= 0:
            if text[start : start + size] in group:
                spans.append((start, start + size))
    return sorted(spans)


def _keep(number: int, start: int, end: int, flags: int, found: Matches) -> bool:
    """Say whether to give up."""
    found.append((end, number))
    return len(found) > _FEWEST_MATCHES and len(found) > min(end // 4, _MOST_MATCHES)


def _runs_at(text: str, ends: list[int]) -> list[Span]:
    """The long runs on the lines where a match ends. A lock file has thousands on others."""
    runs: list[Span] = []
    high = 0
    for inside in (end - 2 for end in ends):  # a match may take in the character after its run
        if inside >= high:
            low, high = (
                text.rfind("\n", high, inside) + 1,
                text.find("\n", inside) % (len(text) + 1),
            )
            runs += [(low + start, low + end) for start, end in long_runs(text[low:high])]
    return runs


def _in_characters(matches: Matches, data: bytes, errors: str) -> Matches:
    converted, position, characters = [], 0, 0
    for end, number in sorted(matches):
        limit = min(end + 3, len(data))
        while end < limit and 0x80 <= data[end] < 0xC0:  # to the end of a character
            end += 1
        if end > position:
            characters += len(data[position:end].decode("utf-8", errors))
            position = end
        converted.append((characters, number))
    return converted
