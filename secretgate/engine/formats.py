"""Matches what has a shape of its own: vendors' formats, users' rules and literal words."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from secretgate.engine.finding import DENIED, VENDOR, Finding, line_parts, merge_spans
from secretgate.engine.search import Search, Span
from secretgate.rules.checks import CHECKS, CHECKSUMS, mixed_case
from secretgate.rules.entropy import has_random_stretch
from secretgate.rules.pattern import Match, quick
from secretgate.rules.rule import DENY_WORD, HIGH, MEDIUM, PREFIX, USER_KEYWORD, USER_PREFIX, Rule
from secretgate.system import SecretgateError

BEFORE_KEYWORD, _AFTER_KEYWORD = 256, 512
_USER_REACH = 4096  # along the keyword's line
_LONGEST_MATCH, _LONGEST_TAIL = 1 << 16, 512
_CROWD = 8  # no token holds its own prefix this often
_SHORTEST_TRY = 64
_USER_SECONDS, _USER_SECONDS_PER_CHARACTER = 1.0, 1e-6
_RARE_PREFIX, _DIGEST_SIZE = 5, 96  # a shorter prefix turns up by chance among many digests
_IN_DIGEST = quick(r"sha(?:256|384|512)[=-][\w+/-]*\Z")
_SURE_ENDS = " \n\"',"  # no token goes on past these
_TOKEN_TAIL = quick(r"[\w-]*")
_BASE64_TAIL = quick(r"(?:[+/][\w-]*)+={0,2}")


def deny_word_findings(hits: list[tuple[int, str]]) -> list[Finding]:
    return [Finding(parts, DENY_WORD, HIGH, -1, DENIED) for parts in _parts_of(hits)]


def _parts_of(hits: list[tuple[int, str]]) -> list[tuple[Span, ...]]:
    return [line_parts(word, last + 1 - len(word)) for last, word in hits]


def at_prefixes(search: Search, rule: Rule, starts: list[int]) -> list[Finding]:
    return _findings(search, rule, _prefix_matches(search, rule, starts))


def around_keywords(search: Search, rule: Rule, spans: list[Span]) -> list[Finding]:
    return _findings(search, rule, _keyword_matches(search, rule, spans))


def _timeout(rule: Rule, size: int) -> dict[str, Any]:
    if rule.matcher in (USER_PREFIX, USER_KEYWORD):
        return {"timeout": _USER_SECONDS + size * _USER_SECONDS_PER_CHARACTER}
    return {}


def _prefix_matches(search: Search, rule: Rule, starts: list[int]) -> Iterator[Match[str]]:
    text, match_at, done = search.text, rule.pattern.match, 0
    if timeout := _timeout(rule, 0):
        match_at = partial(match_at, **timeout)
    # Stopping short of later prefixes keeps a text that is made of them linear.
    limits = starts[_CROWD:] + [len(text)] * _CROWD
    for start, limit in zip(starts, limits, strict=False):
        if start < done:
            continue
        if not _SHORTEST_TRY < limit - start < _LONGEST_MATCH:
            limit = min(max(limit, start + _SHORTEST_TRY), start + _LONGEST_MATCH)
        match = match_at(text, start, limit)
        if match and match.end() == limit:
            match = match_at(text, start, start + _LONGEST_MATCH) or match
        if match:
            done = match.end()
            yield match
        else:
            search.note(start, rule, "it has this rule's prefix, but not its format")


def _keyword_matches(search: Search, rule: Rule, spans: list[Span]) -> Iterator[Match[str]]:
    text, pattern, done = search.text, rule.pattern, 0
    if rule.matcher == USER_KEYWORD:
        windows = [_line_around(text, start, end) for start, end in spans]
    else:
        windows = [(max(0, start - BEFORE_KEYWORD), end + _AFTER_KEYWORD) for start, end in spans]
    for low, high in merge_spans(windows):
        timeout = _timeout(rule, high - low)
        for match in list(pattern.finditer(text, max(low, done), high, **timeout)):
            if match.end() == high:  # it may go on past the window
                start = match.start()
                match = pattern.match(text, start, start + _LONGEST_MATCH, **timeout) or match
            done = match.end()
            yield match


def _line_around(text: str, start: int, end: int) -> Span:
    low = max(0, start - _USER_REACH)
    low = max(low, text.rfind("\n", low, start) + 1)
    high = text.find("\n", end, end + _USER_REACH)
    return low, end + _USER_REACH if high < 0 else high


def _findings(search: Search, rule: Rule, matches: Iterator[Match[str]]) -> list[Finding]:
    try:
        listed = list(matches)  # with none, the checks are never loaded
        return list(_checked(search, rule, listed)) if listed else []
    except TimeoutError:
        raise SecretgateError(
            f"rule {rule.id}: pattern: too slow on this text; avoid a repeat inside a repeat"
        ) from None


def _checked(search: Search, rule: Rule, matches: list[Match[str]]) -> Iterator[Finding]:
    """The matches of one rule's pattern that pass its checks."""
    text, group, done = search.text, rule.pattern.groupindex.get("secret", 0), 0
    checks = [(name, CHECKS[name]) for name in rule.checks if name in CHECKS]
    checksums = [CHECKSUMS[name] for name in rule.checks if name in CHECKSUMS]
    words = sorted(rule.words, key=len, reverse=True)
    one_size = rule.matcher == PREFIX and len(words[0]) == len(words[-1]) and len(words[0])
    for match in matches:
        start, end = match.span(group)
        value, confidence = text[start:end], rule.confidence
        if match.start() < done or not value.strip():
            continue
        for name, passes in checks:
            if not passes(value):
                search.note(start, rule, f"it has the format, but fails the check {name}")
                break
        else:
            for passes in checksums:
                if confidence == HIGH and not passes(value):
                    confidence = MEDIUM
            if text[end : end + 1] not in _SURE_ENDS:
                value += _rest_of_token(text, start, end)
            prefix = one_size or len(next(filter(match[0].__contains__, words), ""))
            may_be_chance = prefix < _RARE_PREFIX and text[start - 1] in "=-+/_"
            if may_be_chance and _in_digest(text, start, rule):
                search.note(start, rule, "it is part of a digest")
                continue
            done = start + len(value)
            yield Finding(line_parts(value, start), rule.id, confidence, VENDOR + prefix)


def _in_digest(text: str, start: int, rule: Rule) -> bool:
    digest = _IN_DIGEST.search(text, max(0, start - _DIGEST_SIZE), start)
    return rule.matcher == PREFIX and digest is not None


def _rest_of_token(text: str, start: int, end: int) -> str:
    """What follows a match and still belongs to it: vendors make their tokens longer."""
    if not text[end - 1].isalnum() and text[end - 1] not in "_-":
        return ""
    rest: str = _TOKEN_TAIL.match(text, end)[0]  # type: ignore[index]
    return rest + _base64_tail(text, start, end + len(rest))


def _base64_tail(text: str, start: int, end: int) -> str:
    """The rest of a token that goes on with `+` or `/`, though its rule knows of neither.

    Empty where the token is one part of a path, or words follow the slash.
    """
    if not text.startswith(("+", "/"), end):
        return ""
    before = text[start - 1 : start]
    tail = _BASE64_TAIL.match(text, end, end + _LONGEST_TAIL)[0]  # type: ignore[index]
    if before == "/" or before.isalnum() or not tail.strip("+/="):
        return ""
    return tail if "+" in tail or (mixed_case(tail) and has_random_stretch(tail)) else ""
