"""How a value must be spelled where its mask now stands, for a program to read what it did."""

from __future__ import annotations

from secretgate.engine.masks import MASK
from secretgate.policy.literals import quoting
from secretgate.policy.literals.languages import language_of
from secretgate.policy.literals.locate import BARE, COMMENT, literal_at
from secretgate.rules.pattern import quick

# No syntax quotes these characters, or takes such a word for a number.
_PLAIN = quick(r"(?![\d_.eE+-]*\Z|0[xo])\w[\w.+/=-]*\Z")
# Bare in a dotenv file, this is read as it stands by every loader but a shell, which wants quotes.
_LITERAL = quick(r"""[^\s#$\\"'`]+\Z""")
# YAML takes other starts, and numbers, for something else than a string.
_BARE = quick(r"(?![\d_.eE+-]*\Z|0[xo])[\w/+$(^].*(?<![:\s])\Z")
_LINE_REACH = 500


def respelled(
    old_text: str, old_spans: list[tuple[int, int]], text: str, span: tuple[int, int], path: str
) -> str | None:
    """The value at any of `old_spans`, for `span` of `text`. None if no spelling is certain."""
    spelled = old_text[slice(*old_spans[0])]
    if _PLAIN.match(spelled):
        return spelled
    if _line_around(text, span) in [_line_around(old_text, old) for old in old_spans]:
        return spelled
    language = language_of(path, old_text)
    text = MASK.sub(lambda mask: "x" * len(mask[0]), text)  # a bare mask would read as a list
    new = literal_at(text, *span, language)
    olds = [literal_at(old_text, *old, language) for old in old_spans]
    is_unchanged = any((old.opening, old.quoting) == (new.opening, new.quoting) for old in olds)
    if is_unchanged or new.kind == COMMENT:
        return spelled
    value = olds[0].quoting.decode(spelled)
    if value is None and olds[0].quoting is quoting.DOTENV_BARE and _LITERAL.match(spelled):
        value = spelled
    respelling = None if value is None else new.quoting.encode(value)
    if (
        respelling
        and new.kind == BARE
        and _starts_value(text, span)
        and not _BARE.match(respelling)
    ):
        return None
    return respelling


def _starts_value(text: str, span: tuple[int, int]) -> bool:
    return text[span[0] - 1 : span[0]].isspace()


def _line_around(text: str, span: tuple[int, int]) -> tuple[str, str]:
    start, end = span
    before = text[max(0, start - _LINE_REACH) : start].rpartition("\n")[2]
    return before.strip(), text[end : end + _LINE_REACH].partition("\n")[0].strip()
