"""Values that are made of several: a JSON document, or a list such as `Account=a;Key=b`.

Most of such a value is names and addresses, which other text holds too.
"""

from __future__ import annotations

from secretgate.inventory.dotenv import Assignment
from secretgate.rules.pattern import quick

_DOCUMENT = quick(r"""(?s)[{\[][\s{\[]*+\\?["'].*["']\s*+[:,]""")
_STRING = quick(
    r"""(?:(?P<named>\\?["'])(?P<name>[^"'\\]*+)(?P=named)\s*+:[\s\[]*+)?"""
    r"""(?P<quote>\\?["'])(?P<value>(?:(?!(?P=quote))(?:\\.|.))*+)(?P=quote)"""
)
_LIST = quick(r"(?:[A-Za-z][\w .-]{2,}+=[^;&]*+(?:[;&] ?|\Z)){2,}+")
_PAIR = quick(r"(?P<name>[A-Za-z][\w .-]*+)=(?P<value>[^;&]*+)")


def members(value: str) -> list[Assignment]:
    """Its strings, with their names if they have any. A plain value has none."""
    if value.endswith(("}", "]")) and _DOCUMENT.match(value):
        matches = _STRING.finditer(value)
    elif _LIST.fullmatch(value):
        matches = _PAIR.finditer(value)
    else:
        return []
    return [Assignment(match["name"] or "", *match.span("value")) for match in matches]
