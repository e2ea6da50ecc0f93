"""Works out how an expression takes a secret's place, and refuses where that would break code."""

from __future__ import annotations

import re
from typing import NamedTuple

from secretgate.engine.finding import Finding
from secretgate.shell.escapes import unescape_c
from secretgate.system import SecretgateError

_STRING = re.compile(
    r"""(?x)(?P<prefix>\b(?:[rRuUfFbBLN]{1,2}|u8)|[@$]{1,2})?(?P<fence>(?<=r)\#+|)
    (?P<quote>(?P<long>\"\"\"|'''|`)|["'])
    (?P<body>(?(long)(?s:.*?)|(?:\\.|[^\\\r\n])*?))(?P=quote)(?P=fence)"""
)
_INTERPOLATION = re.compile(r"\$[{(]|\$[A-Z][A-Z0-9_]*$|[{%]|#\{")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\w+);")
_QUOTES = '"', "'"
_REACH = 200


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    value: str  # what the program saw there


def replacement(text: str, finding: Finding, expression: str, path: str) -> Edit:
    secret, one_line = finding.value(text), len(finding.parts) == 1
    if _ENTITY.search(secret) or "''" in secret:
        raise _by_hand("languages read the escapes in this secret differently")
    string = _enclosing_string(text, finding)
    if not string:
        if not one_line:
            raise _by_hand("the secret spans lines outside one string")
        return Edit(finding.start, finding.end, expression, secret)
    prefix = (string["prefix"] or "").lower()
    is_raw = "r" in prefix or "@" in prefix or string["quote"] == "`"
    is_attribute = path.endswith((".jsx", ".tsx")) and text.endswith("=", 0, string.start())
    if _INTERPOLATION.match(expression) and not is_attribute:
        span = finding.parts[0] if one_line else string.span("body")
        edit = _interpolated(string, *span, expression)
    elif "f" in prefix or "$" in prefix or "${" in string["body"] or "#{" in string["body"]:
        raise SecretgateError("the secret is inside a template; give an interpolation")
    elif _has_neighbour(string):
        raise _by_hand("the secret's string is joined to another")
    else:
        edit = Edit(*string.span(), expression, string["body"])
    if is_raw:
        return edit
    if "\\" in edit.value and string["quote"] == "'" and one_line:
        raise _by_hand("languages read the backslash in this secret differently")
    return edit._replace(value=unescape_c(edit.value.replace("\r\n", "\n")))


def applied(text: str, edits: list[Edit]) -> str:
    limit = len(text)
    for start, end, new, _ in reversed(edits):
        if end > limit:
            raise _by_hand("the secret stands twice in one string")
        text, limit = text[:start] + new + text[end:], start
    return text


def _interpolated(string: re.Match[str], start: int, end: int, expression: str) -> Edit:
    text = string.string
    if string["quote"] != "'" or not expression.startswith("$"):
        return Edit(start, end, expression, text[start:end])
    # Between single quotes it would not expand.
    before, after = text[string.start("body") : start], text[end : string.end("body")]
    if any(sign in before + after for sign in '"$`\\'):
        raise _by_hand("a variable would not expand between those single quotes")
    span = string.start("quote"), string.end()
    return Edit(*span, f'"{before}{expression}{after}"', text[start:end])


def _has_neighbour(string: re.Match[str]) -> bool:
    """Many languages join strings that stand side by side, but not a string and an expression."""
    text, (start, end) = string.string, string.span()
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    if before.rstrip().endswith(_QUOTES) or before[-1:].isalnum():
        return True
    is_docstring = after.lstrip().startswith(('"""', "'''"))
    return after.lstrip().startswith(_QUOTES) and not is_docstring


def _enclosing_string(text: str, finding: Finding) -> re.Match[str] | None:
    line_start = text.rfind("\n", 0, finding.start) + 1
    # A string of several lines starts before the secret's own line.
    for start in (line_start, 0) if len(finding.parts) > 1 else (line_start,):
        for string in _STRING.finditer(text, start):
            if string.end() > finding.start:
                if string.start() < finding.start and string.end() > finding.end:
                    return string
                break
    return None


def _by_hand(cause: str) -> SecretgateError:
    return SecretgateError(f"{cause}; move it by hand")
