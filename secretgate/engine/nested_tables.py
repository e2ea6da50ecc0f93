"""Secrets in a column of a table whose rows are elements of HTML, or lists in JSON or Python."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import finding_at
from secretgate.engine.finding import Finding
from secretgate.engine.headings import features_by_column
from secretgate.engine.search import Candidates, Search, Span
from secretgate.rules.pattern import Pattern, quick
from secretgate.rules.rule import Rule

_LONGEST_HEADINGS, _LONGEST_GAP = 2048, 80
_ROW_ABOVE = quick(r"(?i)</tr>\s*+\Z")  # a later row of a manual's table describes a setting


class _Syntax:
    """`row` leads to a row's first cell, and `cell` takes one with all that follows it."""

    def __init__(
        self, openers: tuple[str, ...], row: Pattern[str], cell: Pattern[str], place: str
    ) -> None:
        self.openers = openers
        self.row = row
        self.cell = cell
        self.place = place


_HTML = _Syntax(
    ("<tr", "<TR"),
    quick(r"(?i)(?:\s*+</?t(?:r|head|body)\b[^<>]{0,200}+>){1,4}+\s*+"),
    quick(
        r"(?i)<t[dh]\b[^<>]{0,200}+>(?:\s*+<(?:b|code|p|span|strong)\b[^<>]{0,200}+>){0,3}+\s*+"
        r"""(?:(?P<text>[^\s<"\\]++(?: [^\s<"\\]++)*+)\s*+(?=</)|)"""
        r"""(?:[^<]|<(?!/?t[dhr]\b))*+</t[dh]>\s*+"""
    ),
    "cell",
)
_LISTS = _Syntax(
    ("[", "("),
    quick(
        r"""(?:[\])]{1,2}+,?\s*+(?:"index":\[[^\[\]]*+\],)?"""  # as pandas has it
        r"""(?:"\w++": ?[^\n\[]{0,80}+(?=\[))?)?(?:[\[(]\s*+){1,2}+"""
    ),
    quick(
        r"""(?:(["'])(?P<text>(?:(?!\1)[^\\\n]|\\.)*+)\1|[\w.+-]++(?:\([^()\n]*+\))?)"""
        r"""(?:,\s*+|\s*+(?=[\])]))"""
    ),
    "in_a_pair",  # any two lists of the same length look like this
)


def in_nested_rows(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, hit in candidates:
        syntax = _LISTS if text[hit.end("tail")] in "\"'" else _HTML
        low = max(done, keyword - _LONGEST_HEADINGS)
        start, done = max(text.rfind(opener, low, keyword) for opener in syntax.openers), keyword
        if start < 0 or _ROW_ABOVE.search(text, max(0, start - _LONGEST_GAP), start):
            continue
        headings, end = _row_at(text, start, syntax)
        columns = features_by_column([text[first:last] for first, last in headings], syntax.place)
        while any(columns):
            search.resume = done = end
            cells, end = _row_at(text, end, syntax)
            if len(cells) != len(columns):
                break
            for column, (first, last) in zip(columns, cells, strict=True):
                if column and first < last:
                    yield from finding_at(search, rule, first, last, *column)
        search.resume = done = max(done, end)


def _row_at(text: str, position: int, syntax: _Syntax) -> tuple[list[Span], int]:
    """The span of each cell's text, and where the cells end."""
    cells: list[Span] = []
    if row := syntax.row.match(text, position):
        position = row.end()
        while cell := syntax.cell.match(text, position):
            cells.append(cell.span("text"))
            position = cell.end()
    return cells, position
