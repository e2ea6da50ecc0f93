r"""Respells what tree-sitter-bash reads otherwise than the shell does.

It ends a here-document at any line that starts like the delimiter, and loses the commands that
share its opening line. It takes no here-string after another redirect, runs two pairs of
backticks together, takes `$ a` for `$a`, drops the dash of `- 2>&1`, and breaks a word at a line
continuation, at `a=#b`, at `"a"\b` and at `a$b-c$d/e`.
"""

from __future__ import annotations

from secretgate.rules.pattern import Match
from secretgate.shell.escapes import unescape
from secretgate.shell.heredocs import HereDocument
from secretgate.shell.lexer import Lexer

HERE_STRING = "9999<"  # a redirect that the grammar takes anywhere, and that nobody writes
_DOCUMENT_FILE = "/dev/fd/here-document-"


def respell(text: str) -> tuple[str, dict[str, HereDocument]]:
    """The text for the grammar, and the here-documents by the files that stand in for them."""
    lexer = Lexer(text)
    documents: dict[str, HereDocument] = {}
    waiting: dict[str, Match[str]] = {}  # their bodies start on the next line
    pieces: list[str] = []
    done = 0
    while sign := lexer.next():
        spelling = _spelling(sign, lexer)
        if sign.lastgroup == "delimiter" and lexer.inside != "((":
            name = f"{_DOCUMENT_FILE}{len(documents) + len(waiting)}"
            waiting[name], spelling = sign, f"< {name} "
        elif waiting and sign[0] == "\n":
            documents |= {name: HereDocument(operator, lexer) for name, operator in waiting.items()}
            waiting, spelling = {}, "\n"
        if spelling is not None:
            pieces += text[done : sign.start()], spelling
            done = lexer.position
    return "".join([*pieces, text[done:]]), documents


def _spelling(sign: Match[str], lexer: Lexer) -> str | None:
    kind, written = sign.lastgroup, sign[0]
    if kind == "name":
        return f"${{{sign['name']}}}"
    if kind == "escaped" or (kind == "ordinary" and lexer.inside != "(("):
        return "'" + unescape(written).replace("'", "'\"'\"'") + "'"
    if kind == "joint":
        return ""
    if written == "$":  # as in $"translated", or alone
        return "" if lexer.text.startswith('"', lexer.position) else "\\$"
    if written == "<<<":
        return " " + HERE_STRING
    if written != "`":
        return None
    if lexer.inside != "`":
        return ")"
    return "$(true" if lexer.text.startswith("`", lexer.position) else "$( "
