"""Secrets that take several lines, where a tool has put something before or after each."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.finding import Finding
from secretgate.engine.line_prefixes import GREP, LINE_NUMBER, LOGGED
from secretgate.engine.rewriting import Rewriting, precedes_secret
from secretgate.engine.search import Candidates, Search
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

_REACH = 2048


class _Margin(Rewriting):
    """`line` matches a whole line that has the margin."""

    def __init__(self, source: str, line: str) -> None:
        super().__init__(f"(?m){source}", spans_lines=True)
        self.lines = quick(rf"(?m)^(?:(?:{line})(?:\n|\Z))++")


def _prefix(source: str) -> _Margin:
    return _Margin(f"^(?:{source})", f"(?:{source}).*+")


_PREFIXES = [
    *map(_prefix, (*LOGGED, GREP)),
    _prefix(rf"(?!\d\d:\d\d[ :]){LINE_NUMBER}(?:(?<=[:|\u2502]) )?"),  # not a time of day
    _prefix(r"[\w.-]++ ++\| "),  # a container with a name of its own, or a table's first column
    _prefix("> ?"),  # a quotation in Markdown or mail
]
_DIFF_SIGNS = _prefix("[-+ ]")
_CHANGED_LINE = quick(r"(?: .*+\n)?(?:\+|-(?! \S|--))")  # no list's item, and no ruler
# As `cat -A` marks them, or as a terminal pads them.
_LINE_ENDS = _Margin(r"(?:(?:\^M)?\$|(?<![ \t])[ \t]++)(?=\r?$)", r".*[ \t$]\r?")


def inside_margins(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """The lines around each keyword. If they hold a secret, then all that have the same margin."""
    text, done = search.text, 0
    for keyword, _ in candidates if search.layers else ():
        earliest = max(0, keyword - _REACH)
        line = text.rfind("\n", earliest, keyword) + 1 or earliest
        search.resume = line_end = text.find("\n", keyword)
        margin = _margin_of(text, line, line_end)
        if not margin or not precedes_secret(search, keyword):
            continue
        above = margin.lines.finditer(text, min(line, max(earliest, done)), line_end + 1)
        low = max([lines.start() for lines in above], default=line)
        high = _end_of(margin, text, line, text.find("\n", keyword + _REACH) + 1 or len(text))
        if found := list(margin.findings(search, low, high)):
            end = _end_of(margin, text, line, len(text))
            # The last line may have another margin.
            search.resume = max(line_end, text.rfind("\n", line, end - 1))
            yield from found if end == high else margin.findings(search, low, end)
        else:
            search.resume = done = max(line_end, high - _REACH // 4)


def _margin_of(text: str, start: int, end: int) -> _Margin | None:
    """What the line at `start:end` has in common with the next."""
    for margin in _PREFIXES:
        if margin.pattern.match(text, start) and margin.pattern.match(text, end + 1):
            return margin
    if _CHANGED_LINE.match(text, start):
        return _DIFF_SIGNS
    return _LINE_ENDS if _LINE_ENDS.pattern.search(text, start, end) else None


def _end_of(margin: _Margin, text: str, start: int, limit: int) -> int:
    """The end of the lines with that margin, and of one more."""
    lines = margin.lines.match(text, start, limit)
    return text.find("\n", lines.end() if lines else start, limit) + 1 or limit
