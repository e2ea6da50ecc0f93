"""Recognises the calls that must pass while a config is broken: those that read or mend it."""

from __future__ import annotations

from secretgate.policy.call import Call
from secretgate.policy.project import Project
from secretgate.shell.quick_path import plain_steps
from secretgate.shell.reading import paged_names
from secretgate.system import paths


def is_repair(call: Call, project: Project) -> bool:
    names = [*call.reads, *(change.path for change in call.changes)]
    if call.command is not None:
        steps = plain_steps(call.command, call.cwd, project.locations.home) or []
        if len(steps) != 1:
            return False
        if steps[0].program == "secretgate":
            return steps[0].args[:1] in (["rules"], ["doctor"])
        names = paged_names(steps[0]) if steps[0].traits.shows == "pager" else []
    locations = project.locations
    configs = {
        paths.absolute(locations.user_config),
        locations.project_config,
        *locations.outer_configs,
    }
    return bool(names) and all(paths.absolute(name, call.cwd) in configs for name in names)
