"""Recognises the calls that must pass while a config is broken: those that read or mend it."""

from __future__ import annotations

from secretgate.policy.call import Call
from secretgate.policy.project import Project
from secretgate.system import paths


def is_repair(call: Call, project: Project) -> bool:
    names = [*call.reads, *(change.path for change in call.changes)]
    if call.command is not None:
        words = call.command.split()
        if not words or any(sign in call.command for sign in "|;&<>$`\n"):
            return False
        if [paths.name(words[0]), *words[1:2]] in (
            ["secretgate", "rules"],
            ["secretgate", "doctor"],
        ):
            return True
        if words[0] not in ("cat", "head", "tail", "nl", "sed"):
            return False
        names = [words[-1].strip("'\"").replace("~", project.locations.home, 1)]
    configs = {paths.absolute(project.locations.user_config), project.locations.project_config}
    return bool(names) and all(paths.absolute(name, call.cwd) in configs for name in names)
