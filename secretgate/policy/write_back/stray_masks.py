"""Masks that are bound for a place where no value can be put back, and what to do instead."""

from __future__ import annotations

import shlex

from secretgate.engine.file_kinds import is_dotenv
from secretgate.engine.finding import KNOWN_PIECE, KNOWN_VALUE, SECRET_OUTPUT
from secretgate.engine.masks import MASK_START
from secretgate.policy.call import Call
from secretgate.policy.messages import MOVE
from secretgate.policy.project import Project
from secretgate.policy.verdict import Objection
from secretgate.rules.pattern import lazy
from secretgate.system import files, paths

MASK_WRITTEN = "mask-written"
_MASK_LIKE = lazy(r"\[REDACTED:(?P<rule>[\w.-]{1,64}):(?P<tag>\w{4,32})\]")
_COMMENT_STARTS = ("#", "//", "/*", "*", "--", "<!--", ">")


def stray_mask(
    after: str, before: str, path: str | None, call: Call, project: Project
) -> Objection | None:
    """`after` is the new text of the file at `path`, or with no path the call's own text."""
    if not _adds_mask(after, before, path, project):
        return None
    name, home = _variable_behind(after, project)
    if path:
        action, advice = "put a mask in {path}", _for_a_file(name, home)
    elif call.command is not None:
        action, advice = "put a mask in a command", _for_a_command(name, home)
    else:
        action = "pass a mask to a tool"
        advice = "Leave it out, or ask the user to give the tool its secret."
    return Objection(MASK_WRITTEN, action, path or "", advice=f"A mask is not the value. {advice}")


def _variable_behind(text: str, project: Project) -> tuple[str, str]:
    """The name of a variable that holds a masked value, and its file ("" for the environment)."""
    tags = {mask["tag"] for mask in _MASK_LIKE.finditer(text)}
    for value in project.inventory.values():
        if value.name.isidentifier() and project.tags.tag(value.text) in tags:
            is_exported = project.locations.env.get(value.name) == value.text
            return value.name, "" if is_exported else value.path and project.shown(value.path)
    return "", ""


def _for_a_file(name: str, home: str) -> str:
    origin = f"This one stands for {name} in {home or 'the environment'}. " if name else ""
    return (
        f"{origin}A value is put back only in the file that holds it, and only for the mask of all "
        "of it, as a plain read of that file shows it now. Elsewhere, refer to its variable or "
        "write a placeholder. To carry a line over unseen, use grep '^NAME=' FILE >> OTHER, or cp; "
        f"{MOVE} moves a hard-coded secret to .env."
    )


def _for_a_command(name: str, home: str) -> str:
    if not name:
        return (
            "Let the shell fetch it unseen: as $NAME if a variable holds it, or else as in "
            'T=$(the command that printed it); tool --token "$T".'
        )
    if not home:
        return f"Write ${name} in its place, between double quotes."
    if not is_dotenv(home):
        return f"It is {name} in {home}: have the command read it from there, as in T=$(...)."
    load = f"set -a; . {shlex.quote(home if paths.is_absolute(home) else f'./{home}')}; set +a;"
    return f"Start the command with `{load}` and write ${name} in its place, between double quotes."


def _adds_mask(after: str, before: str, path: str | None, project: Project) -> bool:
    """Whether `after` gains a mask that the agent saw, or one that displaces a secret."""
    if path and after.count(MASK_START) > before.count(MASK_START):
        kept = {finding.value(after) for finding in project.find(after, path, masking=True)}
        if any(f.value(before) not in kept for f in project.find(before, path, masking=True)):
            return True
    old = {match[0] for match in _MASK_LIKE.finditer(before)}
    new = [match for match in _MASK_LIKE.finditer(after) if match[0] not in old]
    if not new:
        return False
    issued = _logged_tags(project)
    prose = bool(path and project.is_illustrative(path))
    return any(
        match["tag"] in issued
        or (not prose and _is_our_rule(match["rule"], project) and _is_value(after, match.start()))
        for match in new
    )


def _logged_tags(project: Project) -> set[str]:
    log = "".join(files.read_text(path) or "" for path in project.locations.audit_logs)
    return {rest.partition('"')[0] for rest in log.split('"tag": "')[1:]}


def _is_our_rule(rule: str, project: Project) -> bool:
    return project.config.has_rule(rule) or rule in (KNOWN_VALUE, KNOWN_PIECE, SECRET_OUTPUT)


def _is_value(text: str, start: int) -> bool:
    lead = text[max(0, start - 200) : start].rpartition("\n")[2]
    if lead.lstrip().startswith(_COMMENT_STARTS) or lead.count("`") % 2:
        return False
    last_word = (lead.split() or [""])[-1]
    in_a_sentence = lead.endswith(" ") and last_word.isalpha() and last_word.islower()
    return not in_a_sentence or last_word in ("password", "token", "bearer", "echo")
