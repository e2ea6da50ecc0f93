"""What a shell word becomes: quotes joined, escapes read, variables and substitutions filled in."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from secretgate.rules.pattern import quick
from secretgate.shell.escapes import unescape, unescape_c
from secretgate.shell.lexer import TooComplex
from secretgate.shell.syntax import Source
from secretgate.startup.process import environment
from secretgate.system import paths
from secretgate.system.virtual_disk import UNKNOWN

BREAK = "\ue000"  # where a word falls apart into several
_MAX_CHARACTERS = 64 << 20  # for all the words of one command: `a=$a$a` doubles
_MAX_WORDS = 250_000  # from the braces of one word
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
_BRACES = quick(r"(?<!\$)\{([^{},]*+,[^{}]*+)\}")
_PARAMETER = quick(r"(?s)(?P<name>\w+|[@*])(?:\[(?P<index>[@*]|\d{1,6})\])?(?P<operation>.*)")
_SLICE = quick(r":(\d{1,9})(?::(\d{1,9}))?")


def unknown(name: object) -> str:
    """A stand-in that reads as a reference, never as a secret."""
    return f"${{{name}{UNKNOWN}"


class Words:
    def __init__(self, variables: dict[str, str], run: Callable[[Node, Source], str]) -> None:
        self.variables = variables  # an array's items are joined by BREAK
        self._run = run
        self._characters = 0

    def spend(self, text: str) -> str:
        self._characters += len(text)
        if self._characters > _MAX_CHARACTERS:
            raise TooComplex
        return text

    def fields(self, node: Node, source: Source) -> list[str]:
        """The arguments that a word turns into."""
        value = self.spend(self._expand(node, source, split=True))
        fields = [field for field in value.split(BREAK) if field] if BREAK in value else [value]
        written = source.text(node)
        if not value and not any(quote in written for quote in "'\""):
            return []
        if "{" in written and node.type == "concatenation" and _has_bare_brace(node, source):
            return [word for field in fields for word in self._expand_braces(field)]
        return fields

    def value(self, node: Node, source: Source) -> str:
        """A word where the shell does not split it: an assignment, a here-string."""
        if node.type == "array":
            return BREAK.join(f for item in node.named_children for f in self.fields(item, source))
        return self.spend(self._expand(node, source, split=False)).replace(BREAK, " ")

    def _expand_braces(self, word: str) -> list[str]:
        done: list[str] = []
        pending = [word]
        while pending:
            word = self.spend(pending.pop())
            if match := _BRACES.search(word):
                head, tail = word[: match.start()], word[match.end() :]
                choices = match[1].split(",")
                if len(done) > _MAX_WORDS or len(choices) * len(head + tail) > _MAX_CHARACTERS:
                    raise TooComplex
                pending += [head + choice + tail for choice in reversed(choices)]
            else:
                done.append(word)
        return done

    def _inside_quotes(self, node: Node, source: Source) -> str:
        start, only = node.start_byte + source.text(node).find('"') + 1, '$`"\\'
        pieces: list[str] = []
        for child in node.named_children:
            if child.type in _EXPANSIONS:
                written = source.text(child)  # the grammar counts leading space in
                lead = written[: len(written) - len(written.lstrip())]
                pieces += unescape(source.between(start, child.start_byte), only), lead
                pieces.append(self._expand(child, source, split=False))
                start = child.end_byte
        return "".join([*pieces, unescape(source.between(start, node.end_byte - 1), only)])

    def _expand(self, node: Node, source: Source, split: bool) -> str:
        kind = node.type
        if kind in ("concatenation", "command_name"):
            return "".join([self._expand(child, source, split) for child in node.children])
        if kind == "string":
            return self._inside_quotes(node, source)
        written = source.text(node)
        if kind == "raw_string":
            return written[1:-1]
        if kind == "ansi_c_string":
            return unescape_c(written[2:-1])
        if kind == "process_substitution":
            return self._run(node, source)
        if kind not in _EXPANSIONS:
            if written == "~" or written.startswith("~/"):
                return self.variables["HOME"] + unescape(written[1:])
            return unescape(written)
        if kind == "command_substitution":
            value = self._run(node, source).rstrip("\n")
        elif kind == "arithmetic_expansion":
            value = unknown("number")
        else:
            value = self._parameter(node, source, written.strip()[1:])
        self.spend(value)
        return (
            BREAK.join(value.replace("\n", " ").replace("\t", " ").split(" ")) if split else value
        )

    def _parameter(self, node: Node, source: Source, written: str) -> str:
        match = _PARAMETER.fullmatch(written[1:-1] if written.startswith("{") else written)
        if not match:
            return unknown("parameter")
        name, index, operation = match["name"], match["index"], match["operation"]
        value = self.variables[name] if name in self.variables else _folder_in_environment(name)
        if operation.startswith((":-", ":=", "-", "=")):
            default = "".join([self.value(child, source) for child in node.named_children[1:]])
            # An unset name may come from the environment, which matters only with no default.
            return value or (default if default or value is not None else unknown(name))
        if value is None:  # a stand-in comes back as a name when `eval` reads it
            return f"${{{name}}}" if f"{name}}}".endswith(UNKNOWN) else unknown(name)
        if index not in ("@", "*") and name not in "@*":
            value = [*value.split(BREAK), ""][min(int(index or 0), value.count(BREAK) + 1)]
        elif "*" in (index, name):
            value = value.replace(BREAK, self.variables.get("IFS", " ")[:1])
        return _operate(value, operation) if operation and UNKNOWN not in value else value


def _operate(value: str, operation: str) -> str:
    if operation.startswith((":?", "?")):
        return value
    if operation in ("^^", ",,"):
        return value.upper() if operation == "^^" else value.lower()
    if cut := _SLICE.fullmatch(operation):
        return value[int(cut[1]) :][: int(cut[2]) if cut[2] else None]
    if not any(sign in operation for sign in "*?[$"):
        if operation.startswith("/"):
            old, _, new = operation.lstrip("/").partition("/")
            count = -1 if operation.startswith("//") else 1
            if old and value.count(unescape(old)) * len(new) > _MAX_CHARACTERS:
                raise TooComplex
            if old:
                return value.replace(unescape(old), unescape(new), count)
        if operation.startswith("#"):
            return value.removeprefix(operation.lstrip("#"))
        if operation.startswith("%"):
            return value.removesuffix(operation.lstrip("%"))
    return unknown("parameter")


def _has_bare_brace(node: Node, source: Source) -> bool:
    return any(child.type == "word" and source.text(child) == "{" for child in node.children)


def _folder_in_environment(name: str) -> str | None:
    """The shell inherits what the hook does. Only paths are filled in: they are no secrets."""
    value = environment().get(name, "")
    return value if name != "OLDPWD" and paths.is_absolute(value) and paths.exists(value) else None
