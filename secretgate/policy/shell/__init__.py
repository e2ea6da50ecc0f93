"""Shell commands. Nothing is ever executed, and most commands are not even parsed."""

from secretgate.policy.block import Case
from secretgate.policy.shell.triage import needs_parser


def judge_command(case: Case, command: str) -> None:
    project = case.project
    if needs_parser(command, project.config) or "[REDACTED:" in command:
        from secretgate.policy.shell.judge import judge_script

        judge_script(case, command)
    elif found := project.blocking(command):
        case.add_secrets(project.hits(command, found), "put in a command")
