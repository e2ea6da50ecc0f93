"""`sed`, as far as its plain substitutions and appends go."""

from __future__ import annotations

from secretgate.rules.pattern import lazy
from secretgate.shell.effects import expand_globs
from secretgate.shell.escapes import unescape, unescape_c
from secretgate.shell.step import Options, Step
from secretgate.system.virtual_disk import UNKNOWN, VirtualDisk

_SUBSTITUTION = lazy(
    r"(?s)\s*+(?P<line>\d{1,9}|\$)?s(?P<sign>[^\w\s\\])(?P<old>(?:\\.|(?!\g<sign>).)*+)\g<sign>"
    r"(?P<new>(?:\\.|(?!\g<sign>).)*+)\g<sign>(?P<flags>g?)\s*+(?:;|$)"
)
_APPEND = lazy(r"(?s)\s*+\$ ?a\\?\s*+(?P<text>.*)")
_LITERAL = lazy(r"(?P<start>\^?)(?P<text>(?:\\[^\w(){}|+?<>]|[^\\*\[\]^$(){}|+?])*+)(?P<end>\$?)")


def run_sed(step: Step, disk: VirtualDisk) -> str | None:
    """Return what sed prints, and note what it changes in place."""
    args = ["-i" if arg.startswith("-i") else arg for arg in step.args if arg]
    options = Options(args, "-e --expression -f --file")
    scripts, names = options.values("-e --expression"), options.operands
    if not scripts and not options.has("-f --file"):
        scripts, names = names[:1], names[1:]

    def edited(text: str | None) -> str | None:
        for script in scripts:
            text = None if text is None else _apply(script, text)
        return text if scripts and not options.has("-n") else None

    if not options.has("-i --in-place"):
        return None if names or UNKNOWN in step.stdin else edited(step.stdin)
    for name in expand_globs(names, step.cwd):
        disk.write(name, step.cwd, edited(disk.read(name, step.cwd)))
    return ""


def _apply(script: str, text: str) -> str | None:
    if append := _APPEND.fullmatch(script):
        return text.removesuffix("\n") + "\n" + unescape_c(append["text"]) + "\n"
    position, lines = 0, text.removesuffix("\n").split("\n")
    while position < len(script):
        command = _SUBSTITUTION.match(script, position)
        old = command and _LITERAL.fullmatch(command["old"])
        if not command or not old or len(text) * len(command["new"]) > 1 << 26:
            return None
        position, wanted = command.end(), unescape(old["text"])
        new = "&".join(part.replace("&", wanted) for part in command["new"].split("\\&"))
        new = unescape(unescape_c(new), command["sign"])
        only = len(lines) if command["line"] == "$" else int(command["line"] or 0)
        for index, line in enumerate(lines):
            if only in (0, index + 1):
                anchors = bool(old["start"]), bool(old["end"])
                lines[index] = _replace(line, wanted, new, *anchors, bool(command["flags"]))
    return "\n".join(lines) + "\n" * text.endswith("\n")


def _replace(line: str, old: str, new: str, at_start: bool, at_end: bool, every: bool) -> str:
    if at_start and at_end:
        return new if line == old else line
    if at_start:
        return new + line[len(old) :] if line.startswith(old) else line
    if at_end:
        return line[: len(line) - len(old)] + new if line.endswith(old) else line
    return line.replace(old, new, -1 if every else 1) if old else line
