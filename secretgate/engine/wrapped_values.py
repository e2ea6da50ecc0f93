"""The rest of a value that goes on below, as `openssl rand -base64 64` and `xxd -p` wrap one."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.finding import MATCH, VENDOR, Finding
from secretgate.engine.line_prefixes import GREP, LINE_NUMBER
from secretgate.engine.search import NARROWEST_WRAP, WRAPPED_RUN, Search, Span
from secretgate.rules.entropy import is_random
from secretgate.rules.pattern import quick

_FULL_LINE = quick(rf"[\w+/-]{{{NARROWEST_WRAP},}}+")
_HEX = quick(r"[\dA-Fa-f-]++")
_NEXT_LINE = quick(
    rf"\\?(?:\r?\n|(?:\\r)?\\n)(?:{LINE_NUMBER}|{GREP})?(?:[-+>]?(?:[ \t]|\\t)++|[-+>])?"
    r"""([\w+/-]++={0,2})(?=["'][^\w:]|["']?\Z|[\r\n\\]|</)"""
)


def wrapped_rests(search: Search, found: list[Finding]) -> list[Finding]:
    """Each is a finding of its own, so that a first line in a baseline keeps its entry."""
    taken, rests = {finding.start for finding in found}, []
    for finding in found:
        has_format = finding.kind != MATCH or finding.specificity >= VENDOR  # so its end is known
        if not has_format and (lines := list(_lines_below(search.text, finding.parts[-1], taken))):
            search.structures.add(WRAPPED_RUN)
            rests.append(finding.at(lines))
    return rests


def _lines_below(text: str, line: Span, taken: set[int]) -> Iterator[Span]:
    """For as long as the line above is full. Each line's start is added to `taken`."""
    while _FULL_LINE.fullmatch(text, *line) and (below := _NEXT_LINE.match(text, line[1])):
        # Below base64, a line of hexadecimal digits is a digest or an id.
        is_alike = bool(_HEX.fullmatch(below[1])) == bool(_HEX.fullmatch(text, *line))
        line = below.span(1)
        if line[0] in taken or not (below[1].endswith("==") or (is_alike and is_random(below[1]))):
            return
        taken.add(line[0])
        yield line
