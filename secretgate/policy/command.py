"""Puts a shell command to every check. Most commands are not even parsed."""

from __future__ import annotations

from secretgate.policy.confidence import SEND
from secretgate.policy.forbidden_commands import forbidden_objections
from secretgate.policy.review import Review
from secretgate.policy.script_checks import judge_script
from secretgate.policy.unchecked import cut_short
from secretgate.shell.quick_path import needs_parser, plain_steps
from secretgate.system.git import GitError
from secretgate.system.limits import LimitExceeded


def judge_command(review: Review, command: str) -> None:
    project = review.project
    steps = plain_steps(command, review.call.cwd, project.locations.home)
    if steps is None or needs_parser(steps) or "[REDACTED:" in command:
        try:
            return judge_script(review, command)
        except (LimitExceeded, GitError) as error:  # an allow of the call must not cover secrets
            review.objections.append(cut_short(error))
    if found := project.secrets(SEND, command):
        review.add_secrets(project.hits(SEND, command, found), "put in a command")
    review.objections += forbidden_objections(steps or [], project)
    return None
