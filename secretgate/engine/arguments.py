"""Secrets known by their place among the arguments of a command, a call or a directive."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import ARGUMENT, LITERAL, PASSWORD_NAME, SECRET_NAME, finding_at
from secretgate.engine.finding import Finding
from secretgate.engine.search import PATTERN_REACH, Candidates, Search
from secretgate.engine.value_ends import argument_span
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

_OPERAND_REACH = 40
_ARGUMENTS = quick(r"""(?:[^\n;(){}\[\]"']++|"[^\n"]*+"|'[^\n']*+'|\([^\n()]*+\)|["'])*+""")
_LATER_STRING = quick(
    r"""(?:, ?|(?<=\()(?=[^\s,]++\Z))(?:Some\()?(["'])(?![,:\]}])([^\s"'\\]{8,}+)\1(?! ?(?::|=>))"""
)
_BEFORE_OPERAND = quick(
    r"(?:(?:-name|-features|-filter|-tags|build -t| install| logs| up|go test) [\w./-]*+|\w\.)\Z"
)
_SQL_USER = quick(r"(?i)(?:(?:create|alter) (?:user|role)|grant|connect to) [^;]*\Z")
_CURL_OR_END = quick(r"curl |\n(?<!\\\n)(?<!\\\r\n)| \|\|? | && ")


def in_arguments(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, hit in candidates:
        if hit.groupdict().get("secret"):
            span: tuple[int, int] | None = hit.span("secret")
        else:
            span = argument_span(text, hit.start("value")) if hit.end() > done else None
        if not span:
            continue
        place = _place(text, rule, keyword)
        if place != "nearby":  # else the program itself may still follow
            done = max(done, span[1])
        if not text.startswith(("(", "["), span[1]):
            yield from finding_at(search, rule, *span, PASSWORD_NAME, place)


def _place(text: str, rule: Rule, keyword: int) -> str:
    """How surely the value after `keyword` is a password."""
    if rule.matcher != "option":
        # "identified by" is also English and ASN.1, and a call's second argument may be anything.
        return LITERAL if _is_sql_grant(text, keyword) else ARGUMENT
    low = max(0, keyword - _OPERAND_REACH)
    if text[keyword] != "-" and _BEFORE_OPERAND.search(text, low, keyword):
        return "nearby"  # the program's name is only that of a package, a container or a folder
    return ARGUMENT if text.startswith(("net", "Net"), keyword) else LITERAL  # also English


def in_likely_arguments(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """A key, or what follows a user's name, where a host's folder or a database may stand too."""
    place = [ARGUMENT] if rule.matcher == "key-argument" else ["among_arguments", "beside_user"]
    for _, hit in candidates:
        if span := argument_span(search.text, hit.start("value")):
            search.resume = span[1]
            yield from finding_at(search, rule, *span, SECRET_NAME, *place)


def among_arguments(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """Any string but the first of several, which names a host, a user or an algorithm."""
    for _, hit in candidates:
        call = _ARGUMENTS.match(search.text, hit.start("value"), hit.end() + PATTERN_REACH)
        search.resume = end = call.end() if call else 0
        for string in _LATER_STRING.finditer(search.text, hit.start("value"), end):
            yield from finding_at(search, rule, *string.span(2), SECRET_NAME, "among_arguments")


def _is_sql_grant(text: str, keyword: int) -> bool:
    is_clause = text.startswith(("identified", "IDENTIFIED"), keyword)
    return is_clause and bool(_SQL_USER.search(text, max(0, keyword - PATTERN_REACH), keyword))


def in_late_options(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """curl's -u, after more arguments than a pattern can look past."""
    text, done, is_curl = search.text, 0, False
    for keyword, hit in candidates:
        for mark in _CURL_OR_END.finditer(text, done, keyword):
            is_curl = mark[0] == "curl "
        done = keyword
        if is_curl and (span := argument_span(text, hit.start("value"))):
            search.resume = span[1]
            yield from finding_at(search, rule, *span, PASSWORD_NAME, LITERAL)


MATCHERS = {
    "option": in_arguments,
    "late-option": in_late_options,
    "positional": in_arguments,
    "key-argument": in_likely_arguments,
    "account": in_likely_arguments,
    "any-argument": among_arguments,
}
