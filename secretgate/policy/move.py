"""Moves a secret from a file to a dotenv file. The value is saved before it is taken out."""

from __future__ import annotations

import re

from secretgate.engine.file_kinds import is_dotenv, is_illustrative
from secretgate.engine.masks import MASK_START
from secretgate.inventory.dotenv import values as dotenv_values
from secretgate.policy.literals.quoting import dotenv_spelling
from secretgate.policy.pragmas import pragma_lines
from secretgate.policy.project import Project
from secretgate.policy.protected_paths import location_objections
from secretgate.policy.replacement import Substitution
from secretgate.system import SecretgateError, files, git, paths
from secretgate.system.atomic_write import remove_drafts, write_atomic
from secretgate.system.locations import work_tree
from secretgate.system.lock import locked
from secretgate.system.virtual_disk import Outcome

_READS_VARIABLE = re.compile(
    r"""(?i:env\w*)(?:\.get|::var)?[.:\[({]["']?([A-Z_][A-Z0-9_]+)\b|^\$\{?(\w+)\}?$"""
)


class _TextFile:
    """A file's text, saved back in its own encoding."""

    def __init__(self, path: str) -> None:
        self.path = path
        data = files.read_bytes(path) or b""
        self.text, self.codec = files.decode(data), files.encoding_of(data)
        if files.encode(self.text, self.codec) != data:
            raise SecretgateError(f"{path} is not valid {self.codec}, so it was left alone")

    def with_line(self, line: str) -> str:
        newline = "\r\n" if "\r\n" in self.text else "\n"
        ends_open = self.text.lstrip("\ufeff") and not self.text.endswith("\n")
        return self.text + (newline if ends_open else "") + line + newline

    def save(self, text: str, mode: int = 0o600) -> None:
        remove_drafts(self.path)  # a draft of a dotenv file holds secrets
        if text != self.text:
            write_atomic(self.path, files.encode(text, self.codec), mode)


def move_secret(
    project: Project,
    path: str,
    tag: str,
    name: str,
    expression: str,
    dotenv_path: str,
    *,
    is_expanded: bool,
) -> int:
    """Return in how many places the expression now stands.

    `is_expanded` is the caller's word that the program expands variables in a settings file.
    """
    _check_request(project, path, name, expression, dotenv_path)
    with locked(f"{project.locations.state}/move.lock"):
        source, dotenv = _TextFile(path), _TextFile(dotenv_path)
        project.look_in(paths.parent(path))
        found = project.find(source.text, path, masking=True)
        found = [f for f in found if project.tags.tag(f.value(source.text)) == tag]
        if not found:
            raise SecretgateError(f"{project.shown(path)} holds no secret with the tag {tag}")
        is_expanded |= any(path.endswith(tuple(host.expanded_files)) for host in project.hosts)
        rewrite = Substitution(source.text, path, expression, is_expanded=is_expanded)
        edits = list(dict.fromkeys(map(rewrite.edit, found)))
        values = {edit.value for edit in edits if edit.value is not None}
        if len(values) > 1:
            raise SecretgateError(
                "the secret is part of different strings; give an interpolation, such as ${NAME}"
            )
        rewritten = rewrite.applied(edits)
        _check_change(project, path, rewritten)
        value = values.pop() if values else found[0].value(source.text)
        stored = _with_variable(project, dotenv, name, value)
        if name not in re.findall(r"\w+", expression) and _READS_VARIABLE.search(expression):
            raise SecretgateError(f"the expression reads another variable than {name}")
        for spelling in {dotenv_path, paths.absolute(dotenv_path)}:  # it may be a symlink
            _ensure_ignored(spelling)
        dotenv.save(stored)
        source.save(rewritten)
    return len(edits)


def _check_request(project: Project, path: str, name: str, expression: str, dotenv: str) -> None:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise SecretgateError("--name takes a variable's name, such as API_TOKEN")
    if not expression.strip() or MASK_START in expression or pragma_lines(expression):
        raise SecretgateError("--expression takes the code that reads the variable")
    if not files.is_file(path):
        raise SecretgateError(f"{project.shown(path)} is not a file")
    if not is_dotenv(dotenv) or is_illustrative(paths.name(dotenv)):
        raise SecretgateError("--to takes a dotenv file, such as .env or .env.local")
    if paths.exists(dotenv) and not files.is_file(dotenv):
        raise SecretgateError(f"{project.shown(dotenv)} is not a file; try --to .env.local")
    if paths.absolute(dotenv) == path:
        raise SecretgateError("the secret is already in that dotenv file")
    _check_change(project, dotenv, None)


def _check_change(project: Project, path: str, text: str | None) -> None:
    """With the new text known, a change to a host's settings passes if it leaves our hooks be."""
    outcome = Outcome(paths.absolute(path), path)
    outcome.after = text
    for objection in location_objections(outcome, project):
        if objection.rule not in project.config.disabled_guards:
            action = objection.action.replace("{path}", project.shown(path))
            raise SecretgateError(f"that would {action}")


def _with_variable(project: Project, dotenv: _TextFile, name: str, value: str) -> str:
    shown = project.shown(dotenv.path)
    if project.locations.env.get(name, value) != value:  # loaders leave such a variable alone
        raise SecretgateError(f"the environment gives {name} another value; choose another name")
    if dotenv.codec != "utf-8":
        raise SecretgateError(f"loaders cannot read {shown}, which is UTF-16; save it as UTF-8")
    held = dotenv_values(dotenv.text).get(name)
    if held == value:
        return dotenv.text
    if held:
        raise SecretgateError(f"{shown} already gives {name} another value; choose another name")
    if not (spelling := dotenv_spelling(value)):
        raise SecretgateError(
            "however this value is quoted, dotenv loaders read it differently; move it by hand"
        )
    line = f"{name}={spelling}"
    blank = re.compile(rf"""(?m)(?<![^\n\ufeff])(export )?{name}=(?:""|'')?(?=\r?$)""")
    text, filled = blank.subn(lambda match: (match[1] or "") + line, dotenv.text)
    text = text if filled else dotenv.with_line(line)
    if dotenv_values(text).get(name) != value:
        raise SecretgateError(f"{shown} cannot hold this value as it is; move it by hand")
    if not project.find(line, dotenv.path, masking=True):
        raise SecretgateError(f"under that name it would not be masked; try {name}_SECRET")
    return text


def _ensure_ignored(dotenv: str) -> None:
    folder, name = paths.parent(dotenv), paths.name(dotenv)
    if work_tree(folder) and git.Git(folder).output("ls-files", "--", f":(literal){name}"):
        raise SecretgateError(f"git tracks {name}; choose another file, such as --to .env.local")
    if git.is_ignored(dotenv):
        return
    ignore = _TextFile(f"{folder}/.gitignore")
    if ignore.codec != "utf-8":
        raise SecretgateError("git cannot read .gitignore, which is UTF-16; save it as UTF-8")
    if paths.absolute(ignore.path) != f"{paths.absolute(folder)}/.gitignore":
        raise SecretgateError(f"git does not read a .gitignore that is a link; ignore {name} first")
    entry = re.sub(r"([*?\[\\#!])", r"\\\1", name)
    if ignore.text.splitlines()[-1:] != [entry]:
        ignore.save(ignore.with_line(entry), 0o644)
    if git.is_ignored(dotenv) is False:
        raise SecretgateError(f"git does not ignore {name}, though .gitignore lists it")
