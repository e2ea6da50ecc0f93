"""The codes that stand in for a second factor or unlock a disk. One is too short to weigh."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.finding import Finding
from secretgate.engine.line_prefixes import GREP, LOGGED
from secretgate.engine.search import PATTERN_REACH, Candidates, Search, Span
from secretgate.engine.value_vetoes import veto_of
from secretgate.rules.entropy import is_filler, surprise
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

_FEWEST_LISTED, _LONGEST_CODE = 3, 90
_RANDOM_BITS = 5  # a variable's name has fewer
_CODE = quick(
    r"""(?x)(?:(?<![\w./@\#$\\])|(?<=\\n))
    (?:\d{4,5}+(?:[ ]\d{4,5}+){1,3}+(?!-)|[A-Za-z\d]{4,10}+(?:-[A-Za-z\d]{4,10}+){1,7}+
      |[A-Za-z\d]{4}(?:[ ][A-Za-z\d]{4}){7,15}+|[\da-f]{64}
      |[A-Za-z\d]{8,32}+(?:[+!\#$%^*~][\w+/!\#$%^*~]{1,50}+={0,2})?+)
    (?![\w/@(=:-]|\.\w)"""
)
# A tool's margin, signs and markup, and perhaps a line's number and an item's.
_GAP = quick(
    rf"(?:(?:\n(?:{GREP}|[\w./-]{{1,200}}\.\w{{1,12}}+:|{'|'.join(LOGGED)})"
    r"|\\[nr]|</?\w{1,6}+>|\W){1,40}+(?:\d{1,3}+(?!\w))?){1,3}+"
)


def recovery_codes(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """The codes that are assigned to the name, and the lists soon after it."""
    text, done = search.text, 0
    for _, hit in candidates:
        if hit["assign"] and (assigned := _codes_at(text, hit.end("assign"))):
            search.resume, done = assigned[-1][0], max(done, assigned[-1][1])
            yield from _if_drawn(text, rule, assigned, fewest=1)
        limit = hit.end("name") + PATTERN_REACH
        for codes in _lists(text, max(done, hit.end("name")), limit):
            done = codes[-1][1]
            yield from _if_drawn(text, rule, codes)
        done = max(done, limit)  # no stretch is searched twice, however many names it holds


def in_file_of_codes(text: str, rule: Rule) -> Iterator[Finding]:
    """What starts the file may stand alone, as the seed in `.google_authenticator` does."""
    start = len(text) - len(text.lstrip("\ufeff \t\r\n"))
    for codes in _lists(text, start, len(text)):
        yield from _if_drawn(text, rule, codes, 1 if codes[0][0] == start else _FEWEST_LISTED)


def _lists(text: str, start: int, limit: int) -> Iterator[list[Span]]:
    """Those that start before `limit`."""
    while (first := _CODE.search(text, start, limit + _LONGEST_CODE)) and first.start() < limit:
        codes = _codes_at(text, first.start())
        start = codes[-1][1] if codes else first.end()
        yield from [codes] if codes else ()


def _codes_at(text: str, start: int) -> list[Span]:
    """A list's codes are all of one length."""
    spans: list[Span] = []
    first = code = _CODE.match(text, start)
    while first and code and len(code[0]) == len(first[0]):
        spans.append(code.span())
        gap = _GAP.match(text, code.end())
        code = _CODE.match(text, gap.end()) if gap else None
    return spans


def _if_drawn(
    text: str, rule: Rule, spans: list[Span], fewest: int = _FEWEST_LISTED
) -> list[Finding]:
    codes = [text[start:end] for start, end in spans]
    # Dates, times and numbered names would pass for random, but they all start alike.
    start_alike = len(codes) >= _FEWEST_LISTED and len({code[:2] for code in codes}) == 1
    if len(codes) < fewest or start_alike or sum(map(_looks_random, codes)) * 2 <= len(codes):
        return []
    return [Finding((span,), rule.id, rule.confidence) for span in spans]


def _looks_random(code: str) -> bool:
    plain = code.replace("-", "").replace(" ", "")
    is_wordless = plain.isdigit() or surprise(plain) >= _RANDOM_BITS
    return is_wordless and not is_filler(plain) and not veto_of(plain)
