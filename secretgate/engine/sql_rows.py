"""Secrets in the rows of an SQL script or dump: INSERT, with or without its columns, and COPY."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import Features, finding_at
from secretgate.engine.finding import Finding
from secretgate.engine.headings import features_by_column
from secretgate.engine.search import Candidates, Search
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

SQL_ROWS = "sql rows"  # the structure, once a statement fills a secret column
_NAME = r"""(?:[\w`"\[\]]{1,80}+\.){0,2}+[`"\[]?(?P<table>\w{1,80}+)[`"\]]?"""
_STATEMENT = quick(
    rf"(?i)create table (?:if not exists )?{_NAME}\s*(?P<definition>\()"
    rf"|(?:into|copy) {_NAME.replace('<table>', '<target>')}\s*"
    r"(?:\((?P<columns>[^()';]{1,8192}+)\)\s*)?(?:(?P<values>values)\s*\(|from stdin;\r?\n)"
)
# One item of a list in brackets, and what ends it.
_ITEM = quick(
    r"""\s*+(?:N?'(?P<text>(?:[^'\\]|\\[\s\S]|'')*+)'\s*+(?=[,)])"""
    r"""|[`"\[]?(?P<name>\w*+)(?:[^'(),;]|'[^']{0,999}+'|\((?:[^();]|\([^();]*+\))*+\))*+)"""
    r"(?:,|(?P<last>\))(?P<more>\s*,\s*\()?)"
)
_VALUES = quick(r"values\s*\(")
_COPY_ROW = quick(r"(?!\\\.)([^\r\n]*\t[^\r\n]*)\r?\n")


def in_sql(search: Search, rule: Rule, _: Candidates) -> Iterator[Finding]:
    text, position = search.text, 0
    if not has_rows(text):
        return  # much sooner than the search for a statement
    tables: dict[str, list[Features]] = {}  # what each column's name says
    while statement := _STATEMENT.search(text, position):
        position = statement.end()
        if statement["definition"]:
            names = []
            while item := _ITEM.match(text, position):
                names.append(item["name"] or "")
                position = item.end()
                if item["last"]:
                    break
            tables[statement["table"].lower()] = features_by_column(names)
            continue
        names = statement["columns"].split(",") if statement["columns"] else []
        columns = features_by_column([name.strip() for name in names])
        columns = columns or tables.get(statement["target"].lower(), [])
        if any(columns):
            search.structures.add(SQL_ROWS)
            cells = _inserted if statement["values"] else _copied
            for number, start, position in cells(text, position):  # noqa: B020
                is_plain = text[start:position].isprintable() and '"' not in text[start:position]
                if number < len(columns) and columns[number] and is_plain:
                    yield from finding_at(search, rule, start, position, *columns[number])


def has_rows(text: str) -> bool:
    return "from stdin;" in (lowered := text.lower()) or bool(_VALUES.search(lowered))


def _inserted(text: str, position: int) -> Iterator[tuple[int, int, int]]:
    """The column and span of each string in the rows after VALUES."""
    number = 0
    while item := _ITEM.match(text, position):
        if item["text"]:
            yield number, *item.span("text")
        if item["last"] and not item["more"]:
            return
        number, position = 0 if item["last"] else number + 1, item.end()


def _copied(text: str, position: int) -> Iterator[tuple[int, int, int]]:
    while row := _COPY_ROW.match(text, position):
        for number, cell in enumerate(row[1].split("\t")):
            yield number, position, position + len(cell)
            position += len(cell) + 1
        position = row.end()
