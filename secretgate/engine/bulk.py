"""The engine for many files: hyperscan proposes the places, straight from the bytes."""

from secretgate.engine import filekind
from secretgate.engine.finding import Finding, merge_spans
from secretgate.engine.prefilter import every_hit, fold, long_runs
from secretgate.engine.scan import BASE64_IN_CODE, BASE64_TEXT, GATE_REACH, HEX_TEXT, Engine, Search
from secretgate.rules.cache import cached, versions_of
from secretgate.rules.config import FORMATS, USER_KEYWORD, Rule
from secretgate.system import files, native
from secretgate.system.places import PACKAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from secretgate.engine.scan import Hits, Span

_ENCODED, _LITERAL = 1 << 30, (1 << 30) + 1  # the ids that are no rule's number
_LOOK_BACK = GATE_REACH + 40  # from the end of a match to the start of its keyword
_FOLDS_TO_ASCII = "\u0130", "\u212a"
_MAX_HITS = 20_000  # past so many, the ordinary prefilter is as quick and needs less memory


class BulkEngine:
    """Gives the findings of `engine.scan`, for many files, without decoding the clean ones."""

    def __init__(self, engine: Engine, cache: str) -> None:
        self._engine = engine
        self._rules = engine.config.rules()
        self._scanners = []  # for other files, then for source code
        # Known values must not reach the cache, and random strings have no gate.
        if not engine.known and not engine.entropy:
            library = native.extension("hyperscan", "_hs_ext")
            sources = [library.__file__, __file__, f"{PACKAGE}/engine/scan.py"]
            inputs = engine.config.fingerprint() + repr(engine.deny_words)
            name = "hyperscan-" + native.checksum(files.encode(PACKAGE + inputs))[:2]
            inputs += versions_of([*sources, f"{PACKAGE}/rules/outline.py"])
            for dump in cached(cache, name, inputs, lambda: self._compile(library)):
                database = library.loadb(dump, library.HS_MODE_BLOCK)
                database.scratch = library.Scratch(database)
                self._scanners.append(database.scan)
            self._stopped = library.ScanTerminated

    def scan(self, data: bytes, path: str | None) -> tuple[str, list[Finding]]:
        """The text of UTF-8 `data` and its findings. With no findings the text may be empty."""
        engine = self._engine
        matches = self._matches(data, path) if self._scanners else None
        if matches == [] and not engine.rules_for_file(path):
            return "", []
        text = data.decode("utf-8", "surrogateescape")
        if matches is None:
            return text, engine.scan(text, path)
        ends: dict[int, list[int]] = {}
        for end, number in matches if len(text) == len(data) else _in_characters(matches, data):
            ends.setdefault(number, []).append(end)
        runs = long_runs(text) if ends.pop(_ENCODED, None) else []
        found = engine.literals(text) if ends.pop(_LITERAL, None) else []
        hits: Hits = {n: _word_spans(self._rules[n], text, places) for n, places in ends.items()}
        return text, Search(engine, text, path).confirm(hits, runs, found)

    def _matches(self, data: bytes, path: str | None) -> list[tuple[int, int]] | None:
        """Each match as (end, id), or None if there are too many."""
        matches: list[tuple[int, int]] = []

        def keep(number: int, start: int, end: int, flags: int, context: object) -> bool:
            matches.append((end, number))
            return len(matches) > _MAX_HITS

        try:
            self._scanners[bool(path and filekind.is_code(path))](data, keep)
        except self._stopped:
            return None
        return matches

    def _compile(self, library: "Any") -> list[bytes]:
        from secretgate.rules.outline import any_case, literal, outlines

        deny_words = [f"(?i){any_case(word)}" for word in self._engine.deny_words]
        folding = [literal(char) for char in _FOLDS_TO_ASCII]
        dumps = []
        for in_code in (False, True):
            by_id = {n: outlines(rule, in_code) for n, rule in enumerate(self._rules)}
            by_id[_ENCODED] = [HEX_TEXT, BASE64_IN_CODE if in_code else BASE64_TEXT]
            by_id[_LITERAL] = deny_words and deny_words + folding
            for number, rule in enumerate(self._rules):
                by_id[number] += folding if rule.matcher == USER_KEYWORD else []
            ids = [number for number, sources in by_id.items() for _ in sources]
            # One match says enough where the whole text is then searched.
            once = [n >= _ENCODED or self._rules[n].matcher in FORMATS for n in ids]
            database = library.Database()
            database.compile(
                expressions=[source.encode() for sources in by_id.values() for source in sources],
                ids=ids,
                flags=[library.HS_FLAG_SINGLEMATCH * flag for flag in once],
            )
            dumps.append(library.dumpb(database))
        return dumps


def _in_characters(matches: list[tuple[int, int]], data: bytes) -> list[tuple[int, int]]:
    converted, position, characters = [], 0, 0
    for end, number in sorted(matches):
        limit = end + 3
        while data[end : end + 1] >= b"\x80" and data[end] < 0xC0 and end < limit:
            end += 1  # to the end of a character
        if end > position:
            characters += len(data[position:end].decode("utf-8", "surrogateescape"))
            position = end
        converted.append((characters, number))
    return converted


def _word_spans(rule: Rule, text: str, ends: list[int]) -> "list[Span]":
    """Where the rule's words stand, at least those that led to matches with these `ends`."""
    if rule.matcher in FORMATS:
        windows = [(0, len(text))]
        text = fold(text) if rule.matcher == USER_KEYWORD else text
    else:
        windows = merge_spans([(max(0, end - _LOOK_BACK), end) for end in sorted(ends)])
    return sorted(
        (low + last + 1 - len(word), low + last + 1)
        for low, high in windows
        for last, word in every_hit(rule.words, text[low:high])
    )
