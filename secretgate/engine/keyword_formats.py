"""Matches the formats that have no prefix, and so count only near a keyword."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.finding import Finding, merge_spans
from secretgate.engine.formats import LONGEST_MATCH, format_findings, timeout_for
from secretgate.engine.search import Search, Span
from secretgate.rules.pattern import Match
from secretgate.rules.rule import USER_KEYWORD, Rule

BEFORE_KEYWORD, _AFTER_KEYWORD = 256, 512
_USER_REACH = 4096  # along the keyword's line


def around_keywords(search: Search, rule: Rule, spans: list[Span]) -> list[Finding]:
    return format_findings(search, rule, _keyword_matches(search, rule, spans))


def _keyword_matches(search: Search, rule: Rule, spans: list[Span]) -> Iterator[Match[str]]:
    text, pattern, done = search.text, rule.pattern, 0
    if rule.matcher == USER_KEYWORD:
        windows = [_line_around(text, start, end) for start, end in spans]
    else:
        windows = [(max(0, start - BEFORE_KEYWORD), end + _AFTER_KEYWORD) for start, end in spans]
    for low, high in merge_spans(windows):
        timeout = timeout_for(rule, high - low)
        for match in list(pattern.finditer(text, max(low, done), high, **timeout)):
            if match.end() == high:  # it may go on past the window
                start = match.start()
                match = pattern.match(text, start, start + LONGEST_MATCH, **timeout) or match
            done = match.end()
            yield match


def _line_around(text: str, start: int, end: int) -> Span:
    low = max(0, start - _USER_REACH)
    low = max(low, text.rfind("\n", low, start) + 1)
    high = text.find("\n", end, end + _USER_REACH)
    return low, end + _USER_REACH if high < 0 else high
