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

_FEWEST_LISTED = 3
_RANDOM_BITS = 5  # a variable's name has fewer
_CODE = quick(
    r"""(?x)(?:(?<![\w./@\#$\\])|(?<=\\n))
    (?:\d{4,5}+(?:[ ]\d{4,5}+){1,3}+(?!-)|[A-Za-z\d]{4,10}+(?:-[A-Za-z\d]{4,10}+){1,7}+
      |[\da-f]{64}|[A-Za-z\d]{8,32}+)
    (?![\w/@(=:-]|\.\w)"""
)
# A tool's margin, signs and markup, and perhaps a line's number and an item's.
_GAP = quick(
    rf"(?:(?:\n(?:{GREP}|{'|'.join(LOGGED)})|\\[nr]|</?\w{{1,6}}+>|\W){{1,40}}+"
    r"(?:\d{1,3}+(?!\w))?){1,3}+"
)


def recovery_codes(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """The codes that are assigned to the name, or else a list soon after it."""
    text = search.text
    for _, hit in candidates:
        spans = _codes_at(text, hit.end("assign")) if hit["assign"] else []
        if not _are_drawn(text, spans):
            spans = listed_codes(text, hit.end("name"), hit.end("name") + PATTERN_REACH)
        for span in spans:
            search.resume = span[1]
            yield Finding((span,), rule.id, rule.confidence)


def listed_codes(text: str, start: int, limit: int) -> list[Span]:
    """The first list that starts before `limit`."""
    while first := _CODE.search(text, start, limit):
        spans = _codes_at(text, first.start())
        if len(spans) >= _FEWEST_LISTED and _are_drawn(text, spans):
            return spans
        start = spans[-1][1] if spans else first.end()
    return []


def _codes_at(text: str, start: int) -> list[Span]:
    """A list's codes are all of one length."""
    spans: list[Span] = []
    first = code = _CODE.match(text, start)
    while first and code and len(code[0]) == len(first[0]):
        spans.append(code.span())
        gap = _GAP.match(text, code.end())
        code = _CODE.match(text, gap.end()) if gap else None
    return spans


def _are_drawn(text: str, spans: list[Span]) -> bool:
    """Dates, times and numbered names would pass for random, but they all start alike."""
    codes = [text[start:end] for start, end in spans]
    if len(codes) >= _FEWEST_LISTED and len({code[:2] for code in codes}) == 1:
        return False
    return sum(map(_looks_random, codes)) * 2 > len(codes)


def _looks_random(code: str) -> bool:
    plain = code.replace("-", "").replace(" ", "")
    is_wordless = plain.isdigit() or surprise(plain) >= _RANDOM_BITS
    return is_wordless and not is_filler(plain) and not veto_of(plain)
