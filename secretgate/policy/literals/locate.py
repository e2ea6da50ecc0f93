"""Finds the string, comment or bare text that a span of a file stands in."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

import yaml

from secretgate.policy.literals import languages, quoting
from secretgate.policy.literals.languages import Language, StringSyntax
from secretgate.policy.literals.quoting import Quoting
from secretgate.startup import extensions
from secretgate.system import files

STRING, BARE, COMMENT, CODE = "string", "bare", "comment", "code"
_MAX_NESTING = 50
_MAX_REREADS = 20  # of the whole file, for strings that turn out never to close


class Literal(NamedTuple):
    kind: str
    quoting: Quoting
    start: int
    end: int
    opening: str = ""  # with its prefix, such as f"
    closing: str = ""
    interpolation: str = ""  # what opens code inside it, if anything does

    @property
    def body(self) -> tuple[int, int]:
        return self.start + len(self.opening), self.end - len(self.closing)


def literal_at(text: str, start: int, end: int, language: Language) -> Literal:
    """Where the file cannot be read that far, the literal's quoting decodes nothing."""
    if language is languages.SHELL:
        found = _in_shell(text, start, end)
    elif language is languages.YAML or language is languages.COMPOSE:
        comment = Literal(COMMENT, quoting.VERBATIM, start, end)
        found = _around(start, _yaml_literals(text)) or comment
        if language is languages.COMPOSE and found.kind != COMMENT:
            found = found._replace(quoting=found.quoting.plus({"$$": "$"}, r"\$[A-Za-z_{]"))
    else:
        found = _around(start, _literals(text, language)) or _outside_strings(start, end, language)
    if found.body[0] <= start and end <= found.body[1]:
        return found
    return Literal(CODE, quoting.OPAQUE, start, end)


def _around(position: int, literals: list[Literal]) -> Literal | None:
    return next((each for each in literals if each.start <= position < each.end), None)


@lru_cache(maxsize=2)  # a file has many secrets, and is read before and after a change
def _literals(text: str, language: Language) -> list[Literal]:
    return _Lexer(text, language).literals()


def _outside_strings(start: int, end: int, language: Language) -> Literal:
    for known, how in (
        (languages.XML, quoting.XML),
        (languages.PROPERTIES, quoting.PROPERTIES),
        (languages.DOTENV, quoting.DOTENV_BARE),
        (languages.UNKNOWN, quoting.UNKNOWN),
    ):
        if language is known:
            return Literal(BARE, how, start, end)
    return Literal(CODE, quoting.OPAQUE, start, end)


class _Lexer:
    """Reads a file from its top, since a quote means nothing in a comment or another string."""

    def __init__(self, text: str, language: Language) -> None:
        self._text, self._language = text, language
        openings = "|".join(f"(?P<s{n}>{s.opening})" for n, s in enumerate(language.strings))
        self._token = re.compile(
            rf"(?s)(?P<comment>{language.comments})|{openings or '(?!)'}|{language.skips}"
            r"|(?P<opens>[{(])|(?P<closes>[})])"
        )
        self._found: list[Literal] = []
        self._patience = _MAX_REREADS * len(text)  # in characters

    def literals(self) -> list[Literal]:
        """In the order in which they end, so an inner one comes before that around it."""
        self._read_code(0, nesting=0)
        return self._found

    def _read_code(self, position: int, nesting: int) -> int:
        """Return where the code ends: at the bracket that closes it, if it is inside a string."""
        depth = 0
        while nesting < _MAX_NESTING and (token := self._token.search(self._text, position)):
            if self._patience < 0:
                self._found.append(Literal(CODE, quoting.OPAQUE, position, len(self._text)))
                break
            position, name = token.end(), token.lastgroup or ""
            if name == "comment":
                self._found.append(Literal(COMMENT, quoting.VERBATIM, *token.span()))
            elif name.startswith("s"):
                position = self._read_string(token, self._language.strings[int(name[1:])], nesting)
            depth += (name == "opens") - (name == "closes")
            if nesting and depth < 0:
                return position
        return len(self._text)

    def _read_string(self, token: re.Match[str], syntax: StringSyntax, nesting: int) -> int:
        word = [group for group in token.groups() if group is not None][-1]
        closing = syntax.closing.replace("{}", re.escape(word))
        stops = re.compile(
            rf"(?s)(?P<code>{re.escape(syntax.interpolation) or '(?!)'}(?!\{{))|{syntax.skips}"
            rf"|(?P<closing>{closing})|(?P<unclosed>{'(?!)' if syntax.is_multiline else chr(10)})"
        )
        position = token.end()
        while (stop := stops.search(self._text, position)) and not stop["unclosed"]:
            position = stop.end()
            if stop["closing"]:
                marks = token[0], stop[0], syntax.interpolation
                self._found.append(Literal(STRING, syntax.quoting, token.start(), position, *marks))
                return position
            if stop["code"]:
                position = self._read_code(position, nesting + 1)
        self._patience -= (stop.end() if stop else len(self._text)) - token.end()
        return token.end()  # an apostrophe in prose, or a shift that looked like a here-document


def _in_shell(text: str, start: int, end: int) -> Literal:
    data = files.encode(text)
    first, last = len(files.encode(text[:start])), len(files.encode(text[:end]))
    node = extensions.bash_parser().parse(data).root_node.descendant_for_byte_range(first, last)
    if node and node.parent and node.type in ("string_content", "heredoc_content"):
        node = node.parent
    if node is None or node.has_error or (node.parent and node.parent.is_error):
        return Literal(CODE, quoting.OPAQUE, start, end)
    span = (
        start - len(files.decode(data[node.start_byte : first])),
        end + len(files.decode(data[last : node.end_byte])),
    )
    if node.type == "comment":
        return Literal(COMMENT, quoting.VERBATIM, *span)
    if node.type == "raw_string":
        return Literal(STRING, quoting.SHELL_SINGLE, *span, "'", "'")
    if node.type == "string":
        return Literal(STRING, quoting.SHELL_DOUBLE, *span, '"', '"', "$")
    if node.type == "heredoc_body" and node.parent:
        word = next(child for child in node.parent.children if child.type == "heredoc_start")
        if re.search(rb"['\"\\]", data[word.start_byte : word.end_byte]):
            return Literal(STRING, quoting.VERBATIM, *span)
        return Literal(STRING, quoting.SHELL_HEREDOC, *span, interpolation="$")
    if node.type in ("word", "number", "concatenation"):
        return Literal(BARE, quoting.SHELL_BARE, *span, interpolation="$")
    return Literal(CODE, quoting.OPAQUE, start, end)


@lru_cache(maxsize=2)
def _yaml_literals(text: str) -> list[Literal]:
    literals, position = [], 0
    try:
        for token in yaml.scan(text):
            span = token.start_mark.index, token.end_mark.index
            position = max(position, span[1])
            if not isinstance(token, yaml.ScalarToken):
                literals.append(Literal(CODE, quoting.OPAQUE, *span))
            elif token.style in ("'", '"'):
                how = quoting.YAML_SINGLE if token.style == "'" else quoting.YAML_DOUBLE
                literals.append(Literal(STRING, how, *span, token.style, token.style))
            elif token.style:
                literals.append(Literal(STRING, quoting.YAML_BLOCK, *span))
            else:
                literals.append(Literal(BARE, quoting.YAML_PLAIN, *span))
    except yaml.YAMLError:
        literals.append(Literal(CODE, quoting.OPAQUE, position, len(text)))
    return literals
