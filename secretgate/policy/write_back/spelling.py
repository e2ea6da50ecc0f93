"""How a value must be spelled where its mask now stands, for a program to read what it did."""

from __future__ import annotations

from typing import TypeAlias

from secretgate.engine.masks import MASK
from secretgate.policy.literals import quoting
from secretgate.policy.literals.languages import language_of
from secretgate.policy.literals.locate import BARE, COMMENT, literal_at
from secretgate.rules.pattern import quick

Span: TypeAlias = tuple[int, int]

# No syntax quotes these characters, or takes such a word for a number.
_PLAIN = quick(r"(?![\d_.eE+-]*\Z|0[xo])\w[\w.+/=-]*\Z")
_PLAIN_IN_QUOTES = quick(r"[\w!()*+,./:;=?^|~\[\]-]+\Z")
# Bare in a dotenv file, this is read as it stands by every loader but a shell, which wants quotes.
_LITERAL = quick(r"""[^\s#$\\"'`]+\Z""")
# YAML takes other starts, and numbers, for something else than a string.
_FIT_TO_BE_BARE = quick(r"(?![\d_.eE+-]*\Z|0[xo])[\w/+$(^].*(?<![:\s])\Z")
_LINE_REACH = 500
_MOST_PARSED = 2 << 20  # characters in all: the file is parsed anew for each awkward value


class Speller:
    """Carries values over from a file's old text to the masks in its new one."""

    def __init__(self, old_text: str, text: str, path: str) -> None:
        self._old_text = old_text
        self._text = text
        self._path = path
        self._parsed = 0

    def spell(self, old_spans: list[Span], span: Span) -> str | None:
        """The value at any of `old_spans`, for the mask at `span`. None if nothing is certain."""
        old_text, text = self._old_text, self._text
        spelled = old_text[slice(*old_spans[0])]
        is_quoted = _fills_quotes(old_text, old_spans[0]) and _fills_quotes(text, span)
        if _PLAIN.match(spelled) or (is_quoted and _PLAIN_IN_QUOTES.match(spelled)):
            return spelled
        if _line_around(text, span) in [_line_around(old_text, old) for old in old_spans]:
            return spelled
        if self._parsed > _MOST_PARSED:
            return None
        self._parsed += len(old_text) * len(old_spans) + len(text)
        return self._requoted(spelled, old_spans, span)

    def _requoted(self, spelled: str, old_spans: list[Span], span: Span) -> str | None:
        language = language_of(self._path, self._old_text)
        # A bare mask would read as a list.
        text = MASK.sub(lambda mask: "x" * len(mask[0]), self._text)
        new = literal_at(text, *span, language)
        olds = [literal_at(self._old_text, *old, language) for old in old_spans]
        is_unchanged = any((old.opening, old.quoting) == (new.opening, new.quoting) for old in olds)
        if is_unchanged or new.kind == COMMENT:
            return spelled
        value = olds[0].quoting.decode(spelled)
        if value is None and olds[0].quoting is quoting.DOTENV_BARE and _LITERAL.match(spelled):
            value = spelled
        respelled = None if value is None else new.quoting.encode(value)
        starts_bare = new.kind == BARE and text[span[0] - 1 : span[0]].isspace()
        return None if starts_bare and not _FIT_TO_BE_BARE.match(respelled or "") else respelled


def _fills_quotes(text: str, span: Span) -> bool:
    return text[span[0] - 1 : span[0]] + text[span[1] : span[1] + 1] in ("''", '""')


def _line_around(text: str, span: Span) -> tuple[str, str]:
    start, end = span
    before = text[max(0, start - _LINE_REACH) : start].rpartition("\n")[2]
    return before.strip(), text[end : end + _LINE_REACH].partition("\n")[0].strip()
