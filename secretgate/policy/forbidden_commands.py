"""What no program may do, known or not: so these checks also run on the quick path."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.policy.project import Project
from secretgate.policy.self_protection import reveals_key
from secretgate.policy.verdict import Objection
from secretgate.shell.options import Options
from secretgate.shell.step import Step, program_name
from secretgate.shell.wildcards import expand_globs
from secretgate.system import paths


def forbidden_objections(steps: list[Step], project: Project) -> Iterator[Objection]:
    for step in steps:
        if any(_is_command(entry, step) for entry in project.config.deny_commands):
            action = "run a command that deny_commands forbids"
            yield Objection("denied-command", action, is_waivable=True)
        if step.program in project.hosts.names and _switches_hooks_off(step, project):
            yield Objection("own-files", "change what secretgate lets through, which is the user's")
        if _reads_key(step, project):
            yield Objection("own-files", "read secretgate's key")


def _is_command(entry: str, step: Step) -> bool:
    """Whether the step runs the entry's program with all its options, and its operands in order."""
    program, *args = entry.split()
    wanted = Options(args)
    if program_name(program) not in (step.program, *step.wrappers):
        return False
    given = Options(step.args if program.lower() not in step.wrappers else step.words[1:])
    operands = iter(operand.lower() for operand in given.operands)
    return _flags(wanted) <= _flags(given) and all(o.lower() in operands for o in wanted.operands)


def _flags(options: Options) -> set[str]:
    same = {"--recursive": "-r", "-R": "-r", "--force": "-f"}
    return {same.get(name, name) for name, _ in options.given}


def _switches_hooks_off(step: Step, project: Project) -> bool:
    removes_us = step.meets("uninstall|disable|remove|disable-all") and step.meets("secretgate*")
    return removes_us or project.hosts.turns_hooks_off(step.program, step.args)


def _reads_key(step: Step, project: Project) -> bool:
    if step.program in ("ls", "stat", "test", "echo", "du"):
        return False
    if step.traits.runs == "code" and any("secretgate/key" in arg for arg in step.args):
        return True
    names = [word for word in (*step.args, step.stdin_file or "") if 0 < len(word) < 4096]
    near = [n for n in names if any(hint in n + step.cwd for hint in ("secretgate", "/.local"))]
    return bool(near) and any(
        reveals_key(project, paths.absolute(n, step.cwd)) for n in expand_globs(near, step.cwd)
    )
