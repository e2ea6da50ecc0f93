"""The files whose content a program takes in."""

from __future__ import annotations

from secretgate.shell.step import Step
from secretgate.shell.wildcards import expand_globs
from secretgate.system import files, paths


def files_read(step: Step) -> list[str]:
    """The names that may be its input. Any operand of an unknown program may be."""
    operands = step.options.operands
    if step.program == "zip":
        operands = [name for name in operands[1:] if name not in zip_patterns(step, "-x")]
    elif step.program == "tar":
        operands = _tar_members(step, set(operands))
    else:  # only archivers read a whole folder
        operands = [n for n in operands if not files.is_folder(paths.absolute(n, step.cwd))]
    return expand_globs([*operands, step.stdin_file or ""], step.cwd)


def _tar_members(step: Step, operands: set[str]) -> list[str]:
    """Each -C counts only for the names after it."""
    folder, members, args = step.cwd, [], iter(step.args)
    for arg in args:
        option, equals, value = arg.partition("=")
        if option in ("-C", "--directory"):
            folder = paths.lexical(value if equals else next(args, "."), folder)
        elif arg in operands:
            members.append(paths.lexical(arg, folder))
    return members


def zip_patterns(step: Step, option: str) -> list[str]:
    """Zip's -x and -i take every word up to the next option."""
    patterns, is_theirs = [], False
    for arg in step.args if step.program == "zip" else ():
        is_theirs = arg == option if arg.startswith("-") else is_theirs
        patterns += [arg] if is_theirs and arg != option else []
    return patterns
