"""The engine: a prefilter proposes places, a rule's pattern confirms them, its matcher decides."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from secretgate.engine import (
    arguments,
    credential_files,
    decoding,
    der_keys,
    escapes,
    formats,
    key_numbers,
    keyword_formats,
    kubernetes,
    margins,
    named_values,
    nearby,
    nested_tables,
    positional,
    private_keys,
    recovery_codes,
    sql_rows,
    state_files,
    tables,
)
from secretgate.engine.bulk import BulkMatches, BulkPrefilter, bulk_prefilter
from secretgate.engine.dump_lines import DUMP_LINE, may_hold_dump
from secretgate.engine.dumps import in_dumps
from secretgate.engine.encoded_runs import ENCODED_TEXT, long_runs
from secretgate.engine.file_kinds import secret_file_kind
from secretgate.engine.finding import Finding
from secretgate.engine.known_index import KnownIndex
from secretgate.engine.masks import MASK, MASK_START, is_ours, outside_masks
from secretgate.engine.overlaps import settle
from secretgate.engine.prefilter import Prefilter, fold
from secretgate.engine.random_strings import random_strings
from secretgate.engine.remasking import with_repeats
from secretgate.engine.search import (
    LAYERS,
    NARROWEST_WRAP,
    PATTERN_REACH,
    Candidate,
    Candidates,
    Note,
    Search,
    Span,
)
from secretgate.engine.wrapped_values import wrapped_rests
from secretgate.rules.config import Config
from secretgate.rules.keywords import KeywordSpans
from secretgate.rules.pattern import quick
from secretgate.rules.rule import (
    DECODERS,
    DENY_WORD,
    KEYWORD,
    KNOWN_VALUE,
    PREFIX,
    USER_KEYWORD,
    USER_PREFIX,
    Rule,
)

_BULK_TEXT = 150_000  # from here on, hyperscan saves more than it costs to load
_FEW_PREFIXES = 16
_LONGEST_MASK = 80
# The matchers that may read far from their keyword. Tables and lists say so themselves.
_READ_FAR = (
    *("private-key", "key-body", "web-key", "static-key", "key-numbers", "kubernetes", "state"),
    *("nested-rows", "sql-row", "group", "late-option", "byte-list", "recovery-codes", "der-key"),
)
_DUMP_LINE = quick(DUMP_LINE)
_ESCAPE_END = quick(
    r"(?:\\[nrtfvb0]|\\x[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|%(?:25)?[0-9A-Fa-f]{2}|\[[0-9;]*[mK])\Z"
)


class Detector:
    """Finds secrets by the rules of `config`, less those in `disabled`. Threads may share one.

    `known` values are found wherever they stand, whole or in pieces. Deny words are found only on
    request, and so, with `entropy`, are random strings that nothing else marks as secrets. With
    `masking`, it also finds a value's repeats, and what would show only beside the masks. Without
    `checksums`, a token with a wrong one keeps its rule's confidence.
    """

    def __init__(
        self,
        config: Config,
        *,
        known: KnownIndex | Collection[str] = (),
        disabled: Collection[str] = (),
        deny_words: bool = False,
        entropy: bool = False,
        masking: bool = False,
        checksums: bool = True,
    ) -> None:
        self.config = config
        self.known = known if isinstance(known, KnownIndex) else KnownIndex(known)
        self.disabled = disabled
        self.deny_words = config.deny_words if deny_words and DENY_WORD not in disabled else []
        self.entropy = entropy
        self.masking = masking
        self.checksums = checksums
        self.bulk_from = _BULK_TEXT
        self._bulk: dict[bool, BulkPrefilter | None] = {}
        self._denied = Prefilter(self.deny_words) if self.deny_words else None

    def scan(
        self, text: str, path: str | None = None, notes: list[Note] | None = None
    ) -> list[Finding]:
        """The findings in `text`, in order and without overlaps. `path` hints at its syntax.

        A list given as `notes` gains the reasons for what was found and passed over.
        """
        search = self._search(text, path)
        search.notes = notes
        found = self._run(search)
        return with_repeats(search, found) if found and self.masking else found

    def scan_file(
        self, text: str, path: str | None, matches: BulkMatches | None
    ) -> tuple[list[Finding], set[str]]:
        """The findings and the structures. `matches` are the bulk prefilter's, if it has run."""
        search = self._search(text, path)
        found = self._confirm_bulk(search, matches) if matches else self._run(search)
        return with_repeats(search, found) if found and self.masking else found, search.structures

    def bulk_prefilter(self, in_code: bool) -> BulkPrefilter | None:
        """None where hyperscan cannot run. Once loaded, it serves short texts too."""
        if in_code not in self._bulk:
            self._bulk[in_code] = bulk_prefilter(
                self.config, self.deny_words, in_code, self.masking
            )
        return self._bulk[in_code]

    def rules_for_file(self, path: str | None) -> tuple[int, ...]:
        """The numbers of the rules that a file's name alone calls up."""
        return self.config.file_triggers.get(secret_file_kind(path), ()) if path else ()

    def _search(self, text: str, path: str | None) -> Search:
        search = Search(text, path, self.config, self.disabled, self._run)
        search.at_home = self.known.at_home.get(path or "", ())
        search.checksums = self.checksums
        return search

    def _run(self, search: Search) -> list[Finding]:
        is_bulk = len(search.text) >= self.bulk_from or search.in_code in self._bulk
        if is_bulk and search.notes is None and (bulk := self.bulk_prefilter(search.in_code)):
            self.known.prepare_for_bulk(self.config.cache)
            data = search.text.encode("utf-8", "surrogatepass")
            return self._confirm_bulk(search, bulk.matches(data, "surrogatepass"))
        return self._confirm_keywords(search)

    def _confirm_bulk(self, search: Search, matches: BulkMatches) -> list[Finding]:
        proposed = matches.proposals(search.text)
        return self._confirm(search, *proposed) if proposed else self._confirm_keywords(search)

    def _confirm_keywords(self, search: Search) -> list[Finding]:
        text = search.text
        keywords: KeywordSpans = {}
        if self.config.keywords:
            self.config.keywords.add_spans(keywords, text)
        if self.config.folded_keywords:
            self.config.folded_keywords.add_spans(keywords, fold(text))
        dump = _DUMP_LINE.search(text) if self.masking and may_hold_dump(text) else None
        dumps = [(dump.start(), len(text))] if dump else []
        return self._confirm(search, keywords, long_runs(text), True, dumps)

    def _confirm(
        self,
        search: Search,
        keywords: KeywordSpans,
        runs: list[Span],
        may_hold_deny_word: bool,
        dumps: list[Span],
    ) -> list[Finding]:
        """What the rules find at their `keywords`, and what the `runs` and `dumps` encode."""
        text, config = search.text, self.config
        found = self._literals(search, may_hold_deny_word)
        for rule in map(config.rule_at, self.rules_for_file(search.path)):
            if rule.id not in self.disabled:
                found += _matcher(rule)(search, rule, iter(()))
        tried = [(config.rule_at(number), spans) for number, spans in sorted(keywords.items())]
        tried = [(rule, spans) for rule, spans in tried if rule.id not in self.disabled]
        tokens: list[Finding] = []
        for rule, spans in tried:
            if rule.matcher == PREFIX:  # first, so that a name before a token need not be weighed
                tokens += _try_rule(search, rule, spans)
        search.tokens = {token.start: token.end for token in tokens}
        found += tokens
        for rule, spans in tried:
            if rule.matcher != PREFIX:
                found += _try_rule(search, rule, spans)
        if found and max([f.end - f.start for f in found]) >= NARROWEST_WRAP:
            found += wrapped_rests(search, found)
        if search.layers and runs and any(ENCODED_TEXT.search(text, *run) for run in runs):
            found += decoding.in_encoded_runs(search, runs)
        if dumps and search.layers == LAYERS:
            known = [] if KNOWN_VALUE in self.disabled else self.known.values
            found += in_dumps(search, dumps, known)
        if self.entropy and search.layers == LAYERS:
            found += random_strings(search)
        if found and MASK_START in text:
            found = outside_masks(found, text, config)
        return settle(found) if len(found) > 1 else found

    def _literals(self, search: Search, may_hold_deny_word: bool) -> list[Finding]:
        text, found = search.text, []
        if self.known and KNOWN_VALUE not in self.disabled and not search.is_masked:
            found = [
                f for f in self.known.find(text, search.at_home) if f.rule not in self.disabled
            ]
        if may_hold_deny_word and self._denied and (words := [*self._denied.hits(fold(text))]):
            found += formats.deny_word_findings(words)
        return found


def _try_rule(search: Search, rule: Rule, spans: list[Span]) -> Iterable[Finding]:
    text = search.text
    if rule.matcher in (PREFIX, USER_PREFIX):
        starts = [s for s, _ in spans if not text[s - 1 : s].isalnum() or _follows_escape(text, s)]
        if not starts or (rule.matcher == PREFIX and not _may_match(search, rule, starts)):
            return ()
        return formats.at_prefixes(search, rule, starts)
    if rule.matcher in (KEYWORD, USER_KEYWORD):
        return keyword_formats.around_keywords(search, rule, spans)
    search.resume = 0
    candidates = _candidates(search, rule, spans)
    first = next(candidates, None)  # with none, the matcher's module is never loaded
    if not first:
        return ()
    if rule.matcher in _READ_FAR:
        search.structures.add(rule.matcher)
    return _matcher(rule)(search, rule, _chained(first, candidates))


def _chained(first: Candidate, rest: Candidates) -> Candidates:
    """Loading `itertools` for this would cost a hundredth of a Python start."""
    yield first
    yield from rest


def _matcher(rule: Rule) -> Callable[[Search, Rule, Candidates], Iterable[Finding]]:
    """Not one table, which would load every matcher's module for the sake of one."""
    match rule.matcher:
        case "named":
            return named_values.named_values
        case "margins":
            return margins.inside_margins
        case decoder if decoder in DECODERS:
            return escapes.MATCHERS[rule.matcher]
        case "private-key" | "key-body" | "web-key" | "static-key":
            return private_keys.MATCHERS[rule.matcher]
        case "nearby" | "group" | "value-first" | "byte-list":
            return nearby.MATCHERS[rule.matcher]
        case "option" | "late-option" | "positional" | "key-argument" | "account" | "any-argument":
            return arguments.MATCHERS[rule.matcher]
        case "kubernetes":
            return kubernetes.in_manifests
        case "column":
            return tables.in_columns
        case "nested-rows":
            return nested_tables.in_nested_rows
        case "sql-row":
            return sql_rows.in_sql
        case "credential-file":
            return credential_files.in_credential_file
        case "recovery-codes":
            return recovery_codes.recovery_codes
        case "key-numbers":
            return key_numbers.labelled_numbers
        case "der-key":
            return der_keys.keys_in_hex
        case "state":
            return state_files.in_state
    return positional.MATCHERS[rule.matcher]


def _candidates(search: Search, rule: Rule, spans: list[Span]) -> Candidates:
    text = search.text
    strict = rule.in_code if search.in_code else None
    confirm = (strict or rule.pattern).match
    for start, end in spans:
        if start >= search.resume and (match := confirm(text, end, end + PATTERN_REACH)):
            match = rule.pattern.match(text, end, end + PATTERN_REACH) if strict else match
            mask = text.rfind(MASK_START, max(0, start - _LONGEST_MASK), start)
            if match and (mask < 0 or not _is_in_mask(search, mask, start)):
                yield start, match


def _is_in_mask(search: Search, opening: int, keyword: int) -> bool:
    """The rule that a mask names is no keyword."""
    mask = MASK.match(search.text, opening)
    return bool(mask and mask.end() > keyword and is_ours(mask["rule"], search.config))


def _may_match(search: Search, rule: Rule, starts: list[int]) -> bool:
    """A first try, which spares a clean call the matcher's module."""
    if search.notes is not None or len(starts) > _FEW_PREFIXES:
        return True
    return any(rule.pattern.match(search.text, start) for start in starts)


def _follows_escape(text: str, start: int) -> bool:
    r"""Whether the letter or digit before `start` only ends an escape: \n, %20, a colour code."""
    before = text[start - 1]
    if not before.isascii():
        return True
    near = text[max(0, start - 16) : start]
    if "\\" not in near and "%" not in near and "[" not in near:
        return False
    return _ESCAPE_END.search(near) is not None
