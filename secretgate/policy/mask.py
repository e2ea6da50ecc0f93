"""After a tool: which parts of its output the model must not see."""

from __future__ import annotations

from secretgate.engine.finding import Finding
from secretgate.engine.masks import MASK_START
from secretgate.engine.overlaps import settle
from secretgate.policy import messages
from secretgate.policy.call import Call
from secretgate.policy.confidence import MASK
from secretgate.policy.flattened import FlattenedJson
from secretgate.policy.pragmas import has_pragma
from secretgate.policy.project import Project
from secretgate.policy.secret_output import bare_secrets, cluster_secrets
from secretgate.policy.verdict import Verdict
from secretgate.shell.reading import Reading
from secretgate.shell.secret_files import is_secret_file
from secretgate.system import files, paths


def mask_output(call: Call, output: object, project: Project) -> Verdict | None:
    document = FlattenedJson(output)
    reading = Reading(call.command, call.cwd, project.locations.home) if call.command else None
    text, path = document.text, reading.quoted if reading else _file_read_by_name(call)
    project.look_in(call.cwd)
    named = reading.files if reading else [paths.absolute(name, call.cwd) for name in call.reads]
    project.inventory.consider(named)
    found = project.secrets(MASK, text, path)
    if found and path:
        found = _unexcused(text, found, path, project)
    if reading.prints_secret() if reading else call.reads and is_secret_file(call.reads[0]):
        found = settle(found + bare_secrets(call, reading, document, found, project))
    if reading and reading.prints_encoded_secrets():
        found = settle(found + cluster_secrets(text, project))
    if not found:
        return None

    hits = project.hits(MASK, text, found, path)
    masks = [
        (start, end, f"{MASK_START}{hit.rule}:{hit.tag}]")
        for finding, hit in zip(found, hits, strict=True)
        for start, end in finding.parts
    ]
    verdict = messages.masked(hits, document.replaced(masks))
    verdict.findings = found
    return verdict


def _file_read_by_name(call: Call) -> str | None:
    """The one file that the output quotes, if the call makes that plain."""
    names = [*call.reads, *(change.path for change in call.changes)]
    if len(names) != 1:
        return None
    path = paths.absolute(names[0], call.cwd)
    return None if files.is_folder(path) else path


def _unexcused(text: str, found: list[Finding], path: str, project: Project) -> list[Finding]:
    if project.matches(project.config.user_ignore_paths, path):
        return []
    return [
        finding
        for finding in found
        if not project.is_excusable(path, text, finding)
        or not (has_pragma(text, finding) or project.baseline_excuses(path, text, finding))
    ]
