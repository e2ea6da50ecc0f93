"""Random values that no assignment links to a secret's name, but that stand close to one.

The link is weak, so the weights ask for a value that looks like a secret by itself.
"""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import (
    LITERAL,
    LOOSE,
    PASSWORD_NAME,
    TOKEN_NAME,
    Features,
    finding_at,
    weigh,
)
from secretgate.engine.finding import Finding, line_parts
from secretgate.engine.kubernetes import is_public_field, is_resource_name
from secretgate.engine.name_features import name_features
from secretgate.engine.search import Candidates, Search
from secretgate.engine.value_features import SAMPLE
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule
from secretgate.rules.words import WORDS, words_of

_LONGEST_NAME = 80
_LEAST_SPECIFIC = -1  # any rule that reads the syntax names the value better
_NAME_START = quick(r"(?:(?:API|Access|Bearer) )?[\w.-]*+\Z")
_LINE_END = quick(r"[ \t\r]*+\n")
_LONE_HEADING = quick(r"\ufeff?(?:API )?[A-Za-z_-]{1,30}+")
_OWN_NAME = quick(
    r"""(?:(?<![\w-])[A-Za-z_][\w-]*+["']?[ ]?(?:=>|[:=]|(?P<call>\())[ ]?|--[\w-]++[ ])["']\Z"""
)
_ASSIGNS = quick(r"""(?:[^=!<>]=[ ]?|VALUE[ ])N?["']\Z""")  # after a type, say
_TO_ENTRY = quick(r"""["'](?:: ?\[|\],|;s:\d++:)["']""")  # in a query, a stream, or PHP's own
_CONVERTS = quick(r"""(?:, \w++)? ?:?= ?(?:\w++(?:\.|::))*+(?P<function>\w++)!?\(["']""")
_LONGEST_SIGN = 8
_NEXT_ALONE = quick(r"""\r?\n {0,8}[-+]?([^\s"'\\:=<]{8,200}+={0,2})(?=[\r\n]|\Z)""")
_LONG_TOKEN = 200  # of such a one, the pattern reads only the start
_REST_OF_WORD = quick(r"[\w+/.~=-]++")
_VALUE_FIELD = quick(r"""[Vv]alue"?[:=] ?"\Z""")
_LONGEST_FIELD = 16
_BYTE = quick(r"0x[\dA-Fa-f]{2}|25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d")
_BYTES = quick(rf"(?:(?:,\s{{0,40}}+)?(?:{_BYTE.pattern})(?![\w.])){{16,}}+")
_ENTRY = quick(
    r"""(?P<gap>\s*+)["']?(?P<key>[\w.-]++)["']?[ ]{0,40}+(?:=>|[:=])[ ]{0,40}+"""
    r"""["']?(?P<value>(?<=["'])[^\s"'\\]++|[^\s"'\\,}]++)["']?,?"""
)


def near_names(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """A string later on the name's line, a sentence's object, a default, or a line below."""
    text = search.text
    for keyword, hit in candidates:
        name = _name_at(text, keyword, hit.end("tail"))
        group = hit.lastgroup or ""
        start, end = hit.span(group)
        if end - start > _LONG_TOKEN and (rest := _REST_OF_WORD.match(text, end)):
            end = search.resume = rest.end()
        end -= group == "labelled" and text[end - 1] == "."
        if not name or (group == "later" and _has_own_name(text, hit.end("tail"), start)):
            continue
        if group == "alone" and _merely_ends_line(text, hit.end("tail")):
            continue
        if text.endswith((" | '", ' | "'), 0, start) or "),(" in text[hit.end("tail") : start]:
            continue  # a member of a union type, or of an SQL statement's next row
        last_words = words_of(text[hit.end("tail") : start])[-3:]
        if not WORDS.identifiers.isdisjoint(last_words) or is_resource_name(text, start, end):
            continue
        is_loose = group == "later" and not _is_linked(text, hit.end("tail"), start)
        place = "nearby" if is_loose else LOOSE if group == "in_fours" else "below"
        while found := finding_at(search, rule, start, end, *name, place):
            search.resume = end
            yield Finding(found[0].parts, rule.id, found[0].confidence, _LEAST_SPECIFIC)
            if group != "alone" or not (further := _NEXT_ALONE.match(text, end)):
                break
            start, end = further.span(1)
            search.structures.add(rule.matcher)


def in_groups(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """The entries of a map or a section whose name says that it holds secrets."""
    text = search.text
    for keyword, hit in candidates:
        name = _name_at(text, keyword, hit.pos - 1)  # without the plural's s
        name = (PASSWORD_NAME,) if "accounts" in hit.groupdict() else name
        position, indent = hit.end("opening"), None
        while name and (entry := _ENTRY.match(text, position)):
            _, line_break, own_indent = entry["gap"].rpartition("\n")
            if line_break and indent not in (None, own_indent):
                break
            indent = own_indent if line_break else indent
            search.resume = position = entry.end()
            key = entry["key"]
            if not is_public_field(key) and WORDS.identifiers.isdisjoint(words_of(key)):
                yield from finding_at(search, rule, *entry.span("value"), *name, "in_group")


def before_names(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """As in "value".equals(password). The keyword starts with the string's closing quote."""
    text = search.text
    for end, hit in candidates:
        start = text.rfind(text[end], max(0, end - _LONGEST_NAME), end) + 1
        is_record = hit[0].endswith('"')
        if is_record and not _VALUE_FIELD.search(text, start - _LONGEST_FIELD, start):
            continue
        name = name_features(hit["name"])
        if start and name and name[0] != TOKEN_NAME and " " not in text[start:end]:
            value = text[start:end].rstrip("\\")  # the quotes may be escaped
            yield from finding_at(search, rule, start, start + len(value), *name, "argument")


def in_byte_lists(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """A key as firmware and Go write one: 0x3a, 0xf1, ... or 58, 241, ..."""
    text = search.text
    for keyword, hit in candidates:
        name = _name_at(text, keyword, hit.end("tail"))
        listed = _BYTES.match(text, hit.start("value"))
        if listed and name and name[0] != TOKEN_NAME:
            search.resume = listed.end()
            digits = bytes([int(byte, 0) for byte in _BYTE.findall(listed[0])]).hex()
            if confidence := weigh(digits[:SAMPLE], (*name, LITERAL)).confidence:
                yield Finding(line_parts(listed[0], listed.start()), rule.id, confidence)


def _name_at(text: str, keyword: int, end: int) -> Features:
    low = max(0, keyword - _LONGEST_NAME)
    start = _NAME_START.search(text, low, keyword)
    return name_features(text[start.start() if start else keyword : end].lstrip("-"))


def _merely_ends_line(text: str, name_end: int) -> bool:
    """With no sign after it, a name only counts as the heading of a file with one column."""
    return bool(_LINE_END.match(text, name_end)) and not _LONE_HEADING.fullmatch(text, 0, name_end)


def _is_linked(text: str, name_end: int, start: int) -> bool:
    """Whether the string at `start` is the name's entry, or is assigned to it, decoded or not."""
    if call := _CONVERTS.fullmatch(text, name_end, start):
        return WORDS.fetching.isdisjoint(words_of(call["function"])[:1])
    is_assigned = _ASSIGNS.search(text, start - _LONGEST_SIGN, start)
    return bool(is_assigned or _TO_ENTRY.fullmatch(text, name_end, start))


def _has_own_name(text: str, low: int, start: int) -> bool:
    """As the string has in `check(password, realm="…")`. Most calls only convert or pass it."""
    if not (own := _OWN_NAME.search(text, low, start)):
        return False
    words = words_of(own[0])
    sets_property = not WORDS.properties.isdisjoint(words[1:])  # setRegion, but not type
    is_named = not own["call"] or sets_property
    return is_named and WORDS.value_labels.isdisjoint(words)


MATCHERS = {
    "nearby": near_names,
    "group": in_groups,
    "value-first": before_names,
    "byte-list": in_byte_lists,
}
