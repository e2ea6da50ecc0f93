"""The further values of one name: a list's items, a string's pieces, the new side of a change."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine import value_ends
from secretgate.engine.assignment import AssignmentReader
from secretgate.engine.search import Span
from secretgate.rules.pattern import quick

# Each leads from a value's closing quote to the opening quote of the next.
_NEXT_STRING = quick(r"""["'](?:[ \t]*\r?\n[ \t]*|[ ]|\s*[+.]\s*|[ ][-=]>[ ])(?=["'])""")
_NEXT_ITEM = quick(r"""["'],\s*(?=["'])""")
_NAMES_BEFORE = quick(r"\s*(?:\w+, )+$")
_LAST_WORD = quick(r"[ ](?!#)(?P<value>[^\s\"'=\\<]+)\r?(?:\n|\Z)")
_NEXT_LINE = quick(r"""["']?\r?\n""")
_LONGEST_GAP = 120


def further_values(assignment: AssignmentReader, start: int, end: int) -> Iterator[Span]:
    """The values that follow the one at `start:end`."""
    stretches = assignment.search.stretches
    span: Span | None = None if start in stretches.get(further_values, ()) else (start, end)
    while span and (span := _next_string(assignment, span[1]) or _next_line(assignment, *span)):
        stretches[further_values] = range(end, span[1])
        yield span
    if (
        assignment.is_variable and assignment.assign == "=" and not assignment.before
    ):  # as `env` prints it
        word = _LAST_WORD.match(assignment.text, end, end + _LONGEST_GAP)
        yield from [word.span("value")] if word else ()


def _next_string(assignment: AssignmentReader, end: int) -> Span | None:
    text, limit = assignment.text, end + _LONGEST_GAP
    if not assignment.link["quote"]:
        return None
    joint = _NEXT_STRING.match(text, end, limit)
    if not joint and (assignment.opens_list() or _NAMES_BEFORE.match(assignment.before)):
        joint = _NEXT_ITEM.match(text, end, limit)
    span = joint and value_ends.quoted_span(text, joint.end())
    return span if span and not text.startswith(('":', "':"), span[1]) else None


def _next_line(assignment: AssignmentReader, start: int, end: int) -> Span | None:
    """Below a value on a line of its own, one with the same prefix or another diff sign."""
    text = assignment.text
    if (
        assignment.is_flag
        or "\n" not in assignment.link[0]
        or not (line := _NEXT_LINE.match(text, end, end + 3))
    ):
        return None
    prefix = text[max(0, start - _LONGEST_GAP) : start].rpartition("\n")[2]
    prefixes = prefix, "+" + prefix[1:] if prefix.startswith("-") else prefix
    if not prefix.strip() or not text.startswith(prefixes, line.end()):
        return None
    start = line.end() + len(prefix)
    if assignment.link["quote"]:
        return value_ends.quoted_span(text, start - 1)
    value = value_ends.IN_SETTING.match(text, start)
    is_alone = value and text[value.end() : value.end() + 1] in "\r\n" and value[0][-1:] != ":"
    return value.span() if value and is_alone else None
