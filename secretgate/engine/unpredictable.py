"""Tells the part of a secret that could be guessed from the part that could not."""

from __future__ import annotations

from secretgate.rules.entropy import is_random, surprise
from secretgate.rules.pattern import quick

_SHORTEST_REST = 12
_LONGEST_ABBREVIATION = 5
_LONGEST_TOKEN = 4096
_FIXED_START = quick(r"eyJ[\w-]+\.(?=eyJ)|[a-z+]+://[^/\s@]+/")  # a JWT's header, a URL's host
_LEADING_WORD = quick(r"(?:[A-Za-z][a-z]{1,15}|[A-Z]{2,12})\d{0,2}[-_.:/]")
_TOKEN_START = quick(r"(?<![\w.-])[\w.-]*\Z")
_JWT = quick(r"eyJ[\w-]+\.eyJ[\w-]+(?P<signature>\.[\w-]{16})")


def predictable_prefix(secret: str) -> int:
    """How many characters lead up to the random part: `sk-ant-api03-`, `django-insecure-`."""
    fixed = _FIXED_START.match(secret)
    end = fixed.end() if fixed else 0
    while word := _LEADING_WORD.match(secret, end):
        if len(word[0]) > _LONGEST_ABBREVIATION + 1 and surprise(word[0]) > 2:
            break
        end = word.end()
    return end if len(secret) - end >= _SHORTEST_REST and is_random(secret[end:]) else 0


def is_in_public_sibling(text: str, start: int, size: int) -> bool:
    """Whether these characters are what a secret shares with another token of the same account.

    A publishable key starts as its secret key does, and two JWTs can carry the same claims.
    """
    token = _TOKEN_START.search(text, max(0, start - _LONGEST_TOKEN), start)
    first = token.start() if token else start
    jwt = _JWT.match(text, first)
    if jwt:
        return start + size < jwt.start("signature") + _LONGEST_ABBREVIATION
    return text.startswith("pk_", first)
