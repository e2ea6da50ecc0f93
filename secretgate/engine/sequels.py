"""The further values of one name: a list's items, a string's pieces, the new side of a change."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine import values
from secretgate.engine.place import Place
from secretgate.engine.search import Span
from secretgate.rules.pattern import quick

# Each leads from a value's closing quote to the opening quote of the next.
_NEXT_STRING = quick(r"""["'](?:[ \t]*\r?\n[ \t]*|[ ]|\s*[+.]\s*|[ ][-=]>[ ])(?=["'])""")
_NEXT_ITEM = quick(r"""["'],\s*(?=["'])""")
_NAMES_BEFORE = quick(r"\s*(?:\w+, )+$")
_LAST_WORD = quick(r"[ ](?!#)(?P<value>[^\s\"'=\\<]+)\r?(?:\n|\Z)")
_NEXT_LINE = quick(r"""["']?\r?\n""")
_LONGEST_LEAD = 120


def sequels(place: Place, start: int, end: int) -> Iterator[Span]:
    """The values that follow the one at `start:end`."""
    span: Span | None = start, end
    while span and (span := _next_string(place, span[1]) or _next_line(place, *span)):
        place.read = span[1]
        yield span
    if place.is_variable and place.assign == "=" and not place.before:  # as `env` prints it
        word = _LAST_WORD.match(place.text, end, end + _LONGEST_LEAD)
        yield from [word.span("value")] if word else ()


def _next_string(place: Place, end: int) -> Span | None:
    text, limit = place.text, end + _LONGEST_LEAD
    if not place.link["quote"]:
        return None
    joint = _NEXT_STRING.match(text, end, limit)
    if not joint and (place.opens_list() or _NAMES_BEFORE.match(place.before)):
        joint = _NEXT_ITEM.match(text, end, limit)
    span = joint and values.quoted_span(text, joint.end())
    return span if span and not text.startswith(('":', "':"), span[1]) else None


def _next_line(place: Place, start: int, end: int) -> Span | None:
    """Below a value that is not on its name's line, one with the same lead or another diff sign."""
    text = place.text
    if (
        place.is_flag
        or "\n" not in place.link[0]
        or not (line := _NEXT_LINE.match(text, end, end + 3))
    ):
        return None
    lead = text[max(0, start - _LONGEST_LEAD) : start].rpartition("\n")[2]
    leads = lead, "+" + lead[1:] if lead.startswith("-") else lead
    if not lead.strip() or not text.startswith(leads, line.end()):
        return None
    start = line.end() + len(lead)
    if place.link["quote"]:
        return values.quoted_span(text, start - 1)
    value = values.IN_SETTING.match(text, start, start + values.LONGEST)
    is_alone = value and text[value.end() : value.end() + 1] in "\r\n" and value[0][-1:] != ":"
    return value.span() if value and is_alone else None
