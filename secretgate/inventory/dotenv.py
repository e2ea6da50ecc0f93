"""Reads a dotenv file as each of the usual loaders does. They disagree on quotes, `#` and `$`."""

from __future__ import annotations

from secretgate.rules.pattern import Match, quick

PYTHON, NODE, COMPOSE, BASH = "python-dotenv", "dotenv for Node", "Docker Compose", "bash"

_NAME = quick(
    r"(?m)(?:^|(?<=\r))[ \t\ufeff]*+"
    r"""(?:(?:export|readonly|set|setenv|declare|typeset)(?:[ ]-\w+)*[ \t]+)?"""
    r"""["']?(?P<name>[\w.-]++)["']?(?:[ \t]*+=|:(?=[ \t]))[ \t]*+"""
)
_DOUBLE = r'"(?:[^"\\]++|\\[\s\S])*+"'
_ENDS_LINE = r"(?=[ \t;]*+(?:[#\r\n]|\Z))"
# A quoted value may span lines. Any other is the rest of its line.
_RAW = quick(
    rf"""(?:{_DOUBLE}|'[^']*+'|'(?:[^'\\]++|\\[\s\S])*+'|`[^`]*+`){_ENDS_LINE}|[^\r\n]*+"""
)
_COMMENT = quick(r"(?:^|[ \t])#")
_ESCAPE = quick(r"\\([\s\S])")
_REFERENCE = r"\$\{\w+(?::?[-=](?P<default>[^}]*)|:?[?+][^}]*)?\}"
_BRACED = quick(_REFERENCE)
_COMPOSE_TOKEN = quick(rf"\\(?P<escaped>[\s\S])|(?P<dollar>\$)\$|{_REFERENCE}|\$[A-Za-z_]\w*")
_SHELL_TOKEN = quick(rf"\\(?P<escaped>[\s\S])|{_REFERENCE}|\$(?:[A-Za-z_]\w*|[\d$@*#?!-])")
_SHELL_PART = quick(
    rf"""'(?P<single>[^']*+)'|(?P<double>{_DOUBLE})|(?P<bare>(?:[^\s'"\\;&|<>()]++|\\[\s\S])++)"""
)
_CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class Assignment:
    """`text[start:end]` is the right side as written: with its quotes, and without a comment."""

    def __init__(self, name: str, start: int, end: int) -> None:
        self.name = name
        self.start = start
        self.end = end


def assignments(text: str) -> list[Assignment]:
    """Each line that some loader takes for a variable, in order."""
    found, position = [], 0
    while name := _NAME.search(text, position):
        start = name.end()
        raw = match[0] if (match := _RAW.match(text, start)) else ""
        position = start + len(raw)
        if not _is_quoted(raw) and (comment := _COMMENT.search(raw, text[start - 1] == "=")):
            raw = raw[: comment.start()]
        found.append(Assignment(name["name"], start, start + len(raw.rstrip())))
    return found


def values(text: str) -> dict[str, str]:
    """What each variable holds, as python-dotenv reads it with no other variable set."""
    return {a.name: read(PYTHON, text[a.start : a.end]) for a in assignments(text)}


def readings(raw: str) -> dict[str, str]:
    """What each loader makes of a right side. A variable that it refers to counts as unset."""
    return {loader: read(loader, raw) for loader in (PYTHON, NODE, COMPOSE, BASH)}


def read(loader: str, raw: str) -> str:
    raw = raw.replace("\r\n", "\n")
    quote, content = (raw[0], raw[1:-1]) if _is_quoted(raw) else ("", raw)
    if loader == BASH:
        return _as_bash(raw)
    if loader == NODE:
        if quote == '"':
            return content.replace("\\n", "\n").replace("\\r", "\r")
        return content if quote else raw.partition("#")[0].strip()
    if quote == "`":
        quote, content = "", raw
    return _as_python(quote, content) if loader == PYTHON else _as_compose(quote, content)


def unquoted(raw: str) -> str:
    """The value as the file spells it."""
    return raw[1:-1] if _is_quoted(raw) else raw.lstrip("'\"")


def has_open_quote(text: str) -> bool:
    """Whether a value starts with a quote that nothing closes."""
    raws = [text[a.start : a.end] for a in assignments(text)]
    return any(raw.startswith(("'", '"')) and raw.count(raw[0]) == 1 for raw in raws)


def _is_quoted(raw: str) -> bool:
    return len(raw) > 1 and raw[0] in "\"'`" and raw[0] == raw[-1]


def _as_python(quote: str, content: str) -> str:
    escapes = {"\\": "\\", "'": "'"} | ({'"': '"', **_CONTROLS} if quote == '"' else {})
    if quote:
        content = _ESCAPE.sub(lambda match: escapes.get(match[1], match[0]), content)
    return _BRACED.sub(lambda match: match["default"] or "", content)


def _as_compose(quote: str, content: str) -> str:
    if quote == "'":
        return content.replace("\\'", "'")
    escapes = {'"': '"', "\\": "\\", "$": "$", **_CONTROLS}

    def replace(match: Match[str]) -> str:
        if match["escaped"]:
            return escapes.get(match["escaped"], match[0])
        return match["dollar"] or match["default"] or ""

    return _COMPOSE_TOKEN.sub(replace, content if quote else content.replace("\\", "\\\\"))


def _as_bash(raw: str) -> str:
    def bare(match: Match[str]) -> str:
        return (match["escaped"] or match["default"] or "").strip("\n")

    def in_quotes(match: Match[str]) -> str:
        return match[0] if match["escaped"] and match["escaped"] not in '$`"\\\n' else bare(match)

    value, position = "", 0
    while part := _SHELL_PART.match(raw, position):
        position = part.end()
        if part["double"]:
            value += _SHELL_TOKEN.sub(in_quotes, part["double"][1:-1])
        else:
            value += part["single"] or _SHELL_TOKEN.sub(bare, part["bare"] or "")
    return value
