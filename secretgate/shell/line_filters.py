"""What `grep`, `head`, `cut` and their like pick out of a file.

The walk through a command leaves their output unknown, since it seldom matters. A check that
needs it asks here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import regex

from secretgate.shell.options import Options
from secretgate.shell.printers import output_of
from secretgate.shell.sed import Sed
from secretgate.shell.sed_script import posix_pattern, run_script
from secretgate.shell.step import Step, origins
from secretgate.shell.wildcards import expand_globs
from secretgate.system import files
from secretgate.system.virtual_disk import VirtualDisk

_MATCH_SECONDS = 1


def with_picked_lines(text: str, steps: Sequence[Step], disk: VirtualDisk) -> str:
    """`text`, with the output of each line filter in place of its stand-in."""
    for step in origins(text, steps):
        if (output := _output(step, steps, disk)) is not None:
            stand_in = step.stand_in.rstrip("\n")
            text = text.replace(step.stand_in, output).replace(stand_in, output.rstrip("\n"))
    return text


def _output(step: Step, steps: Sequence[Step], disk: VirtualDisk) -> str | None:
    stdin = with_picked_lines(step.stdin, steps, disk)
    if step.traits.picks not in _PICKERS:
        known = Step(step.words, step.cwd, stdin)
        return output_of(known, disk, []) if stdin != step.stdin else None
    names, pick = _PICKERS[step.traits.picks](step, step.options)
    names = expand_globs(names, step.cwd) or ([step.stdin_file] if step.stdin_file else [])
    texts = [disk.read(name, step.cwd, files.MAX_FILE_BYTES) or "" for name in names]
    try:
        lines = [line for text in texts or [stdin] for line in pick(text.splitlines())]
    except (regex.error, TimeoutError, ValueError):
        return None
    return "".join(line + "\n" for line in lines)


_Picker: TypeAlias = tuple[
    list[str], Callable[[list[str]], list[str]]
]  # the files to read, and the choice


def _all(step: Step, options: Options) -> _Picker:
    return options.operands, list


def _ends(step: Step, options: Options) -> _Picker:
    short = [arg[1:] for arg in step.args if arg[1:].isdecimal() and arg[0] == "-"]
    count = options.value("-n --lines") or "".join(short[-1:]) or "10"

    def pick(lines: list[str]) -> list[str]:
        if options.has("-c --bytes"):
            return lines
        if step.program == "head":
            return lines[: int(count)]
        return lines[max(0, int(count) - 1) :] if count[0] == "+" else lines[-abs(int(count)) :]

    return options.operands, pick


def _grep(step: Step, options: Options) -> _Picker:
    given = options.values("-e --regexp")
    patterns, names = given or options.operands[:1], options.operands[not given :]
    is_extended = step.program in ("egrep", "rg") or options.has("-E -P --extended-regexp")
    if step.program == "fgrep" or options.has("-F --fixed-strings"):
        patterns = [regex.escape(pattern) for pattern in patterns]
    elif not is_extended:
        patterns = [posix_pattern(pattern, "", extended=False).pattern for pattern in patterns]
    source = "|".join(patterns)
    if options.has("-x --line-regexp"):
        source = f"^(?:{source})$"
    elif options.has("-w --word-regexp"):
        source = rf"(?<!\w)(?:{source})(?!\w)"
    source = "(?i)" * options.has("-i --ignore-case") + source

    def pick(lines: list[str]) -> list[str]:
        if options.has("-c -l -L -q --count --quiet"):
            return []
        if options.has("-o --only-matching"):
            return [m[0] for x in lines for m in regex.finditer(source, x, timeout=_MATCH_SECONDS)]
        kept = [x for x in lines if _finds(source, x) != options.has("-v --invert-match")]
        return lines if kept and options.has("-A -B -C") else kept

    return names, pick


def _cut(step: Step, options: Options) -> _Picker:
    joint = options.value("-d --delimiter") or "\t"

    def pick(lines: list[str]) -> list[str]:
        if ranges := options.value("-c -b"):
            return ["".join(_ranges(list(line), ranges)) for line in lines]
        ranges = options.value("-f --fields")
        return [joint.join(_ranges(x.split(joint), ranges)) if joint in x else x for x in lines]

    return options.operands, pick


def _awk(step: Step, options: Options) -> _Picker:
    """Only `/pattern/`, `NF` and `{print $N}`."""

    def pick(lines: list[str]) -> list[str]:
        form = r"\s*(?:(!?)/((?:\\.|[^/])*)/|NF|1)?\s*(?:\{\s*print\s*(?:\$(\d+))?\s*;?\s*\})?\s*"
        if not (program := regex.fullmatch(form, "".join(options.operands[:1]))):
            raise ValueError
        lines = [line for line in lines if _finds(program[2] or "", line) != bool(program[1])]
        field, joint = int(program[3] or 0), options.value("-F") or None
        return ["".join(x.split(joint)[field - 1 : field]) for x in lines] if field else lines

    return options.operands[1:], pick


def _sed(step: Step, options: Options) -> _Picker:
    sed, extended = Sed(step), options.has("-E -r --regexp-extended")

    def pick(lines: list[str]) -> list[str]:
        script, text = "\n".join(sed.scripts), "\n".join(lines)
        if (output := run_script(script, text, extended=extended, quiet=sed.is_quiet)) is None:
            raise ValueError
        return output.splitlines()

    return sed.files, pick


def _finds(pattern: str, line: str) -> bool:
    return bool(regex.search(pattern, line, timeout=_MATCH_SECONDS))


def _ranges(items: list[str], ranges: str) -> list[str]:
    """The items that a list such as `1,3-5,7-` names."""
    chosen = []
    for part in ranges.split(","):
        first, dash, last = part.partition("-")
        chosen += items[int(first or 1) - 1 : int(last or len(items)) if dash else int(first)]
    return chosen


_PICKERS = {"all": _all, "awk": _awk, "cut": _cut, "ends": _ends, "grep": _grep, "sed": _sed}
