"""Secrets in a table's column: in CSV of any kind, and as database clients print it."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import Features, finding_at
from secretgate.engine.finding import Finding
from secretgate.engine.headings import SENTENCE, features_by_column
from secretgate.engine.line_prefixes import GREP, LOGGED
from secretgate.engine.masks import MASK
from secretgate.engine.named_rows import in_row, in_series
from secretgate.engine.search import PATTERN_REACH, Candidates, Search, Span
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule
from secretgate.rules.words import WORDS

_BOX_BARS = "\u2502\u2503\u2551\u2506\u250c\u252c\u2510"  # ClickHouse puts headings in the top edge
_BARS = "|" + _BOX_BARS
_SEPARATORS = _BARS + "\t;,\uff0c"  # the first of equally common ones wins
_RARE_SEPARATORS = "\x1f~^:"  # of a line that has nothing else between its words
# Only those that cannot be a row's first cell.
_LINE_PREFIX = quick(
    rf" *\d+(?:\t|\u2192)|L\d+: |{GREP}|[^\s:,;]+\.[ct]sv[:-]|\+(?![-+=])|{'|'.join(LOGGED)}"
)
_HEADING = quick(r"[^\x00-\x1f=<>{};!\"']{0,60}")
# A number, a date or a port; a sentence; or an entity of HTML, whose `;` parts no cells.
_NO_HEADING = quick(rf"\d++(?:/|$)|{SENTENCE}|.*&(?:[gl]t|amp|quot)$")
_NAMES = quick(r"[A-Za-z_ \r-]++")
_PADDED_HEADING = quick(r"\S+(?: \S+)*")
_RULER = quick(r"[-+=|:\s\u2500-\u257f]*")  # or an empty line
_BOX_BAR = quick(f"[{_BOX_BARS}]")
_WORD = quick(r"\S+")
_QUOTED_CELL = quick(r""" *+(?:"(?:[^"]|"")*+"|'[^'\n]*+'(?=[,;\r\n]|$))""")
_SECRET_HEADING = quick(r"(?i)\b(?:password|secret|token)\b")
_TYPES = frozenset(["string", "String", "str", "int", "bool", "boolean"])
_STRAY_LINES = 2  # a table goes on past so many lines in a row that do not fit
_LONGEST_TITLE = 4096


def in_columns(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, hit in candidates:
        if keyword < done:
            continue
        start = max(done, text.rfind("\n", done, keyword) + 1)
        if hit.lastgroup == "series":
            yield from in_series(search, rule, done, start)
        done = _line_end(text, keyword)
        yield from in_row(search, rule, start, done)
        if table := _Table.under(text, start, done):
            for column, first, last in table.secret_cells():
                yield from finding_at(search, rule, first, last, *column)
            if table.end > done + PATTERN_REACH:
                search.structures.add(rule.matcher)
            done = table.end
        search.resume = done


def _lists_accounts(line: str) -> bool:
    """With single spaces between them, only the usual headings tell a table from a sentence."""
    words = line.lower().replace('"', "").rstrip().split(" ")
    return len(words) > 1 and WORDS.account_headings.issuperset(words)


class _Table:
    """The rows below a line of headings. With no `separator`, spaces pad the columns."""

    def __init__(self, text: str, start: int, end: int, separator: str) -> None:
        self.text, self.separator, self.end = text, separator, end
        prefix = _LINE_PREFIX.match(text, start, end)
        self.has_prefix = bool(prefix)  # a tool has put something before each line
        self.start = prefix.end() if prefix else start + text.startswith("\ufeff", start)
        self.below = self._line_at(end + 1)
        self.is_underlined = _is_ruler(self.below)
        if separator:
            self.headings = self._split(self.start, end)
            if text.startswith("||", self.start):  # Jira and Confluence double a heading's bars
                self.headings = self.headings[::2]
        else:
            self.headings = self._padded_headings()
            # A document's title has one line under all its words.
            self.is_underlined &= len(self.below.split()) == len(self.headings)
        self.names = [text[slice(*_content(text, *cell))] for cell in self.headings]
        self.has_wide_names = not "".join(self.names).isascii()
        # A line such as `user:password` may only show a syntax, and `user password` be prose.
        place = "in_a_pair" if separator in (":", " ") else "cell"
        columns = features_by_column(self.names, place)
        self.columns = {number: column for number, column in enumerate(columns) if column}

    @classmethod
    def under(cls, text: str, start: int, end: int) -> _Table | None:
        """The table whose headings are the line at `start:end`, if they name a secret."""
        prefix = _LINE_PREFIX.match(text, start, end)
        line = text[prefix.end() if prefix else start : end]
        if "=" in line or "{" in line:
            return None  # code, whose line may be very long
        separator = max(_SEPARATORS, key=line.count)
        if separator not in line:
            rare = max(_RARE_SEPARATORS, key=line.count)
            separator = rare if rare in line and " " not in line else ""
            separator = " " if _lists_accounts(line) else separator
        table = cls(text, start, end, separator)
        is_table = table.columns and all(map(_HEADING.fullmatch, table.names))
        return table if is_table and (table.is_underlined or table._is_first_line(start)) else None

    def _padded_headings(self) -> list[Span]:
        """One space parts two headings only if the line below shows a column for each word."""
        line = self.text, self.start, self.end
        words = [word.span() for word in _WORD.finditer(*line)]
        if self._has_column_for_each(words):
            return words
        return [heading.span() for heading in _PADDED_HEADING.finditer(*line)]

    def _has_column_for_each(self, words: list[Span]) -> bool:
        if self.is_underlined:
            return len(self.below.split()) == len(words)
        if len(words) <= 2 or not _NAMES.fullmatch(self.text, self.start, self.end):
            return False
        edges = {self.start + edge for word in _WORD.finditer(self.below) for edge in word.span()}
        is_as_wide = len(self.below.split()) < 2 * len(words)
        return is_as_wide and not any(map(edges.isdisjoint, words))

    def _is_first_line(self, start: int) -> bool:
        """Whether the headings are neither code or prose, nor a row of some other table."""
        text, names = self.text, [name for name in self.names if name]
        if len(names) < 2 or any(map(_NO_HEADING.match, names)):
            return False
        if self.separator == " ":
            return True  # its headings have shown that
        if not _TYPES.isdisjoint(names):
            return False  # a row in a list of settings or fields
        is_prose = any(" " in name and name.islower() for name in names)
        is_padded = not self.separator or "\t\t" in text[self.start : self.end]
        if (is_prose and not self.separator) or (is_padded and len(self.columns) == len(names)):
            return False
        if not self.separator and (names[0].endswith(":") or names[1].startswith(":")):
            return False  # settings whose values are lined up
        if self.separator in (",", ";") and text[self.start] in " \t`":
            return False
        first = text[slice(*self.headings[0])]
        if self.separator and first.count("(") > first.count(")"):
            return False  # a call's arguments, or a grammar's choices
        if text.startswith("a|", self.start):
            return False  # one cell in AsciiDoc
        if text.startswith(("-", "*", "# ", "#\t", "#define"), self.start):
            return False  # a list, a comment or a macro
        line, below = text[self.start : self.end], self.below
        if names[0] in ("#", "//", "*") and not below.lstrip(' \t|"')[:1].isdigit():
            return False  # an indented comment, and no column of numbers
        if "\t\t" in line.strip() and line.count("\t") != below.count("\t"):
            return False  # text that is lined up with tabs
        above = text[max(0, start - _LONGEST_TITLE) : max(0, start - 1)].rpartition("\n")[2]
        if above.lstrip().startswith("+="):
            return False  # a grid's first row
        # A title has fewer cells than the headings below it.
        cells = above.split(self.separator) if self.separator else _PADDED_HEADING.findall(above)
        most = len(names) if self.separator in (",", ";", "\t") else 2
        return sum([bool(cell.strip()) for cell in cells]) < most

    def secret_cells(self) -> Iterator[tuple[Features, int, int]]:
        text, position, strays = self.text, self.end + 1, 0
        while position < len(text) and strays <= _STRAY_LINES:
            end = _line_end(text, position)
            if self.has_prefix and (prefix := _LINE_PREFIX.match(text, position, end)):
                position = prefix.end()
            if len(self.headings) == 1 and not text[position:end].strip():
                return  # what follows an underlined title is no column
            if not _RULER.fullmatch(text, position, end):
                cells = (self._split if self.separator else self._align)(position, end)
                end = max(end, cells[-1][1] if cells else 0)
                if self._starts_another(position, end, len(cells)):
                    return
                # A spreadsheet may leave out a row's empty last cells, or add one.
                missing = len(self.headings) - len(cells)
                fits = not missing or (-1 <= missing <= 2 and len(cells) > 1 and not strays)
                strays = 0 if fits else strays + 1
                for index, column in self.columns.items() if fits else ():
                    if index < len(cells):
                        yield column, *_content(text, *cells[index])
                    self.end = end
            position = end + 1

    def _starts_another(self, start: int, end: int, cells: int) -> bool:
        """A row with the cell `password` may head a new table, but may be a weak password's."""
        is_after_gap = self.text.endswith(("\n\n", "\n\r\n"), 0, start)
        if is_after_gap and _is_ruler(self._line_at(end + 1)):
            return True
        if cells == len(self.headings) and not is_after_gap:
            return False
        return _SECRET_HEADING.search(MASK.sub("", self.text[start:end])) is not None

    def _split(self, start: int, end: int) -> list[Span]:
        """The cells of the row at `start`. A quoted cell may go on past the line's `end`."""
        text, cells = self.text, []
        if self.separator in _BOX_BARS:  # one table may draw several kinds
            bars = [bar.start() for bar in _BOX_BAR.finditer(text, start, end)]
            return list(zip([start, *[bar + 1 for bar in bars]], [*bars, end], strict=True))
        while True:
            quoted = self.separator != "|" and _QUOTED_CELL.match(text, start)
            if quoted and quoted.end() > end:
                end = _line_end(text, quoted.end())
            stop = text.find(self.separator, quoted.end() if quoted else start, end)
            cells.append((start, end if stop < 0 else stop))
            if stop < 0:
                return cells
            start = stop + 1

    def _align(self, start: int, end: int) -> list[Span]:
        """The words of a row that start or end where a heading does."""
        words = [word.span() for word in _WORD.finditer(self.text, start, end)]
        if len(self.headings) == 1:
            return words if len(words) == 1 else []
        if self.has_wide_names or not self.text[start:end].isascii():
            # A Chinese character takes two columns, so the cells can only be counted.
            padded = [cell.span() for cell in _PADDED_HEADING.finditer(self.text, start, end)]
            if 0 <= len(padded) - len(self.headings) <= 1:  # pandas starts with a row's number
                return padded[-len(self.headings) :]
        by_start, by_end = {w[0]: w for w in words}, {w[1]: w for w in words}
        shift = start - self.start
        cells = [by_start.get(a + shift) or by_end.get(b + shift) for a, b in self.headings]
        # Without a line under the headings, only a perfect fit shows a table.
        is_row = cells.count(None) * 2 < len(cells) if self.is_underlined else all(cells)
        return [cell or (start, start) for cell in cells] if is_row else []

    def _line_at(self, start: int) -> str:
        return self.text[start : _line_end(self.text, start)]


def _is_ruler(line: str) -> bool:
    return bool(line.strip("| \t\r") and _RULER.fullmatch(line))


def _content(text: str, start: int, end: int) -> Span:
    """A cell without its padding and quotes."""
    cell = text[start:end].partition("\n")[0].partition("</")[0]
    content = cell.strip().strip("\u2500")
    if len(content) > 1 and content[0] == content[-1] and content[0] in "\"'`":
        content = content[1:-1]
    elif '"' in content or "\\n" in content or "\r" in content:
        content = ""  # part of some other string, which a mask would break
    start += cell.find(content)
    return start, start + len(content)


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
