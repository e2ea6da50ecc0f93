"""Where a here-document ends and what it holds, by the shell's own rules."""

from __future__ import annotations

from secretgate.rules.pattern import Match, quick
from secretgate.shell.lexer import DOCUMENT, Lexer

_QUOTING = quick(r"""(?s)\\\n|\\(.)|'([^']*)'|"([^"]*)\"""")
# In a substitution, the shell also takes its closing sign for the end of the last line.
_ALSO_ENDS = {"(": ")", "`": "`"}


class HereDocument:
    """The here-document that `operator` opened, which `signs` has reached and is moved past.

    `text` is the content itself, or if the shell `expands` it, the same in double quotes.
    """

    def __init__(self, operator: Match[str], lexer: Lexer) -> None:
        word, has_tabs, start = operator["delimiter"], bool(operator["tabs"]), lexer.position
        is_quoted = "'" in word or '"' in word or "\\" in word
        if is_quoted:
            word = _QUOTING.sub(lambda part: part[part.lastindex] if part.lastindex else "", word)
        end, lexer.position = _last_line(lexer, word, has_tabs)
        body = lexer.text[start:end]
        if has_tabs:
            body = "\n".join([line.lstrip("\t") for line in body.split("\n")])
        self.expands = not is_quoted and ("$" in body or "`" in body or "\\" in body)
        self.text = _double_quoted(body) if self.expands else body


def _last_line(lexer: Lexer, delimiter: str, has_tabs: bool) -> tuple[int, int]:
    """The span of the line that holds only the delimiter."""
    text, end = lexer.text, lexer.position
    closed = delimiter + _ALSO_ENDS.get(lexer.inside, "\n")
    while end < len(text):
        start = end if has_tabs else text.find(f"\n{delimiter}", end - 1) + 1
        if not start:
            break
        end = text.find("\n", start) + 1 or len(text)
        line = text[start:end].lstrip("\t") if has_tabs else text[start:end]
        if line.rstrip("\r\n") == delimiter:
            return start, end
        if line.startswith(closed):
            return start, end - len(line) + len(delimiter)
    return len(text), len(text)


def _double_quoted(body: str) -> str:
    """In a here-document a quote is an ordinary character, except inside a substitution."""
    lexer, pieces, done = Lexer(body, DOCUMENT), ['"'], 0
    while sign := lexer.next():
        if lexer.inside == DOCUMENT and sign[0] in ('"', '\\"'):
            pieces += body[done : sign.start()], "\\" + "\\".join(sign[0])
            done = sign.end()
    return "".join([*pieces, body[done:], '"'])
