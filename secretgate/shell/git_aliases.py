"""What a git alias stands for."""

from __future__ import annotations

import shlex

from secretgate.shell.git_call import GitCall
from secretgate.shell.step import Step


def alias_command(step: Step, earlier: list[Step]) -> str | None:
    """The shell text that this git step runs, if its verb is an alias."""
    call = GitCall(step)
    if not call.verb or not call.is_located:
        return None
    configs = [GitCall(other) for other in earlier if other.program == "git"]
    call.settings[:0] = [setting for config in configs for setting in config.new_settings()]
    meaning = call.value(f"alias.{call.verb.lower()}")
    if meaning.startswith("!"):
        return f"(cd {shlex.quote(call.top)} && {meaning[1:]} {shlex.join(call.args)})"
    words = shlex.join(call.global_args), meaning, shlex.join(call.args)
    return f"git {' '.join(words)}" if meaning else None
