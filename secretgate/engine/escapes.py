"""Secrets behind colour codes, escapes, the quoting of a string, or the marks of a word diff."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.finding import Finding, merge_spans
from secretgate.engine.rewriting import Rewriting, precedes_secret
from secretgate.engine.search import Candidates, Search
from secretgate.rules.pattern import Match, quick
from secretgate.rules.rule import Rule


class _Characters(dict[str, str]):
    """What each escape stands for, worked out once."""

    def __missing__(self, escape: str) -> str:
        if "\n" in escape:
            return "\n"  # a notebook's joint
        digits = escape.lstrip("%\\&#").rstrip(";")
        if escape.startswith(("%", "\\u", "\\x", "&#x")):
            self[escape] = chr(int(digits.lstrip("ux"), 16))
        else:
            self[escape] = chr(int(digits))
        return self[escape]


_CHARACTERS = _Characters(
    {"&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">", "&apos;": "'", "\\/": "/", "\\\\": "\\"}
    | {"\\n": "\n", "\\r": "\r", "\\t": "\t", '\\"': '"', "\\'": "'"}
    | dict.fromkeys(("+", "&nbsp;", "\u00a0", "\u202f", "\u3000"), " ")  # in forms, French and CJK
)


# Each choice starts with one plain character, to which a search can skip.
_TERMINAL = Rewriting(
    r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z])?|\x00(?:(?<=\x00[^\x00]\x00)|(?=[^\x00]\x00))", layer=False
)
_ESCAPE = Rewriting(
    r"%[0-7][\dA-Fa-f]|\+(?<=%3A\+|%2C\+)|\\(?:[\\/]|(?:u00|x)[0-7][\dA-Fa-f])"
    r"|&(?:#x[0-7][\dA-Fa-f]|#\d\d|quot|amp|lt|gt|apos|nbsp);|\u00a0|\u202f|\u3000",
    _CHARACTERS,
)
_JOINT = r'\\n",\r?\n *+"'  # a notebook keeps a text as a list of its lines
_IN_STRING = Rewriting(
    rf"""{_JOINT}|\\(?:[\\/nrt"']|u[\dA-Fa-f]{{4}})""", _CHARACTERS, spans_lines=True
)
# What to remove from a line of `git diff --word-diff` to be left with one side.
_OLD_SIDE = Rewriting(r"\{\+(?:[^+{]|\+(?!\})|\{(?!\+))*+\+\}|\[-|-\]")
_NEW_SIDE = Rewriting(r"\[-(?:[^-\[]|-(?!\])|\[(?!-))*+-\]|\{\+|\+\}")
_WORD_END = quick(r"""[^\s"']{0,8192}""")
# A string's content, or else the text up to the next. A text that was cut may start inside one.
_STRING_OR_GAP = quick(
    rf"""["]((?:[^"\\\r\n]++|{_JOINT}|\\.)*+)"?|(?<![^\Wb])'((?:[^'\\\r\n]++|\\.)*+)'?"""
    r"""|(?:[^"'\\\r\n]++|\\.|(?<=[^\Wb])')++|[\s\S]"""
)
_SHORT_STRING = 4096
_CONTEXT = 200  # characters around an escape that are decoded with it
_BEFORE_CHANGE, _AFTER_CHANGE = 2048, 32768


def in_coloured_text(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """Colour codes can split anything, and are no layer of encoding."""
    if not search.stripped:
        yield from _TERMINAL.findings(search, 0, len(search.text))


def in_word_diffs(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """Search each changed line as it was, and as it is. Of a long line, only near the changes."""
    text = search.text
    for start, _ in candidates if search.layers else ():
        earliest = max(0, start - _BEFORE_CHANGE)
        low = text.rfind("\n", earliest, start) + 1 or earliest
        search.resume = high = text.find("\n", start, start + _AFTER_CHANGE)
        if high < 0:
            high = min(len(text), start + _AFTER_CHANGE)
            search.resume = high if high == len(text) else high - _BEFORE_CHANGE
        for side in _OLD_SIDE, _NEW_SIDE:
            yield from side.findings(search, low, high)


def in_escaped_text(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text = search.text
    if search.layers:
        windows = []
        for start, _ in candidates:
            low = max(0, start - _CONTEXT)
            windows.append((max(low, text.rfind("\n", low, start) + 1), start + 2 * _CONTEXT))
            search.resume = start + _CONTEXT
        done = 0
        for low, high in merge_spans(windows):
            if high > done:
                start = max(low, done)
                done = _WORD_END.match(text, min(high, len(text))).end()  # type: ignore[union-attr]
                yield from _ESCAPE.findings(search, start, done)


def in_strings(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """A whole text in one string, as JSON holds a file, a log's message or a cell's output."""
    start = end = done = 0
    for keyword, hit in candidates if search.layers else ():
        if not search.tokens.keys().isdisjoint(range(keyword, hit.end())):
            continue  # what looked like a secret is a vendor's token, which is found already
        if keyword >= done:
            string = _string_at(search.text, done, keyword)
            (start, end), done = string.span(string.lastindex or 0), string.end()
        if end - start < _SHORT_STRING or precedes_secret(search, keyword):
            search.resume = done
            yield from _IN_STRING.findings(search, start, end)


def _string_at(text: str, low: int, position: int) -> Match[str]:
    line = max(low, text.rfind("\n", low, position) + 1)
    while text.endswith(('\\n",\n', '\\n",\r\n'), low, line):
        line = max(low, text.rfind("\n", low, line - 1) + 1)
    return next(part for part in _STRING_OR_GAP.finditer(text, line) if part.end() > position)


MATCHERS = {
    "colours": in_coloured_text,
    "escapes": in_escaped_text,
    "string": in_strings,
    "word-diff": in_word_diffs,
}
