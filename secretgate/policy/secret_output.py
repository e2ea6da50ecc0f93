"""Output that is a secret because of where it came from: `gh auth token`, /run/secrets/*."""

from __future__ import annotations

from secretgate.engine.finding import SECRET_OUTPUT, Finding
from secretgate.policy.call import Call
from secretgate.policy.confidence import MASK
from secretgate.policy.flattened import FlattenedJson
from secretgate.policy.project import Project
from secretgate.rules.pattern import lazy
from secretgate.rules.rule import HIGH
from secretgate.shell.reading import Reading
from secretgate.system import paths

_LONE_WORD = lazy(r"""(?m)^[ \t]*+["']?(?P<value>[^\s"']{4,}+)["']?[ \t\r]*+$""")
_ONLY_LINE = lazy(r"(?P<value>[^\s=][^\r\n=]*+)\s*+$")


def bare_secrets(
    call: Call,
    reading: Reading | None,
    document: FlattenedJson,
    found: list[Finding],
    project: Project,
) -> list[Finding]:
    """The lines of such output that are a secret and that no rule has `found`."""
    if SECRET_OUTPUT in project.config.user_disabled_rules:
        return []
    text = document.text
    matches = list(_LONE_WORD.finditer(text))
    for file in reading.secret_files() if reading else call.reads[:1]:
        # A file may hold a phrase, and an error names the file.
        unnamed = [span for span in document.spans if not text.endswith('"', 0, span[0])]
        lines = (_ONLY_LINE.match(text, *span) for span in unnamed)
        matches += [match for match in lines if match and paths.name(file) not in match[0]]
    among_others = bool(reading and reading.has_other_output())
    taken = {text.rfind("\n", 0, start) for finding in found for start, _ in finding.parts}
    lone = [
        Finding((match.span("value"),), SECRET_OUTPUT, HIGH)
        for match in matches
        if text.rfind("\n", 0, match.start("value")) not in taken
        and _could_be_secret(match["value"], among_others)
    ]
    return project.unallowed(MASK, text, lone)


def _could_be_secret(value: str, among_others: bool) -> bool:
    if value.startswith(("[REDACTED", "<")) or value in ("null", "None", "undefined", "(empty)"):
        return False
    return not among_others or (len(value) >= 8 and any(char.isdigit() for char in value))
