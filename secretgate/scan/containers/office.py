"""The text of Office and OpenDocument files, as a reader sees it.

In their XML, a word may be split by markup at any letter, and a spreadsheet keeps its strings
apart from its cells. Here a paragraph or a table's row is a line, with tabs between cells.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from itertools import chain

from secretgate.scan.containers.limits import MAX_IN_MEMORY, TOO_LARGE, Budget, ContainerError

Members = list[tuple[str, Iterator[bytes]]]

_SHARED_STRINGS = "xl/sharedStrings.xml"
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_PROSE = re.compile(
    r"word/(?:document|comments|footnotes|endnotes|header|footer)\d*\.xml"
    r"|ppt/(?:slides|notesSlides)/[^/]+\.xml|xl/comments\d*\.xml"
)
_TABLE_CELL = re.compile(
    rb"<(?P<tag>[wa]:tc|table:(?:covered-)?table-cell)(?P<attributes>(?: [^<>]*?)?)"
    rb"(?:/>|>(?P<content>(?:[^<]++|<(?!/?(?P=tag)[ >]))*+)</(?P=tag)>)"
)
_REPEATED = re.compile(rb'columns-repeated="(\d\d?)"')  # more only fill the rest of a row
# The end of a cell counts too, where that holds a table or was cut in two.
_TAB = re.compile(rb"<(?:w|text):tab/>|(?:</\w++:p>)?</(?:[wa]:tc|table:table-cell)>")
_STYLE_ID = re.compile(rb"<a:tableStyleId>[^<]*")  # the one text that no reader sees
_LINE_END = re.compile(
    rb"</(?:[wa]:p|[wa]:tr|text:[ph]|table:table-row|comment)>|<(?:[wa]:br|text:line-break)\b[^<>]*>"
)
_HIDDEN_TEXT = re.compile(rb' (?:descr|w:instr|xlink:href)="([^"<>]+)"')  # alt texts and links
_TAG = re.compile(rb"<[^<>]*>")
_CELL = re.compile(rb"<c\b([^<>]*)(?<!/)>((?:[^<]++|<(?!/?c\b))*+)</c>")
_COLUMN = re.compile(rb'\br="([A-Z]{1,3})')
_ROW_NUMBER = re.compile(rb'<row\b[^<>]*\br="(\d{1,7})"')
_COST_OF_STRING = 64  # what Python needs beside the characters


def with_document_text(members: Members, budget: Budget) -> Members:
    """The members of a zip, with text in place of those that are a document's XML."""
    contents = dict(members)
    is_open_document = "mimetype" in contents
    workbook = _Workbook(contents.get(_SHARED_STRINGS, iter(())), budget)
    readable: Members = []
    for name, pieces in members:
        if _PROSE.fullmatch(name) or (is_open_document and name == "content.xml"):
            pieces = _prose(pieces)
        elif _SHEET.fullmatch(name):
            pieces = workbook.sheet(pieces)
        if pieces is not contents.get(_SHARED_STRINGS):
            readable.append((name, pieces))
    if _SHARED_STRINGS in contents:
        readable.append((_SHARED_STRINGS, workbook.unused_strings()))
    return readable


def _prose(pieces: Iterator[bytes]) -> Iterator[bytes]:
    hidden: list[bytes] = []
    for xml in _cut_after(pieces, b">"):
        hidden += _HIDDEN_TEXT.findall(xml)
        xml = _TABLE_CELL.sub(_as_in_tsv, _STYLE_ID.sub(b"", xml.replace(b"<text:s/>", b" ")))
        yield _plain(_LINE_END.sub(b"\n", _TAB.sub(b"\t", xml)))
    yield _plain(b"\n".join([b"", *hidden]))


def _as_in_tsv(cell: re.Match[bytes]) -> bytes:
    """A cell's text, and a tab for each column that it takes."""
    text = _TAG.sub(b"", _LINE_END.sub(b"\n", _TAB.sub(b" ", cell["content"] or b""))).strip()
    text = b'"\n%s\n"' % text if b"\n" in text else text
    repeated = _REPEATED.search(cell["attributes"])
    return text + b"\t" * (int(repeated[1]) if repeated else 1)


def _plain(xml: bytes) -> bytes:
    text = _TAG.sub(b"", xml.partition(b"?>")[2].lstrip() if xml.startswith(b"<?xml") else xml)
    if b"&" not in text:
        return text
    return html.unescape(text.decode("utf-8", "replace")).encode("utf-8", "replace")


def _cut_after(pieces: Iterator[bytes], end: bytes) -> Iterator[bytes]:
    """The same bytes, in pieces that each finish with `end`."""
    waiting, size = list[bytes](), 0
    for piece in pieces:
        whole, found, rest = piece.rpartition(end)
        if found:
            yield b"".join([*waiting, whole, found])
            waiting, size = [], 0
        waiting.append(rest)
        if (size := size + len(rest)) > MAX_IN_MEMORY // 8:
            raise ContainerError(TOO_LARGE)
    yield b"".join(waiting)


class _Workbook:
    def __init__(self, shared_strings: Iterator[bytes], budget: Budget) -> None:
        self._unread = _cut_after(shared_strings, b"</si>")
        self._budget = budget
        self._strings: list[bytes] = []
        self._used: set[int] = set()

    def sheet(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Each row on the line of its number."""
        self._read_strings()
        line = 1
        for row in chain.from_iterable(x.split(b"</row>") for x in _cut_after(pieces, b"</row>")):
            numbers = _ROW_NUMBER.findall(row)
            gap = max(0, int(numbers[-1]) - line) if numbers else 0
            if text := self._row(row) or (b"" if numbers else _plain(row)):
                self._budget.spend(gap + len(text))
                yield b"\n" * gap + text + b"\n"
                line += gap + 1

    def unused_strings(self) -> Iterator[bytes]:
        self._read_strings()
        for number, text in enumerate(self._strings):
            yield b"\n" if number in self._used else text + b"\n"

    def _read_strings(self) -> None:
        for xml in self._unread:
            strings = xml.replace(b"<si/>", b"</si>").split(b"</si>")
            self._strings += map(_plain, strings if strings[-1] else strings[:-1])
            self._budget.in_memory += len(xml) + _COST_OF_STRING * len(strings)
            if self._budget.in_memory > MAX_IN_MEMORY:
                raise ContainerError(TOO_LARGE)

    def _row(self, xml: bytes) -> bytes:
        cells: list[bytes] = []
        for attributes, content in _CELL.findall(xml):
            text = _plain(content.replace(b"</f>", b" "))
            if b't="s"' in attributes and text.isdigit() and int(text[:9]) < len(self._strings):
                self._used.add(number := int(text[:9]))
                text = self._strings[number]
                self._budget.spend(len(text))
            if column := _COLUMN.search(attributes):
                position = sum((c - 64) * 26**n for n, c in enumerate(reversed(column[1])))
                cells += [b""] * (position - 1 - len(cells))
            cells.append(text)
        return b"\t".join(cells)
