"""Secrets in a table whose names do not stand above them, but to their left or below."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import finding_at
from secretgate.engine.finding import Finding
from secretgate.engine.headings import features_by_column
from secretgate.engine.search import Search
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

_NAMED_ROW = quick(r"[|\u2502]? *+[`\"]?(?P<name>[\w.-]++(?: [\w.-]++){0,2}+)[`\"]?")
_CELL_EDGE = r"(?: *+[|\u2502\t]|  |\r?\Z)"
_NEXT_CELL = quick(
    rf"""(?!\r?\Z){_CELL_EDGE} *+(?:["'`]?(?P<word>[^\s"'`|\\]++)["'`]?(?={_CELL_EDGE})"""
    rf"|(?:(?!{_CELL_EDGE}).)*+)"
)
_NEXT_FIELD = quick(r"""[,;]"?(?P<word>[^\s"',;\\]*+)"?(?=[,;]|\r?\Z)""")
_SHORT_ID = quick(r"[\da-f]{7,12}")  # of a commit, an image or a container
_SERIES_NAME = quick(r"Name: ([^\n,]++),")
_SERIES_ROW = quick(r"""\S*+ {3,}+([^\s"\\]++) *+\r?""")


def in_row(search: Search, rule: Rule, start: int, end: int) -> Iterator[Finding]:
    """A row that starts with a secret's name, as when each column is an environment."""
    if not (row := _NAMED_ROW.match(search.text, start, end)):
        return
    [features], position = features_by_column([row["name"]], "in_group"), row.end()
    next_cell = _NEXT_FIELD if search.text.startswith((",", ";"), position) else _NEXT_CELL
    while features and (cell := next_cell.match(search.text, position, end)):
        position = cell.end()
        if cell["word"] and not _SHORT_ID.fullmatch(cell["word"]):
            yield from finding_at(search, rule, *cell.span("word"), *features)


def in_series(search: Search, rule: Rule, low: int, footer: int) -> Iterator[Finding]:
    """One column as pandas prints it, with its name below."""
    text, end = search.text, footer - 1
    name = _SERIES_NAME.match(text, footer)
    [features] = features_by_column([name[1] if name else ""])
    search.structures.add(rule.matcher)
    while features and end > low:
        start = max(low, text.rfind("\n", low, end) + 1)
        if not (row := _SERIES_ROW.fullmatch(text, start, end)):
            break
        yield from finding_at(search, rule, *row.span(1), *features)
        end = start - 1
