"""Each way of quoting text, as a table that is read in both directions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple


class Quoting(NamedTuple):
    """Patterns are tried in the order of these fields; any other character stands for itself."""

    escapes: Mapping[str, str] = {}  # both read and written
    synonyms: Mapping[str, str] = {}  # only read
    code_point: str = "(?!)"  # its last group is hexadecimal
    unclear: str = "(?!)"  # ends the string, is computed, or differs between readers
    drops_backslash: bool = False  # before a character that has no escape

    def decode(self, spelled: str) -> str | None:
        """The value that a program gets; None if that is not certain."""
        table = {**self.escapes, **self.synonyms}
        listed = "|".join(map(re.escape, sorted(table, key=len, reverse=True))) or "(?!)"
        needless = r"\\." if self.drops_backslash else "(?!)"
        pattern = (
            f"(?s)(?P<listed>{listed})|(?P<number>{self.code_point})"
            f"|(?P<unclear>{self.unclear})|{needless}"
        )
        pieces: list[str] = []
        position = 0
        for match in re.finditer(pattern, spelled):
            if match["unclear"] is not None:
                return None
            if match["number"]:
                character = chr(int(next(filter(None, reversed(match.groups()))), 16))
            else:
                character = table[match[0]] if match["listed"] else match[0][1]
            pieces += spelled[position : match.start()], character
            position = match.end()
        return "".join(pieces) + spelled[position:]

    def encode(self, value: str) -> str | None:
        """The spelling that a program reads as `value`; None if there is none."""
        spelled = value.translate({ord(plain): escape for escape, plain in self.escapes.items()})
        return spelled if self.decode(spelled) == value else None

    def plus(self, escapes: Mapping[str, str], unclear: str = "(?!)") -> Quoting:
        return self._replace(
            escapes={**self.escapes, **escapes}, unclear=f"{self.unclear}|{unclear}"
        )


def escaped(characters: str, mark: str = "\\") -> dict[str, str]:
    return {mark + character: character for character in characters}


_CONTROLS = {r"\n": "\n", r"\r": "\r", r"\t": "\t"}
_UTF16_UNIT = r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})"  # but no half of a surrogate pair
_ASCII_BYTE = r"\\x([0-7][0-9a-fA-F])"
_CRLF = {"\r\n": "\n"}

VERBATIM = Quoting()
OPAQUE = Quoting(unclear=".")


def raw(delimiter: str) -> Quoting:
    return Quoting(synonyms=_CRLF, unclear=re.escape(delimiter) + r"|\r")


def doubled(quote: str) -> Quoting:
    return Quoting({quote * 2: quote}, unclear=quote)


def barely_escaped(quote: str) -> Quoting:
    """Single quotes in Ruby, PHP and Perl."""
    return Quoting(escaped("\\" + quote), unclear=quote)


def c_like(quote: str) -> Quoting:
    """What the heirs of C agree on."""
    synonyms = {**escaped("'\""), **_CRLF}
    return Quoting({**escaped("\\" + quote), **_CONTROLS}, synonyms, _UTF16_UNIT, rf"\\|{quote}")


def python(quote: str) -> Quoting:
    common = c_like(quote[0])
    unclear = rf"\\(?:[0-7abfvxNuU\r\n]|\Z)|{quote}"
    return common._replace(code_point=f"{_UTF16_UNIT}|{_ASCII_BYTE}", unclear=unclear)


def javascript(quote: str) -> Quoting:
    return c_like(quote)._replace(
        code_point=f"{_UTF16_UNIT}|{_ASCII_BYTE}",
        unclear=rf"\\(?:[0-9bfvxu\r\n]|\Z)|{quote}",
        drops_backslash=True,
    )


JSON = c_like('"')._replace(synonyms={r"\/": "/", r"\b": "\b", r"\f": "\f"})
PROPERTIES = Quoting(
    {**escaped("\\"), **_CONTROLS},
    code_point=_UTF16_UNIT,
    unclear=r"\\(?:[fu\r\n]|\Z)|\$\{|[^\0-~]",  # Java reads Latin-1 or UTF-8, as it is asked to
    drops_backslash=True,
)
XML = Quoting(
    {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"},
    {"&#34;": '"', "&#38;": "&", "&#39;": "'"},
    "&#x([0-9a-fA-F]{1,4});",
    r"[&<\r\n]",
)
YAML_PLAIN = Quoting(unclear=r"[\r\n]|:\s|\s#")
YAML_SINGLE = doubled("'").plus({}, r"[\r\n]")  # line breaks fold
YAML_DOUBLE = JSON.plus({}, r"[\r\n]")
YAML_BLOCK = Quoting(unclear=r"[\r\n]")

SHELL_SINGLE = Quoting(unclear="'")
SHELL_DOUBLE = Quoting(escaped('\\"$`'), {"\\\n": ""}, unclear=r"[\"`]|\$[\w{(\[@*#?$!-]|\\\Z")
SHELL_HEREDOC = Quoting(escaped("\\$`"), {"\\\n": ""}, unclear=r"`|\$[\w{(\[@*#?$!-]|\\\Z")
SHELL_BARE = Quoting(
    escaped("\\\"'$`&;|<>()[]{}*?~#! "),
    unclear=r"[\s\"'`&;|<>()]|\$[\w{(\[@*#?$!-]|\\(?:\n|\Z)|\{[^}]*(?:,|\.\.)",
    drops_backslash=True,
)

# Only what python-dotenv, Node's dotenv, Compose and bash all read alike: no escape is among it.
DOTENV_BARE = Quoting(unclear=r"[^A-Za-z0-9_@%+=:,./-]")
DOTENV_SINGLE = Quoting(unclear=r"['\r\0]|\\(?:\\|\Z)|\$\{")
DOTENV_DOUBLE = Quoting(
    unclear=r"[\"`\r\0]|\\(?:[\\'$\nabcfnrtuvxU0-9]|\Z)|\$(?![%&+,./:;<=>^|~' ]|\Z)"
)
DOTENV = {"": DOTENV_BARE, "'": DOTENV_SINGLE, '"': DOTENV_DOUBLE}

# In a file of an unknown kind, whatever is an escape anywhere.
UNKNOWN = Quoting(unclear=r"\\|''|\"\"|\$\$|%%|\$\{|&(?:amp|lt|gt|quot|apos|#\w+);")


def dotenv_spelling(value: str) -> str | None:
    """`value`, quoted so that every common loader reads it back; None if nothing does that."""
    for quote, quoting in DOTENV.items():
        if quoting.encode(value) is not None:
            return quote + value + quote
    return None
