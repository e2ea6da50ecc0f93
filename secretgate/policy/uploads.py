"""The files of secrets that a command would send off the machine."""

from __future__ import annotations

from secretgate.engine.file_kinds import is_dotenv
from secretgate.policy import messages
from secretgate.policy.confidence import UPLOAD
from secretgate.policy.project import Project
from secretgate.policy.verdict import Hit, Verdict
from secretgate.shell.script import Script
from secretgate.shell.transfers import Folder, uploads
from secretgate.system import files, git, paths

_SECRET_NAMES = ("credentials", "secret", "id_", ".pem", ".key", ".netrc", ".pgpass", ".npmrc")
_READ_BYTES = 1 << 20


def judge_uploads(script: Script, project: Project) -> Verdict | None:
    for upload in uploads(script):
        hits = []
        if upload.has_environment:
            dump = "\n".join(f"{name}={value}" for name, value in project.locations.env.items())
            hits += project.hits(UPLOAD, dump, project.secrets(UPLOAD, dump, deny_words=False))
        for path in sorted(upload.files.union(*map(_telling_files, upload.folders))):
            hits += _secrets_in(path, script, project)
        if hits:
            return messages.blocked_upload(hits)
    return None


def _telling_files(folder: Folder) -> list[str]:
    """The files whose names promise secrets."""
    return [
        path
        for path in folder.files()
        if is_dotenv(path) or any(hint in paths.name(path).lower() for hint in _SECRET_NAMES)
        if not (folder.obeys_git and git.is_ignored(path))
    ]


def _secrets_in(path: str, script: Script, project: Project) -> list[Hit]:
    outcome = script.disk.outcomes.get(path)
    text = (outcome and outcome.after) or files.decode(files.read_tail(path, _READ_BYTES) or b"")
    found = project.secrets(UPLOAD, text, path, deny_words=False) if text else []
    return project.hits(
        UPLOAD, text, [f for f in found if not project.baseline_excuses(path, text, f)], path
    )
