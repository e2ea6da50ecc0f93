"""Tells a mask that stands in for a real secret from text that only talks about masks."""

from __future__ import annotations

from secretgate.engine.finding import KNOWN_VALUE, SECRET_OUTPUT
from secretgate.engine.masks import MASK_START
from secretgate.policy.project import Project
from secretgate.rules.pattern import lazy
from secretgate.system import files

_MASK_LIKE = lazy(r"\[REDACTED:(?P<rule>[\w.-]{1,64}):(?P<tag>\w{4,32})\]")
_COMMENT_STARTS = ("#", "//", "/*", "*", "--", "<!--", ">")


def adds_mask(after: str, before: str, path: str | None, project: Project) -> bool:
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
    return project.config.has_rule(rule) or rule in (KNOWN_VALUE, SECRET_OUTPUT)


def _is_value(text: str, start: int) -> bool:
    lead = text[max(0, start - 200) : start].rpartition("\n")[2]
    if lead.lstrip().startswith(_COMMENT_STARTS) or lead.count("`") % 2:
        return False
    last_word = (lead.split() or [""])[-1]
    in_a_sentence = lead.endswith(" ") and last_word.isalpha() and last_word.islower()
    return not in_a_sentence or last_word in ("password", "token", "bearer", "echo")
