"""The files of secrets that a command would send off the machine."""

from __future__ import annotations

from secretgate.inventory.kinds import CREDENTIALS, DOTENV, kind_by_name
from secretgate.policy import messages
from secretgate.policy.confidence import UPLOAD
from secretgate.policy.pragmas import has_pragma
from secretgate.policy.project import Project
from secretgate.policy.review import Review
from secretgate.policy.verdict import Hit
from secretgate.policy.whole_files import Workload, text_of_file
from secretgate.shell.script import Script
from secretgate.shell.transfers import Upload, uploads
from secretgate.system import paths
from secretgate.system.git import Git
from secretgate.system.locations import work_tree

_SECRET_NAMES = ("credentials", "secret", "id_", ".pem", ".key")  # anywhere in a name


def judge_uploads(review: Review, script: Script) -> None:
    for upload in uploads(script):
        if hits := _secrets_sent(upload, script, review.project):
            review.refuse(messages.blocked_upload(hits))
            return


def _secrets_sent(upload: Upload, script: Script, project: Project) -> list[Hit]:
    hits, workload = [], Workload(project, script.deadline)
    if upload.has_environment:
        dump = "\n".join(f"{name}={value}" for name, value in project.locations.env.items())
        hits += project.hits(UPLOAD, dump, project.secrets(UPLOAD, dump, deny_words=False))
    for path in sorted(upload.files):
        hits += _secrets_in(path, script, project, workload, is_chosen=True)
    for folder in upload.folders:
        others = []
        for path in folder.files():
            workload.add("")
            if _promises_secrets(path):
                hits += _secrets_in(path, script, project, workload, is_chosen=True)
            elif not project.is_illustrative(path):
                others.append(path)
        for path in [] if hits else others:
            hits += _secrets_in(path, script, project, workload, is_chosen=False)
    return hits


def _promises_secrets(path: str) -> bool:
    name = paths.name(path).lower()
    is_source = kind_by_name(name, paths.name(paths.parent(path))) in (DOTENV, CREDENTIALS)
    return is_source or any(hint in name for hint in _SECRET_NAMES)


def _committed_text(path: str) -> str:
    top = work_tree(paths.parent(path))
    name = f"HEAD:{paths.relative(path, top or '/')}"
    return Git(top).text("cat-file", "blob", name, ok=(0, 128)) if top else ""


def _secrets_in(
    path: str, script: Script, project: Project, workload: Workload, is_chosen: bool
) -> list[Hit]:
    """In a file that only goes along with its folder, neither a guess nor an old secret counts."""
    if project.matches(project.config.ignore_paths, path) and not _promises_secrets(path):
        return []
    outcome = script.disk.outcomes.get(path)
    is_replaced = outcome and outcome.after is not None and not outcome.only_tail
    text = ("" if is_replaced else text_of_file(path)) + ((outcome and outcome.after) or "")
    workload.add(text)
    found = project.secrets(UPLOAD, text, path, deny_words=False) if text else []
    if found and not is_chosen:
        committed = _committed_text(path)
        found = [f for f in found if project.is_certain(f) and f.value(text) not in committed]
        found = [f for f in found if f.is_own or not has_pragma(text, f)]
    found = [finding for finding in found if not project.baseline_excuses(path, text, finding)]
    return project.hits(UPLOAD, text, found, path)
