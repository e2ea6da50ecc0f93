"""Finds the signs that quote, substitute and redirect in shell text, and knows which are open."""

from __future__ import annotations

from secretgate.rules.pattern import Match, quick
from secretgate.system.limits import LimitExceeded

DOCUMENT = "<<"  # what is open in the body of a here-document
_MAX_SIGNS = 400_000
_ANYWHERE = r"""(?P<joint>\\\r?\n)|\$(?P<name>[A-Za-z_]\w*+)|\$\(\(?|\$\{|\$\$|\$(?=\s)|["`]"""
_IN_QUOTES = quick(rf"""(?s){_ANYWHERE}|\\["$`\\}}]|\}}""")
_IN_BRACES = quick(rf"""(?s){_ANYWHERE}|\\.|\}}|'[^']*+'""")  # of a ${...} outside quotes
_IN_CODE = quick(
    rf"""(?sx){_ANYWHERE}|\(\(?|[)\n]|<<<|\$'(?:[^'\\]|\\.)*+'|'[^']*+'|\$(?=")
    |(?P<escaped>\\.(?:[\w.,:/=+@%-]|\\[^\r\n])*+)
    |(?<![^\s;&|(])(?:\#[^\n]*+|case(?=[ \t]++[^\n]{{1,200}}?\sin\s)|esac\b)
    |(?P<ordinary>(?<!\$)\#++|(?<=[ ])-(?=[ ]\d))
    |(?<=[\w$])\[[^\]\n"'`(]{{1,100}}+\]  # a subscript, where << is a shift
    |<<(?P<tabs>-?)[ \t]*+(?P<delimiter>(?:[^\s;&|()<>'"\\]|\\.|'[^'\n]*+'|"[^"\n]*+")++)"""
)
_CLOSES = {'"': '"', "`": "`", "${": "}", '"${': "}", "(": ")", "((": ")", "case": "esac"}
_SIGNS_INSIDE = {"${": _IN_BRACES, **dict.fromkeys(('"', '"${', DOCUMENT), _IN_QUOTES)}
_BEFORE_COMMAND = (*";&|({\n`)", "then", "do", "else")


class TooComplex(LimitExceeded):
    def __init__(self) -> None:
        super().__init__("the command is too long or too deeply nested to check", "Split it up.")


class Lexer:
    """`inside` is the innermost sign that is open at `position`; `((` stands for arithmetic."""

    def __init__(self, text: str, inside: str = "") -> None:
        self.text = text
        self.position = 0
        self.inside = inside
        self._outer: list[str] = []
        self._count = 0

    def next(self) -> Match[str] | None:
        sign = _SIGNS_INSIDE.get(self.inside, _IN_CODE).search(self.text, self.position)
        if sign:
            self.position = sign.end()
            self._take(sign[0])
        return sign

    def _take(self, sign: str) -> None:
        self._count += 1
        if self._count > _MAX_SIGNS:
            raise TooComplex
        if sign == _CLOSES.get(self.inside):
            self.inside = self._outer.pop()
        elif sign in ("((", "$(("):
            self._open("((")
            self._open("((")
        elif sign in ("(", "$("):
            self._open("((" if (self.inside, sign) == ("((", "(") else "(")
        elif sign == "${" and _SIGNS_INSIDE.get(self.inside) is _IN_QUOTES:
            self._open('"${')
        elif sign == "case":
            before = self.text[max(0, self.position - 100) : self.position - 4].rstrip(" \t")
            if not before or before.endswith(_BEFORE_COMMAND):
                self._open(sign)
        elif sign in _CLOSES and (self.inside, sign) != (DOCUMENT, '"'):
            self._open(sign)

    def _open(self, sign: str) -> None:
        self._outer.append(self.inside)
        self.inside = sign
