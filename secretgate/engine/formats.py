"""Matches what has a shape of its own: vendors' formats, users' rules and literal words."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from secretgate.engine.finding import DENIED, VENDOR, Finding, line_parts
from secretgate.engine.search import Search, Span
from secretgate.engine.token_tails import rest_of_token
from secretgate.rules.checks import CHECKS, CHECKSUMS
from secretgate.rules.entropy import is_identifier
from secretgate.rules.pattern import Match, quick
from secretgate.rules.rule import DENY_WORD, HIGH, MEDIUM, PREFIX, USER_KEYWORD, USER_PREFIX, Rule
from secretgate.system import SecretgateError

LONGEST_MATCH = 1 << 16
_CROWD = 8  # no token holds its own prefix this often
_SHORTEST_TRY = 64
_USER_SECONDS, _USER_SECONDS_PER_CHARACTER = 1.0, 1e-6
_RARE_PREFIX, _DIGEST_SIZE = 5, 96  # a shorter prefix turns up by chance among many digests
_IN_DIGEST = quick(r"sha(?:256|384|512)[=-][\w+/-]*\Z")
# The start of a line in a block such as a certificate, or the middle of a long run.
_IN_BLOCK = quick(
    r"(?:(?<=[A-Za-z\d+/]{64}\n)|(?<=[A-Za-z\d+/]{64}\\n))[A-Za-z\d+/]{64}(?:\n|\\n)"
    r"|(?<=[A-Za-z\d+/]{64}[+/])[A-Za-z\d+/]{64}"
)
_SURE_ENDS = " \n\"',"  # no token goes on past these


def deny_word_findings(hits: list[tuple[int, str]]) -> list[Finding]:
    return [Finding(parts, DENY_WORD, HIGH, -1, DENIED) for parts in _parts_of(hits)]


def _parts_of(hits: list[tuple[int, str]]) -> list[tuple[Span, ...]]:
    return [line_parts(word, last + 1 - len(word)) for last, word in hits]


def at_prefixes(search: Search, rule: Rule, starts: list[int]) -> list[Finding]:
    return format_findings(search, rule, _prefix_matches(search, rule, starts))


def timeout_for(rule: Rule, size: int) -> dict[str, Any]:
    if rule.matcher in (USER_PREFIX, USER_KEYWORD):
        return {"timeout": _USER_SECONDS + size * _USER_SECONDS_PER_CHARACTER}
    return {}


def _prefix_matches(search: Search, rule: Rule, starts: list[int]) -> Iterator[Match[str]]:
    text, match_at, done = search.text, rule.pattern.match, 0
    if timeout := timeout_for(rule, 0):
        match_at = partial(match_at, **timeout)
    # Stopping short of later prefixes keeps a text that is made of them linear.
    limits = starts[_CROWD:] + [len(text)] * _CROWD
    for start, limit in zip(starts, limits, strict=False):
        if start < done:
            continue
        if not _SHORTEST_TRY < limit - start < LONGEST_MATCH:
            limit = min(max(limit, start + _SHORTEST_TRY), start + LONGEST_MATCH)
        match = match_at(text, start, limit)
        if match and match.end() == limit:
            match = match_at(text, start, start + LONGEST_MATCH) or match
        if match:
            done = match.end()
            yield match
        else:
            search.note(start, rule, "it has this rule's prefix, but not its format")


def format_findings(search: Search, rule: Rule, matches: Iterator[Match[str]]) -> list[Finding]:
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
    checksums = [CHECKSUMS[name] for name in rule.checks if name in CHECKSUMS and search.checksums]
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
                value += rest_of_token(text, start, end)
            prefix = one_size or len(next(filter(match[0].__contains__, words), ""))
            may_be_chance = prefix < _RARE_PREFIX and text[start - 1] in "=-+/_\nn"
            if may_be_chance and rule.matcher == PREFIX and _is_inside_base64(text, start):
                search.note(start, rule, "it is part of a digest, or of a block of base64")
                continue
            if rule.matcher == PREFIX and is_identifier(value[prefix:]):
                search.note(start, rule, "only words follow the prefix")
                continue
            done = start + len(value)
            yield Finding(line_parts(value, start), rule.id, confidence, VENDOR + prefix)


def _is_inside_base64(text: str, start: int) -> bool:
    in_digest = _IN_DIGEST.search(text, max(0, start - _DIGEST_SIZE), start)
    return bool(in_digest or _IN_BLOCK.match(text, start))
