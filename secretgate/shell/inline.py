"""Code given to an interpreter on its command line: `python -c`, `node -e`, a here-document."""

from __future__ import annotations

from secretgate.rules.pattern import Match, lazy
from secretgate.shell.escapes import unescape_c
from secretgate.shell.lexer import TooComplex
from secretgate.shell.step import Step
from secretgate.system.virtual_disk import VirtualDisk

_MAX_CHARACTERS = 64 << 20
_CODE_OPTIONS = "-c -e -E -p -r --eval --print"
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
_LITERAL = lazy(_STRING)
_TOKEN = lazy(rf"(?P<string>[rbuf]?{_STRING})|(?P<name>[$A-Za-z_]\w*+)(?=(?P<assigned> ?=)?)|\S")
_FIELD = lazy(r"\$?\{(\w++)\}")  # in an f-string or a template literal
_LIST = rf"[\[(](?P<items>(?:\s*+{_STRING}\s*+,?)++)\s*+[\])]"
_JOIN = lazy(
    rf"(?P<joint>{_STRING})\.join\(\s*+{_LIST}\s*+\)|{_LIST}\.join\((?P<joint>{_STRING})\)"
    rf"""|(?P<format>["'](?:%s|\{{\}})++["'])(?:\s*+%\s*+|\.format){_LIST}"""
    rf"|(?P<first>{_STRING})\.concat{_LIST}"
    rf"|(?P<other>{_STRING})"
)
# These two read folded code, in which a space follows each name and stands nowhere else.
_WRITE = lazy(
    rf"open \((?P<path>{_STRING}),(?:mode =)?.(?P<mode>[wa]).{{1,3}}\)"
    rf"(?:as \w+ :\w+ )?\.write \((?P<text>{_STRING})\)"
    rf"|(?P<mode>append|write)File(?:Sync)? \((?P<path>{_STRING}),(?P<text>{_STRING})"
    rf"|Path \((?P<path>{_STRING})\)\.(?P<mode>w)rite_text \((?P<text>{_STRING})"
)
_CHANGE = lazy(
    rf"(?:open \((?=[^)]{{0,4200}},(?:mode =)?.[wax>])|(?:remove|unlink|rename|replace|rmtree|move"
    rf"|truncate|(?:rm|unlink|rename|writeFile|appendFile)(?:Sync)?|File \.(?:write|delete)) \()"
    rf"(?P<path>{_STRING})|Path \((?P<path>{_STRING})\)\.(?:write_|unlink|rename)"
)
_COPY = lazy(rf"copy(?:2|file|File|FileSync)? \((?P<source>{_STRING}),(?P<path>{_STRING})")


def inline_code(step: Step) -> str:
    """The code that an interpreter is given, if it is not in a file."""
    if step.program in ("awk", "gawk", "jq"):
        return "".join(step.options.operands[:1])
    options = step.options
    if code := options.values(_CODE_OPTIONS):
        return "\n".join(code)
    return step.stdin if options.operands[:1] in ([], ["-"]) else ""


def read_inline_code(step: Step, disk: VirtualDisk) -> list[str]:
    """Note the files that the code plainly changes, and return the strings that it builds."""
    code = _fold_strings(_JOIN.sub(_joined, inline_code(step)))
    written = set()
    for match in _WRITE.finditer(code):
        name, append = _value(match["path"]), match["mode"].startswith("a")
        disk.write(name, step.cwd, _value(match["text"]), append=append)
        written.add(match["path"])
    for match in _COPY.finditer(code) if "copy" in code else ():
        disk.copy(_value(match["source"]), _value(match["path"]), step.cwd)
    for match in _CHANGE.finditer(code):
        if match[0].startswith("rm"):  # `rmtree` and `rmSync` also take folders
            disk.remove(_value(match["path"]), step.cwd)
        elif match["path"] not in written and not code.endswith('".', 0, match.start()):
            disk.write(_value(match["path"]), step.cwd, None)
    return [_value(literal) for literal in _LITERAL.findall(code)]


def _value(literal: str) -> str:
    return unescape_c(literal.lstrip("rbuf")[1:-1])


def _literal(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _joined(match: Match[str]) -> str:
    if match["other"]:
        return match[0]
    items = _LITERAL.findall((match["first"] or "") + match["items"])
    return _literal(_value(match["joint"] or "").join(map(_value, items)))


def _fold_strings(code: str) -> str:
    """Rewrite code without white space, with each sum of strings and string variables as one."""
    variables: dict[str, str] = {}
    output: list[str] = []
    pieces: list[str] = []  # of the sum under way
    joint, size = "", 0
    for token in _TOKEN.finditer(code + ";"):
        text = token[0]
        if token["string"] or (text in variables and not token["assigned"]):
            value = _value(text) if token["string"] else variables[text]
            if text.startswith(("f", "`")) and token["string"]:
                size += sum(len(variables.get(name, "")) for name in _FIELD.findall(value))
                if size > _MAX_CHARACTERS:
                    raise TooComplex
                value = _FIELD.sub(lambda field: variables.get(field[1], field[0]), value)
            pieces.append(value)
            joint, size = "", size + len(pieces[-1])
            if size > _MAX_CHARACTERS:
                raise TooComplex
        elif pieces and not joint and text in ("+", "."):
            joint = text
        else:
            if pieces and output[-1:] == ["="] and len(output) > 1:
                variables[output[-2].strip()] = "".join(pieces)
            output += [_literal("".join(pieces)) + joint] if pieces else []
            output.append(text + " " if token["name"] else text)
            pieces, joint = [], ""
    return "".join(output)
