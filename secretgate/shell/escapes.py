"""Backslash escapes, as each kind of quoting reads them."""

from __future__ import annotations

from secretgate.rules.pattern import Match, quick

_ANY = quick(r"(?s)\\(.)")
_HEX = "[0-9A-Fa-f]"
_C_STYLE = quick(
    rf"(?s)\\(?:x({_HEX}{{1,2}})|u({_HEX}{{1,4}})|U({_HEX}{{1,8}})|(0?[0-7]{{1,3}})|(.))"
)
_LETTERS = dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True))


def unescape(text: str, only: str = "") -> str:
    """Drop the backslash before any character, or before those in `only`."""
    if "\\" not in text:
        return text
    return _ANY.sub(lambda match: match[1] if not only or match[1] in only else match[0], text)


def unescape_c(text: str) -> str:
    """The escapes of `$'...'`, `printf`, `echo -e` and most languages' strings."""
    return _C_STYLE.sub(_character, text) if "\\" in text else text


def _character(match: Match[str]) -> str:
    if digits := match[1] or match[2] or match[3]:
        return chr(min(int(digits, 16), 0x10FFFF))
    return chr(int(match[4], 8) & 0xFF) if match[4] else _LETTERS.get(match[5], match[0])
