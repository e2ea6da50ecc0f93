"""Shell commands. Nothing is ever executed, and most commands are not even parsed."""

from secretgate.policy.block import Case
from secretgate.policy.shell.triage import needs_parser


def judge_command(case: Case, command: str) -> None:
    found = case.project.blocking(command)
    if found or "[REDACTED:" in command or needs_parser(command, case.project.config):
        from secretgate.policy.shell.judge import judge_script

        judge_script(case, command, found)
