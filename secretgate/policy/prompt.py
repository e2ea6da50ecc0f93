"""Text that no hook can rewrite: prompts, their attachments, and instruction files."""

from __future__ import annotations

from collections.abc import Iterable

from secretgate.policy import messages
from secretgate.policy.confidence import PROMPT
from secretgate.policy.project import Project
from secretgate.policy.verdict import Hit, Verdict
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
    found = project.secrets(PROMPT, text, path) if text else []
    return project.hits(PROMPT, text, found, path)
