"""JSON with comments, as the hosts' settings allow."""

from __future__ import annotations

import json
import re
from typing import Any, NoReturn

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


def blank_comments(text: str) -> str:
    """`text` with spaces in place of its comments, so that offsets and lines hold."""
    return _STRING_OR_COMMENT.sub(
        lambda match: match[0] if match[0][0] == '"' else re.sub(r"[^\r\n]", " ", match[0]), text
    )


def loads(text: str) -> Any:
    """Parse settings. A blank file counts as an empty object."""
    plain = blank_comments(text.removeprefix("\ufeff"))
    return strict_loads(plain) if plain.strip() else {}


def strict_loads(text: str) -> Any:
    """Parse as the hosts do: only Python takes NaN and Infinity for JSON."""

    def refuse(word: str) -> NoReturn:
        place = re.search(rf"[:,\[]\s*{word}", text)
        raise json.JSONDecodeError(f"{word} is no JSON value", text, place.end() if place else 0)

    return json.loads(text, parse_constant=refuse)
