"""`sed`, as far as its plain substitutions and appends go."""

from __future__ import annotations

from secretgate.rules.pattern import lazy
from secretgate.shell.escapes import unescape, unescape_c
from secretgate.shell.lexer import TooComplex
from secretgate.shell.options import Options
from secretgate.shell.step import Step
from secretgate.shell.wildcards import expand_globs
from secretgate.system import files
from secretgate.system.virtual_disk import UNKNOWN, VirtualDisk

_SUBSTITUTION = lazy(
    r"(?s)\s*+(?P<line>\d{1,9}|\$)?s(?P<sign>[^\w\s\\])(?P<old>(?:\\.|(?!\g<sign>).)*+)\g<sign>"
    r"(?P<new>(?:\\.|(?!\g<sign>).)*+)\g<sign>(?P<flags>g?)\s*+(?:;|$)"
)
_APPEND = lazy(r"(?s)\s*+\$ ?a\\?\s*+(?P<text>.*)")
_LITERAL = lazy(r"(?P<start>\^?)(?P<text>(?:\\[^\w(){}|+?<>]|[^\\*\[\]^$(){}|+?])*+)(?P<end>\$?)")


class Sed:
    def __init__(self, step: Step) -> None:
        self._step = step
        args = ["-i" if arg.startswith("-i") else arg for arg in step.args if arg]
        options = Options(args, step.traits.valued)
        self.scripts, self.files = options.values("-e --expression"), options.operands
        if not self.scripts and not options.has("-f --file"):
            self.scripts, self.files = self.files[:1], self.files[1:]
        self.is_quiet = options.has("-n")
        self.is_in_place = options.has("-i --in-place")

    def output(self) -> str | None:
        if self.is_in_place:
            return ""
        return None if self.files or UNKNOWN in self._step.stdin else self._edited(self._step.stdin)

    def edit_files(self, disk: VirtualDisk) -> None:
        cwd = self._step.cwd
        for name in expand_globs(self.files if self.is_in_place else [], cwd):
            is_modelled = self._edited("") is not None
            text = disk.read(name, cwd, files.MAX_FILE_BYTES) if is_modelled else None
            disk.rework(name, cwd, self._edited(text), [name])

    def _edited(self, text: str | None) -> str | None:
        for script in self.scripts:
            text = None if text is None else _apply(script, text)
        return text if self.scripts and not self.is_quiet else None


def _apply(script: str, text: str) -> str | None:
    if append := _APPEND.fullmatch(script):
        return text.removesuffix("\n") + "\n" + unescape_c(append["text"]) + "\n"
    position, lines = 0, text.removesuffix("\n").split("\n")
    while position < len(script):
        command = _SUBSTITUTION.match(script, position)
        old = command and _LITERAL.fullmatch(command["old"])
        if not command or not old:
            return None
        position, wanted = command.end(), unescape(old["text"])
        new = "&".join(part.replace("&", wanted) for part in command["new"].split("\\&"))
        new = unescape(unescape_c(new), command["sign"])
        if (text.count(wanted) if wanted else len(lines)) * len(new) > files.MAX_FILE_BYTES:
            raise TooComplex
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
