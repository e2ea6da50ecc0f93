"""Fills in the secrets that a command would copy, unseen, into the project's sources."""

from __future__ import annotations

from secretgate.engine.file_kinds import is_dotenv
from secretgate.policy.confidence import WRITE
from secretgate.policy.project import Project
from secretgate.shell.line_filters import with_picked_lines
from secretgate.shell.script import Script
from secretgate.shell.words import unknown
from secretgate.system import files
from secretgate.system.virtual_disk import UNKNOWN, Outcome


def fill_in_copied_values(script: Script, project: Project) -> None:
    """`echo "$TOKEN" > config.py` and `grep KEY .env > config.py` both hard-code a secret."""
    reads_dotenv = any(
        is_dotenv(name) for step in script.steps for name in (*step.args, step.stdin_file or "")
    )
    for outcome in script.disk.outcomes.values():
        if is_dotenv(outcome.copy_of) and project.is_source_file(outcome.path):
            outcome.after = files.read_text(outcome.copy_of)
        if UNKNOWN in (outcome.after or ""):
            _fill_variables(outcome, project)
            if reads_dotenv and project.is_source_file(outcome.path):
                outcome.after = with_picked_lines(outcome.after or "", script.steps, script.disk)


def _fill_variables(outcome: Outcome, project: Project) -> None:
    after = outcome.after or ""
    names = {rest.partition(UNKNOWN)[0] for rest in after.split("${")}
    used = {name: value for name, value in project.variables() if name in names}
    secrets = {n: v for n, v in used.items() if project.secrets(WRITE, v, deny_words=False)}
    if secrets and project.is_source_file(outcome.path):
        for name, value in secrets.items():
            outcome.after = after = after.replace(unknown(name), value)
