"""Works out how an expression takes a secret's place, and refuses where behaviour would change."""

from __future__ import annotations

import re
from typing import NamedTuple

from secretgate.engine.finding import Finding
from secretgate.policy.literals import languages, quoting
from secretgate.policy.literals.languages import language_of
from secretgate.policy.literals.locate import BARE, CODE, COMMENT, STRING, Literal, literal_at
from secretgate.policy.python_imports import with_imports
from secretgate.system import SecretgateError, paths

_REACH = 2000  # how far a statement is looked at, on either side of its string
_ANY_INTERPOLATION = re.compile(r"\$[{(]|\$[A-Z][A-Z0-9_]*$|[{%]|#\{|<%=")
_SHELL_EXPANSION = re.compile(r"\$\w+|\$\{\w+(?::?[-?=][^{}\"'`]*)?\}|\$\(.*\)")
_OPERAND = re.compile(r"(?:[\w$.]|::|->|\?\.|!(?!=))+")
_INNERMOST = re.compile(r"\"[^\"]*\"|'[^']*'|\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
# Files whose usual reader expands variables.
_EXPANDED = re.compile(
    r"(?i)(?:compose[^/]*|/(?:application|bootstrap|serverless|database|\.gitlab-ci)[^/]*"
    r"|/\.(?:github|circleci)/.*)\.ya?ml$|(?:mcp|devcontainer)\.jsonc?$|\.properties$"
    r"|/\.vscode/[^/]*$|/(?:pom|settings)\.xml$"
)
_MAKEFILE = re.compile(r"(?i)/(?:GNU)?makefile(?:\.\w+)?$|\.mk$")
# How one language reads the environment, and no other does.
_IDIOMS = {
    "process.env": languages.JAVASCRIPT,
    "import.meta.env": languages.JAVASCRIPT,
    "os.environ": languages.PYTHON,
    "os.Getenv": languages.GO,
}


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    value: str | None  # what the program had there; None in a comment


class Substitution:
    """Puts one expression in the places of a file's secret."""

    def __init__(self, text: str, path: str, expression: str, *, is_expanded: bool) -> None:
        self._text, self._path, self._expression = text, path, expression.strip()
        self._language = language_of(path, text)
        self._is_expanded = is_expanded or bool(_EXPANDED.search(path))

    def edit(self, finding: Finding) -> Edit:
        start, end = finding.start, finding.end
        literal = literal_at(self._text, start, end, self._language)
        if literal.kind == COMMENT:
            return Edit(start, end, self._expression, None)
        if literal.kind == CODE:
            raise _by_hand("the secret is not inside one plain string")
        if len(finding.parts) > 1:  # a private key is of no use without its first and last line
            if not literal.opening:
                raise _by_hand("the secret spans lines outside one string")
            start, end = literal.body
        if self._language is languages.SHELL:
            return self._in_shell(literal, start, end)
        if self._language.is_code:
            return self._in_code(literal, start, end)
        if self._language is languages.UNKNOWN:
            return self._in_unknown(literal, start, end)
        return self._in_data(literal, start, end)

    def applied(self, edits: list[Edit]) -> str:
        pieces, position = [], 0
        for start, end, new, _ in edits:
            if start < position:
                raise _by_hand("the secret stands twice in one string")
            pieces += [self._text[position:start], new]
            position = end
        text = "".join(pieces) + self._text[position:]
        if all(edit.value is None for edit in edits):
            return text
        if self._language is languages.PYTHON:
            first_use = min(edit.start for edit in edits if edit.value is not None)
            return with_imports(self._text, text, self._expression, first_use)
        if self._language is languages.GO and self._uses("os") and '"os"' not in text:
            return re.sub(r"(?m)^package .*?(\r?\n)", r'\g<0>\1import "os"\1', text, count=1)
        return text

    def _split(self, literal: Literal, start: int, end: int) -> tuple[str, str, str]:
        """The text before the span, its value, and the text after it."""
        before, after = self._text[literal.body[0] : start], self._text[end : literal.body[1]]
        # Next to a backslash, the span may hold half an escape.
        value = literal.quoting.decode(self._text[start:end])
        if value is None or (len(before) - len(before.rstrip("\\"))) % 2:
            raise _by_hand("it is not certain what the program reads there")
        if value.endswith("$") and re.match(r"[\w{($]", after):
            raise _by_hand("the secret runs into a variable")
        return before, value, after

    def _in_place(self, literal: Literal, start: int, end: int, expression: str) -> Edit:
        _, value, after = self._split(literal, start, end)
        if re.fullmatch(r"\$\w+", expression) and re.match(r"[\w\[:]", after):
            expression = "${" + expression[1:] + "}"
        return Edit(start, end, expression, value)

    def _in_shell(self, literal: Literal, start: int, end: int) -> Edit:
        expression = re.sub(r'^"(.*)"$', r"\1", self._expression)
        if not _SHELL_EXPANSION.fullmatch(expression):
            raise SecretgateError("in a shell script the expression is an expansion: ${NAME}")
        if literal.opening == "'":
            return self._out_of_single_quotes(literal, start, end, expression)
        if not literal.interpolation:
            raise _by_hand("nothing is expanded in a here-document whose word is quoted")
        edit = self._in_place(literal, start, end, expression)
        would_split = literal.kind == BARE and quoting.DOTENV_BARE.decode(edit.value or "") is None
        return edit._replace(text=f'"{edit.text}"') if would_split else edit

    def _out_of_single_quotes(self, literal: Literal, start: int, end: int, code: str) -> Edit:
        before, _, after = self._split(literal, start, end)
        edit = self._in_place(literal, start, end, code)
        if re.search(r'["$`\\!]', before + after):
            if self._language is not languages.SHELL:
                raise _by_hand("a variable would not expand between those single quotes")
            return edit._replace(text=f"'\"{code}\"'")
        return Edit(literal.start, literal.end, f'"{before}{edit.text}{after}"', edit.value)

    def _in_code(self, literal: Literal, start: int, end: int) -> Edit:
        expression, language = self._expression, self._language
        for idiom, owner in _IDIOMS.items():
            if idiom in expression and language is not owner and language in _IDIOMS.values():
                raise SecretgateError(f"{idiom} is {owner.name}, and this file is {language.name}")
        is_attribute = language is languages.JAVASCRIPT and self._is_jsx_attribute(literal)
        if is_attribute:
            literal = literal._replace(quoting=quoting.Quoting(unclear=r"&#?\w+;|\n"))
            code = expression if expression.startswith("{") else f"{{{expression.lstrip('$')}}}"
            return self._whole_string(
                literal, start, end, code.replace("{{", "{").replace("}}", "}")
            )
        self._check_position(literal)
        marks = tuple({string.interpolation for string in language.strings} - {""})
        if expression.startswith(marks):
            return self._interpolated(literal, start, end)
        if expression.startswith(("${", "$(", "{", "#{", "%", "<%")) or (
            expression.startswith("$") and language.name not in ("PHP", "Perl", "PowerShell")
        ):
            raise SecretgateError(
                f"that is not valid in {language.name}; give code that reads the variable"
            )
        if "b" in literal.opening.lower() and re.search(r"(?:environ|getenv)\b[^.]*$", expression):
            raise SecretgateError(
                "the secret is in a bytes literal; add .encode() to the expression"
            )
        if not _is_operand(expression) and not self._stands_alone(literal):
            expression = f"({expression})"
        return self._whole_string(literal, start, end, expression)

    def _whole_string(self, literal: Literal, start: int, end: int, expression: str) -> Edit:
        body = self._text[slice(*literal.body)]
        before, after = self._around(literal)
        value = literal.quoting.decode(body)
        if value is None and literal.interpolation and literal.interpolation[0] in body:
            raise SecretgateError("the secret is inside a template; give an interpolation")
        if value is None:
            raise _by_hand("it is not certain what the program reads there")
        if (
            "\n"
            in (self._text[literal.body[0] : start] + self._text[end : literal.body[1]]).strip()
        ):
            raise SecretgateError("the secret is one line of a longer text; give an interpolation")
        # Many languages join strings that stand side by side, but not a string and an expression.
        follows = re.match(r"""\s*(?:\\\s*)?[a-zA-Z]{0,2}(?!\"\"\"|''')["']""", after)
        is_joined = follows or before.rstrip("\\ \t\r\n").endswith(('"', "'"))
        if is_joined and not expression.startswith("{"):
            raise _by_hand("the secret's string is joined to another")
        space = " " * before[-1:].isalnum()
        return Edit(literal.start, literal.end, space + expression, value)

    def _interpolated(self, literal: Literal, start: int, end: int) -> Edit:
        expression, language = self._expression, self._language
        is_python = language is languages.PYTHON
        if literal.interpolation and expression.startswith(literal.interpolation):
            if is_python and literal.closing in expression:  # an error before Python 3.12
                expression = expression.translate(str.maketrans("'\"", "\"'"))
            return self._in_place(literal, start, end, expression)
        before, _, after = self._split(literal, start, end)
        edit = self._in_place(literal, start, end, expression)
        if is_python and "b" not in literal.opening.lower():
            quote = literal.closing
            code = expression.replace(quote[0], "'" if quote[0] == '"' else '"')
            before, after = (re.sub("[{}]", r"\g<0>\g<0>", part) for part in (before, after))
            if "\\N" not in before + after:
                text = f"f{literal.opening.lstrip('uU')}{before}{code}{after}{quote}"
                return Edit(literal.start, literal.end, text, edit.value)
        if language is languages.JAVASCRIPT and not re.search(r"`|\$\{|\\\d", before + after):
            return Edit(literal.start, literal.end, f"`{before}{expression}{after}`", edit.value)
        raise SecretgateError("nothing is interpolated in that string; give the code by itself")

    def _check_position(self, literal: Literal) -> None:
        before, after = self._around(literal)
        is_key = re.search(r"[{,]\s*\Z", before) and re.match(r"\s*:", after)
        is_tagged = literal.opening == "`" and re.search(r"[\w)]\Z", before)
        if self._language is languages.JAVASCRIPT and (is_key or is_tagged):
            raise _by_hand("the secret is a property's name, or in a tagged template")
        if self._language is languages.JAVASCRIPT and re.match(r"\s+as\s+const\b", after):
            raise SecretgateError("`as const` takes only a constant; take that off first")
        is_macro = self._expression.startswith("env!")
        if re.search(self._language.needs_constant, before) and not is_macro:
            raise SecretgateError(
                f"{self._language.name} takes only a constant there; make it a variable first"
            )

    def _in_data(self, literal: Literal, start: int, end: int) -> Edit:
        expression, language = self._expression, self._language
        if language is languages.DOTENV:
            raise _by_hand("not every loader expands a variable inside a dotenv file")
        opening = _ANY_INTERPOLATION.match(expression)
        if not opening or (language is languages.COMPOSE and expression[0] != "$"):
            raise SecretgateError(
                f"{language.name} holds no code; give an interpolation: ${{NAME}}"
            )
        if not self._is_expanded and not self._has_interpolation(opening[0]):
            raise SecretgateError(
                f"nothing shows that the program expands variables in {paths.name(self._path)}, so "
                "it would get the expression as text. If it does expand them, add --expands"
            )
        edit = self._in_place(literal, start, end, expression)
        if literal.kind == BARE and language in (languages.YAML, languages.COMPOSE):
            return self._in_plain_yaml(literal, edit)
        if literal.closing and literal.closing in expression and not expression.startswith("<%"):
            raise SecretgateError("the expression holds the string's own quote; use the other kind")
        return edit

    def _in_plain_yaml(self, literal: Literal, edit: Edit) -> Edit:
        """Quote the scalar if the expression's brackets would be YAML's own."""
        text = self._text
        scalar = text[literal.start : edit.start] + edit.text + text[edit.end : literal.end]
        before, after = self._around(literal)
        in_flow = re.search(r"[\[{,]\s*\Z", before) or re.match(r"\s*[]},]", after)
        if in_flow or scalar.startswith(("{", "%")) or re.search(r":\s|\s#", edit.text):
            quoted = "'" + scalar.replace("'", "''") + "'"
            return Edit(literal.start, literal.end, quoted, edit.value)
        return edit

    def _in_unknown(self, literal: Literal, start: int, end: int) -> Edit:
        expression = self._expression
        if _MAKEFILE.search(self._path):  # to make, `$NAME` is `$N` and then `AME`
            expression = re.sub(r"^\$(\w+)$", r"${\1}", expression)
        if literal.kind == STRING and not _ANY_INTERPOLATION.match(expression):
            return self._whole_string(literal, start, end, expression)
        if literal.opening == "'" and expression.startswith("$"):
            return self._out_of_single_quotes(literal, start, end, expression)
        if "dockerfile" in paths.name(self._path).lower():
            name = re.sub(r"\W", "", expression)
            if not re.search(rf"(?mi)^\s*ARG\s+{name}\s*$", self._text[:start]):
                raise SecretgateError(
                    f"a Dockerfile sees only its arguments; add `ARG {name}` first"
                )
        return self._in_place(literal, start, end, expression)

    def _uses(self, module: str) -> bool:
        return bool(re.search(rf"(?<![\w.]){module}\.", self._expression))

    def _has_interpolation(self, opening: str) -> bool:
        pattern = {"{": r"\{\{|\{env:", "%": r"%\(|%env\(|%\w+%"}.get(opening, re.escape(opening))
        return bool(re.search(r"\$\{?[A-Z]" if opening[1:2].isalpha() else pattern, self._text))

    def _is_jsx_attribute(self, literal: Literal) -> bool:
        tag = r"<[A-Za-z][\w.]*\s(?:[^<>;]|=>)*?[\w-]=\Z"
        return not self._path.endswith("ts") and bool(re.search(tag, self._around(literal)[0]))

    def _stands_alone(self, literal: Literal) -> bool:
        before, after = self._around(literal)
        opens = re.search(r"(?:(?<![=!<>])=|[(,:\[]|\breturn)\s*\Z", before)
        return bool(opens and re.match(r"[ \t]*(?:[,;)\]}#]|//|\s*\Z|\r?\n\s*[\w})\]#/])", after))

    def _around(self, literal: Literal) -> tuple[str, str]:
        text, start, end = self._text, literal.start, literal.end
        return text[max(0, start - _REACH) : start], text[end : end + _REACH]


def _is_operand(expression: str) -> bool:
    """Whether it binds as tightly as the string did: a name with calls and subscripts."""
    count = 1
    while count:
        expression, count = _INNERMOST.subn("_", expression)
    return bool(_OPERAND.fullmatch(expression))


def _by_hand(cause: str) -> SecretgateError:
    return SecretgateError(f"{cause}; move it by hand")
