"""Secrets known by their place: in a URL, after an HTTP scheme, or among a command's arguments."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.decoding import decode_base64
from secretgate.engine.finding import Finding
from secretgate.engine.judge import (
    LITERAL,
    LOOSE,
    PASSWORD,
    SECRET,
    TOKEN,
    judge,
    judge_decoded,
    judged,
)
from secretgate.engine.search import Candidates, Search
from secretgate.engine.values import argument_span
from secretgate.rules.pattern import quick
from secretgate.rules.rule import LOW, Rule
from secretgate.rules.words import WORDS, is_made_of_stock_words

_REACH = 400
_USER_INFO = quick(
    r"""(?x)(?:
        (?P<user>[^\s/:"'<>\\]*):(?!\d{1,5}[/?\#,;)]|\$\{?\w+\}?/)
        (?P<password>[^\s"<>\\/]+|[^\s"'<>\\@]+)
        |(?P<token>[\w.~-]{20,}):?
    )@(?P<host>[\w\[$%{<(/.][\w.-]*)"""
)
_DSN = quick(r"""(?<![\w.-])[\w.-]++:(?P<password>[^\s"'`\\]++)$""")
_CREDENTIAL = quick(r"(?:[\w+/.:~|-]|\\/)+=*")
_RESERVED_HOSTS = ("example.com", "example.org", "example.net", ".example", ".invalid")
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "host", "hostname", "db")
_PHRASE_WORDS = 10  # different ones, among at least twelve
_JOINING_WORDS = {"the", "and", "for", "are", "with", "your", "not", "from"}


def in_urls(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    for _, hit in candidates:
        match = _USER_INFO.match(search.text, hit.pos, hit.pos + _REACH)
        if not match:
            continue
        if match["token"]:
            if "sentry" not in match["host"] and "ingest" not in match["host"]:  # a public DSN
                yield from judged(search, rule, *match.span("token"), TOKEN, LOOSE)
        elif match["password"] in ("x-oauth-basic", "x-oauth-token", "x"):
            yield from judged(search, rule, *match.span("user"), TOKEN, LOOSE)
        elif "://" not in match["password"]:
            host = match["host"]
            made_up = match["user"] == match["password"] or host.endswith(_RESERVED_HOSTS)
            footing = LOOSE if made_up or host in _LOCAL_HOSTS else LITERAL
            yield from judged(search, rule, *match.span("password"), PASSWORD, footing)


def in_addresses(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    for keyword, _ in candidates:
        if match := _DSN.search(search.text, max(0, keyword - 100), keyword):
            yield from judged(search, rule, *match.span("password"), PASSWORD, LITERAL)


def after_schemes(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for _, hit in candidates:
        start = hit.start("value")
        if start < done or not (value := _CREDENTIAL.match(text, start)):
            continue
        done = start + len(value[0].rstrip(".:"))
        if text[start - 6 : start].lower() == "basic ":
            yield from _basic(search, rule, start, done)
        elif not text[done : done + 1].isalnum():
            in_header = "authorization" in text[max(0, start - 40) : start].lower()
            yield from judged(search, rule, start, done, SECRET if in_header else TOKEN, LOOSE)


def _basic(search: Search, rule: Rule, start: int, end: int) -> Iterator[Finding]:
    pair = decode_base64(search.text[start:end])
    user, colon, password = pair.partition(":")
    if not colon or not pair.isprintable() or not user.isascii():
        if "authorization" in search.text[max(0, start - 40) : start].lower():
            yield from judged(search, rule, start, end, TOKEN, LOOSE)
        return
    if search.text.startswith(tuple(WORDS.published), start):
        return
    confidence, reason = judge_decoded(password)
    confidence = confidence or judge(user, TOKEN, LOOSE)[0]
    if not confidence and password.isalnum() and not is_made_of_stock_words(user.lower()):
        confidence, reason = LOW, "weak, and the user is no stock name"
    search.note(start, rule, f"the decoded password is {reason}")
    if confidence:
        yield Finding(((start, end),), rule.id, confidence, PASSWORD)


def in_arguments(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, hit in candidates:
        if hit.groupdict().get("secret"):
            span: tuple[int, int] | None = hit.span("secret")
        else:
            span = argument_span(text, hit.start("value")) if hit.end() > done else None
        if span and not text.startswith(("(", "["), span[1]):
            done = span[1]
            # "identified by" is also English, and a call's second argument may be anything.
            sure = rule.matcher == "option" or text.startswith("IDENTIFIED", keyword)
            sure = sure and not text.startswith(("net", "Net"), keyword)  # also English
            yield from judged(search, rule, *span, PASSWORD, LITERAL if sure else LOOSE)


def beside_ids(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    for _, hit in candidates:
        if not hit["secret"].islower():  # a commit's id has the same length
            yield from judged(search, rule, *hit.span("secret"), TOKEN, LOOSE)


def in_phrases(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    for _, hit in candidates:
        words = set(hit["secret"].split())
        if len(words) >= _PHRASE_WORDS and _JOINING_WORDS.isdisjoint(words):
            yield Finding((hit.span("secret"),), rule.id, rule.confidence)


MATCHERS = {
    "url": in_urls,
    "dsn": in_addresses,
    "scheme": after_schemes,
    "option": in_arguments,
    "positional": in_arguments,
    "phrase": in_phrases,
    "companion": beside_ids,
}
