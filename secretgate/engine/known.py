"""Chooses the variables whose values are secrets wherever they turn up.

This runs on every hook call, so it uses string methods alone.
"""

from __future__ import annotations

from binascii import b2a_base64
from collections.abc import Iterable

_NAME_ENDS = (
    *("SECRET", "TOKEN", "KEY", "PASSWORD", "PASSWD", "PASSPHRASE", "_PASS", "_PWD", "_PW"),
    *("_PAT", "_AUTH", "CREDENTIAL", "CREDENTIALS", "_SALT", "_PEPPER", "KEY_BASE", "MNEMONIC"),
)
_NAME_PARTS = ("SECRET_", "TOKEN_", "PASSWORD_", "API_KEY_")
_ABOUT = """ACCOUNT ADDRESS ALGORITHM ARN AUDIENCE DIR ENDPOINT FILE HASH HEADER HOST ID ISSUER NAME
PATH PREFIX REGION TYPE URI URL USER USERNAME VERSION"""
_PUBLIC = ("PUBLIC", "PUBLISHABLE", "ANON_", "SITE_KEY", "GPG_KEY", "CACHE_KEY")
_PLACEHOLDERS = (
    *("your", "example", "changeme", "change-me", "change_me", "placeholder", "xxxx", "dummy"),
    *("replace", "redacted", "${", "$(", "{{", "://", "****"),
)
_WORN = (
    "password",
    "passw0rd",
    "secret",
    "admin",
    "123456",
)  # in a short value, they make it stock
_DESCRIPTIVE = {"secret", "key", "token", "password", "dev", "local", "test", "db"}
_NOT_A_VALUE = ("$", "<", "~/", "./", "../", "pk_", "arn:")
_MIN_LENGTH, _MIN_PLAIN_LENGTH = 10, 16
_FOUND_WHEN_DECODED = 18  # the engine does not decode a run that stands for fewer characters
_SHAPES = bytes.maketrans(
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_. ",
    b"a" * 26 + b"A" * 26 + b"0" * 10 + b"    ",
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\", "$": "$"}


def known_values(variables: Iterable[tuple[str, str]]) -> set[str]:
    """The secrets among (name, value) pairs that are too unusual to turn up by chance.

    A secret also appears in the spellings that the engine would not decode by itself.
    """
    known: set[str] = set()
    for name, value in variables:
        if len(value) < _MIN_LENGTH:
            continue
        if "@" in value and "://" in value:
            value = value.partition("://")[2].rpartition("@")[0].partition(":")[2]
            candidates = [value, _unquoted(value)]
        elif "assword=" in value:
            candidates = [value.partition("assword=")[2].partition(";")[0].partition(" ")[0]]
        elif _names_secret(name.upper()):
            candidates = [value.strip()]
        else:
            continue
        for candidate in candidates:
            if is_unusual(candidate):
                known.update(_spellings(candidate))
    return known


def _names_secret(name: str) -> bool:
    if not name.rstrip("0123456789_").endswith(_NAME_ENDS):
        if "_" not in name or not any(map(name.__contains__, _NAME_PARTS)):
            return False
        if name.rpartition("_")[2] in _ABOUT.split():
            return False
    return not any(map(name.__contains__, _PUBLIC))


def is_unusual(value: str) -> bool:
    if len(value) < _MIN_LENGTH or len(set(value)) < 6 or value.startswith(_NOT_A_VALUE):
        return False
    lowered = value.lower()
    if any(map(lowered.__contains__, _PLACEHOLDERS)) or _is_path(value):
        return False
    if len(value) < 14 and any(map(lowered.__contains__, _WORN)):
        return False
    shape = value.encode("ascii", "replace").translate(_SHAPES)
    # Words, each perhaps with a number after it, also name databases, users and hosts.
    words = [word.rstrip(b"0") for word in shape.split()]
    if all(not word.strip(b"a") or not word.strip(b"A") for word in words):
        pieces = lowered.replace("-", " ").replace("_", " ").split()
        if len(pieces) >= 4 and len(value) >= _MIN_PLAIN_LENGTH:
            return _DESCRIPTIVE.isdisjoint(pieces)
        is_long = max(map(len, shape.split()), default=0) >= _MIN_PLAIN_LENGTH
        return is_long and not (value.isalpha() and any(map(lowered.__contains__, _WORN)))
    return len(set(shape) - {32}) > 2 or len(value) >= 16 or shape.count(b"0a") > 1


def _is_path(value: str) -> bool:
    if value[1:3] == ":\\" or value.endswith((".json", ".pem", ".key", ".txt", ".p12", ".pub")):
        return True
    first, extension = value[1:].partition("/")[0], value.rpartition(".")[2]
    if "/" in value and first.islower() and extension.islower() and len(extension) < 5:
        return True
    return value[0] == "/" and "/" in value[1:] and (first.islower() or first == "Users")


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
