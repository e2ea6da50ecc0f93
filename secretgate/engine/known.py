"""Chooses the variables whose values are secrets wherever they turn up."""

from __future__ import annotations

from binascii import b2a_base64
from collections.abc import Iterable

from secretgate.engine.variables import is_distinctive, secret_in

_FOUND_WHEN_DECODED = 18  # the engine does not decode a run that stands for fewer characters
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\", "$": "$"}


def known_values(variables: Iterable[tuple[str, str]]) -> set[str]:
    """The secrets among (name, value) pairs that are too unusual to turn up by chance.

    A secret also appears in the spellings that the engine would not decode by itself.
    """
    known: set[str] = set()
    for name, value in variables:
        if span := secret_in(name, value):
            secret = value[slice(*span)]
            for candidate in {secret, _unquoted(secret) if "://" in value else secret}:
                if is_distinctive(candidate):
                    known.update(_spellings(candidate))
    return known


def _unquoted(value: str) -> str:
    first, *rest = value.split("%")
    try:
        return first + "".join([chr(int(piece[:2], 16)) + piece[2:] for piece in rest])
    except ValueError:
        return value


def _spellings(value: str) -> list[str]:
    spellings = [value]
    if not value.isalnum():
        escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        for_html = escaped.replace("&", "\\u0026").replace("<", "\\u003c").replace(">", "\\u003e")
        safe = [c if c.isalnum() or c in "-_.~" or c > "~" else f"%{ord(c):02X}" for c in value]
        quoted = "".join(safe)
        spellings += escaped, for_html, quoted, quoted.replace("%20", "+")
    if len(value) < _FOUND_WHEN_DECODED:
        data = value.encode(errors="replace")
        spellings += data.hex(), data.hex().upper(), b2a_base64(data).decode().strip()
        for shift in range(3):  # only the characters that the neighbouring bytes leave alone
            encoded = b2a_base64(bytes(shift) + data).decode()
            spellings.append(encoded[(shift * 4 + 2) // 3 : (shift + len(data)) * 4 // 3])
    return spellings


def parse_dotenv(text: str) -> list[tuple[str, str]]:
    """The (name, value) pairs of a dotenv file, with quotes, escapes and comments resolved."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n") + "\n"
    pairs, start = [], 0
    while (end := text.find("\n", start)) >= 0:
        name, equals, value = text[start:end].partition("=")
        words, value = name.split(), value.lstrip()
        if equals and words and words[:-1] in ([], ["export"]) and words[0][0] != "#":
            opening = end - len(value)
            closing = _closing_quote(text, opening) if value.startswith(("'", '"', "`")) else -1
            if closing < 0:
                value = "" if value[:1] == "#" else value.partition(" #")[0].partition("\t#")[0]
                pairs.append((words[-1], value.strip()))
            else:
                quoted = text[opening + 1 : closing]
                pairs.append((words[-1], _unescaped(quoted) if value[0] == '"' else quoted))
                end = text.find("\n", closing)
        start = end + 1
    return pairs


def _closing_quote(text: str, opening: int) -> int:
    quote, position = text[opening], opening
    while (position := text.find(quote, position + 1)) >= 0:
        first = position
        while quote == '"' and text[first - 1] == "\\":
            first -= 1
        if (position - first) % 2 == 0:
            break
    return position


def _unescaped(value: str) -> str:
    pieces = []
    for piece in value.split("\\\\"):
        first, *rest = piece.split("\\")
        pieces.append(first + "".join([_ESCAPES.get(p[:1], "\\" + p[:1]) + p[1:] for p in rest]))
    return "\\".join(pieces)
