"""Text that no hook can rewrite: prompts, their attachments, and instruction files."""

from __future__ import annotations

from collections.abc import Iterable

from secretgate.engine.file_kinds import is_dotenv
from secretgate.policy import messages
from secretgate.policy.project import Project
from secretgate.policy.verdict import Hit, Verdict
from secretgate.rules.rule import LOW
from secretgate.system import files


def judge_prompt(text: str, attached: Iterable[str], project: Project) -> Verdict | None:
    hits = _hits(text, None, project) + _file_hits(attached, project)
    if not hits:
        return None
    return messages.refused_prompt(hits)


def judge_instructions(paths: Iterable[str], project: Project) -> Verdict | None:
    hits = _file_hits(paths, project)
    if not hits:
        return None
    return messages.exposed_instructions(hits)


def _file_hits(paths: Iterable[str], project: Project) -> list[Hit]:
    return [hit for path in paths for hit in _hits(files.read_text(path) or "", path, project)]


def _hits(text: str, path: str | None, project: Project) -> list[Hit]:
    found = project.find(text, path, masking=True) if text else []
    if found and path and is_dotenv(path):  # here even a weak password is the real one
        return project.hits(text, found, path)
    found = [finding for finding in found if finding.confidence != LOW]
    return project.hits(text, found, path) if found else []
