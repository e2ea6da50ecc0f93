"""Masks that are bound for a place where no value can be put back, and what to do instead."""

from __future__ import annotations

import shlex

from secretgate.engine.file_kinds import is_dotenv
from secretgate.engine.known_value import KnownValue
from secretgate.engine.masks import MASK_START
from secretgate.inventory import dotenv
from secretgate.policy.call import Call
from secretgate.policy.messages import MOVE
from secretgate.policy.project import Project
from secretgate.policy.verdict import Objection
from secretgate.rules.pattern import lazy
from secretgate.rules.rule import KNOWN_PIECE, KNOWN_VALUE, SECRET_OUTPUT
from secretgate.system import files, paths, printable

MASK_WRITTEN = "mask-written"
_MASK_LIKE = lazy(r"\[REDACTED:(?P<rule>[\w.-]{1,64}):(?P<tag>\w{4,32})\]")
_IN_A_MESSAGE = lazy(
    r"\b(?:git +(?:commit|tag|notes)|gh +(?:pr|issue|release))\b[^;&|]{0,4000}?\[REDACTED:"
)
_IN_A_PATTERN = lazy(
    r"""\b(?:(?:e?grep|rg) [^;&|\n]{0,200}?|sed [^;&|\n/]{0,50}/[^/\n]{0,200}?)\[REDACTED:"""
)
_COMMENT_STARTS = ("#", "//", "/*", "*", "--", "<!--", ">")


def stray_mask(
    after: str, before: str, path: str | None, call: Call, project: Project
) -> Objection | None:
    """`after` is the new text of the file at `path`, or with no path the call's own text."""
    if not _adds_mask(after, before, path, project):
        return None
    tags = {mask["tag"] for mask in _MASK_LIKE.finditer(after)}
    named = (value for value in project.inventory.values() if value.name.isidentifier())
    value = next((value for value in named if project.tags.tag(value.text) in tags), None)
    if path:
        action, advice = "put a mask in {path}", _for_a_file(value, project)
    elif call.command is not None:
        action = "put a mask in a command"
        advice = _for_mere_text(call.command) or _for_a_command(value, call.cwd, project)
    else:
        action = "pass a mask to a tool"
        advice = "Leave it out, or ask the user to give the tool its secret."
    return Objection(MASK_WRITTEN, action, path or "", advice=f"A mask is not the value. {advice}")


def _for_a_file(value: KnownValue | None, project: Project) -> str:
    origin = ""
    if value:
        home = project.shown(value.path) if value.path else "the environment"
        origin = f"This one stands for {value.name} in {home}. "
    return (
        f"{origin}A value is put back only in the file that holds it, and only for the mask of all "
        "of it, as a plain read of that file shows it now. Elsewhere, refer to its variable or "
        "write a placeholder. To carry a line over unseen, use grep '^NAME=' FILE >> OTHER, or cp; "
        f"{MOVE} moves a hard-coded secret to .env."
    )


def _for_mere_text(command: str) -> str:
    """Where the command has no need of the value, the agent must not be told to load it."""
    if _IN_A_MESSAGE.search(command):
        return "Leave it out of the message, and name its variable instead."
    if _IN_A_PATTERN.search(command):
        return "No file holds it, so it matches nothing. Match the line by its variable's name."
    return ""


def _for_a_command(value: KnownValue | None, cwd: str, project: Project) -> str:
    if not value:
        return (
            "Let the shell fetch it unseen: as $NAME if a variable holds it, or else as in "
            'T=$(the command that printed it); tool --token "$T".'
        )
    name, whole, start = value.name, project.locations.env.get(value.name, ""), "Write"
    if value.text not in whole:
        if not is_dotenv(value.path):
            home = project.shown(value.path)
            return f"It is {name} in {home}: have the command read it from there, as in T=$(...)."
        whole = dotenv.values(files.read_text(value.path) or "").get(name, "")
        file = paths.relative(value.path, cwd)
        word = printable(shlex.quote(file if paths.is_absolute(file) else f"./{file}"))
        start = f"Start the command with `set -a; . {word}; set +a;` and write"
    what = "its place" if whole == value.text else "place of the whole value that it is part of"
    return f"{start} ${name} in {what}, between double quotes."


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
