"""Pragmas: comments by which a file says that a value on their line is no secret."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator

from secretgate.engine.finding import PRIVATE_KEY, Finding
from secretgate.rules.pattern import lazy

_PRAGMA = lazy(
    r"gitleaks:allow"
    r"|pragma: ?(?<=(?:[#']|//|/\*|--) *pragma: ?)"
    r"(?:(?:allow|white)list|allowlist[ -](?P<nextline>nextline))[ -]secret"
)
_COMMENT_OPENER = lazy(r"[ \t\ufeff]*(?:[#']|//|/\*|--|<!--[# \t]*+) *")
_LINE_START = lazy(r"(?r)[\r\n]")
_REST_OF_LINE = lazy(r"[^\r\n]*")
_NEXT_LINE = lazy(r"(?:\r\n?|\n)[^\r\n]*")
_YAML_BLOCK = lazy(
    r"[\r\n]*+(?P<indent> *+(?:- ++(?![|>]))*+)(?:[^\r\n#]*?:|-) ++[|>][-+\d]{0,2}"
    r"[ \t]*+(?:#|(?![^\r\n]))"
)
_KEY_HEADER_REACH = 256  # an encrypted key has a few lines between its header and its body


def _pragmas(text: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each line with a pragma, and whether it speaks of the next line."""
    if "pragma:" not in text and "gitleaks:allow" not in text:
        return
    position = 0
    while pragma := _PRAGMA.search(text, position):
        before = _LINE_START.search(text, position, pragma.start())
        rest = _REST_OF_LINE.match(text, pragma.end())
        start, position = before.end() if before else 0, rest.end() if rest else len(text)
        if not pragma["nextline"] or _COMMENT_OPENER.fullmatch(text, start, pragma.start()):
            yield start, position, bool(pragma["nextline"])


def pragma_lines(text: str) -> list[str]:
    """The lines of `text` that carry a pragma."""
    return [text[start:end] for start, end, _ in _pragmas(text)]


def _end_of_value(text: str, start: int, end: int) -> int:
    """The line's own `end`, or that of the YAML block scalar that it opens."""
    opens = text.find("|", start, end) >= 0 or text.find(">", start, end) >= 0
    if opens and (block := _YAML_BLOCK.match(text, start, end)):
        deeper = block["indent"].replace("-", " ") + " "
        while line := _NEXT_LINE.match(text, end):
            if line[0].strip() and not line[0].lstrip("\r\n").startswith(deeper):
                break
            end = line.end()
    return end


class Pragmas:
    """The lines of a text that detect-secrets' pragmas and `gitleaks:allow` excuse."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lines: list[tuple[int, int]] = []
        for start, end, about_next in _pragmas(text):
            if about_next:
                line = _NEXT_LINE.match(text, end)
                start, end = line.span() if line else (0, 0)
            if end > (self._lines[-1][1] if self._lines else 0):
                self._lines.append((start, _end_of_value(text, start, end)))

    def excuse(self, finding: Finding) -> bool:
        if not self._lines:
            return False
        start, end = key_header(self.text, finding), finding.end
        index = bisect(self._lines, (end, 0))
        return index > 0 and self._lines[index - 1][1] > start


def key_header(text: str, finding: Finding) -> int:
    """Where a private key's header starts, which is the line that other scanners report.

    For any other finding, its own start.
    """
    if finding.kind != PRIVATE_KEY:
        return finding.start
    header = text.rfind("-----BEGIN", max(0, finding.start - _KEY_HEADER_REACH), finding.start)
    return finding.start if header < 0 or "-----END" in text[header : finding.start] else header


_latest = [Pragmas("")]  # callers ask about one text's findings in a row


def has_pragma(text: str, finding: Finding) -> bool:
    """Whether a comment on the finding's lines, or the line above, excuses it."""
    if (pragmas := _latest[0]).text is not text:
        pragmas = _latest[0] = Pragmas(text)
    return pragmas.excuse(finding)
