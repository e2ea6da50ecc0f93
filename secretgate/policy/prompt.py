"""Text that no hook can rewrite: prompts, their attachments, and instruction files."""

from secretgate.policy.action import Hit, Verdict
from secretgate.policy.project import Project
from secretgate.rules.config import LOW
from secretgate.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def judge_prompt(text: str, attached: "Iterable[str]", project: Project) -> Verdict | None:
    hits = _hits(text, None, project) + _file_hits(attached, project)
    if not hits:
        return None
    from secretgate.policy import wording

    return wording.refused_prompt(hits)


def judge_instructions(paths: "Iterable[str]", project: Project) -> Verdict | None:
    hits = _file_hits(paths, project)
    if not hits:
        return None
    from secretgate.policy import wording

    return wording.exposed_instructions(hits)


def _file_hits(paths: "Iterable[str]", project: Project) -> list[Hit]:
    return [hit for path in paths for hit in _hits(files.read_text(path) or "", path, project)]


def _hits(text: str, path: str | None, project: Project) -> list[Hit]:
    found = project.find(text, path, masking=True) if text else []
    if found and path:
        from secretgate.engine.filekind import is_dotenv

        if is_dotenv(path):  # here even a weak password is the real one
            return project.hits(text, found, path)
    found = [finding for finding in found if finding.confidence != LOW]
    return project.hits(text, found, path) if found else []
