"""Follows a token past the end of its format."""

from __future__ import annotations

from secretgate.rules.checks import mixed_case
from secretgate.rules.entropy import has_random_stretch
from secretgate.rules.pattern import quick

_LONGEST_TAIL = 512
_TOKEN_TAIL = quick(r"[\w-]*")
_BASE64_TAIL = quick(r"(?:[+/][\w-]*)+={0,2}")


def rest_of_token(text: str, start: int, end: int) -> str:
    """What follows a match and still belongs to it: vendors make their tokens longer."""
    if not text[end - 1].isalnum() and text[end - 1] not in "_-":
        return ""
    rest: str = _TOKEN_TAIL.match(text, end)[0]  # type: ignore[index]
    return rest + _base64_tail(text, start, end + len(rest))


def _base64_tail(text: str, start: int, end: int) -> str:
    """The rest of a token that goes on with `+` or `/`, though its rule knows of neither.

    Empty where the token is one part of a path, or words follow the slash.
    """
    if not text.startswith(("+", "/"), end):
        return ""
    before = text[start - 1 : start]
    tail = _BASE64_TAIL.match(text, end, end + _LONGEST_TAIL)[0]  # type: ignore[index]
    if before == "/" or before.isalnum() or not tail.strip("+/="):
        return ""
    return tail if "+" in tail or (mixed_case(tail) and has_random_stretch(tail)) else ""
