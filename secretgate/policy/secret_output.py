"""Output that is a secret because of where it came from: `gh auth token`, /run/secrets/*."""

from __future__ import annotations

from secretgate.engine.decoding import decode_base64
from secretgate.engine.finding import Finding
from secretgate.policy.call import Call
from secretgate.policy.confidence import MASK
from secretgate.policy.flattened import FlattenedJson
from secretgate.policy.project import Project
from secretgate.rules.entropy import is_random
from secretgate.rules.pattern import lazy
from secretgate.rules.rule import HIGH, SECRET_OUTPUT
from secretgate.shell.reading import Reading
from secretgate.system import paths

_LONE_WORD = lazy(r"""(?m)^[ \t]*+["']?(?P<value>[^\s"']{4,}+)["']?[ \t\r]*+$""")
_ONLY_LINE = lazy(r"(?P<value>[^\s=][^\r\n=]*+)\s*+$")
_ENCODED_ENTRY = lazy(
    r"""(?P<name>[\w.-]{1,253}+)"?: ?"?(?P<value>[A-Za-z0-9+/]{6,}+={0,2})(?![\w.-])"""
)
_MANIFEST = lazy(r"""\bkind"?: ?"?(?:Secret|List)\b""")
_PUBLIC_ENTRIES = (".crt", ".pub", "namespace")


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


def cluster_secrets(text: str, project: Project) -> list[Finding]:
    """The values in a Kubernetes secret's `data`, printed without the manifest that explains it."""
    if SECRET_OUTPUT in project.config.user_disabled_rules or _MANIFEST.search(text):
        return []
    found = [
        Finding((match.span("value"),), SECRET_OUTPUT, HIGH)
        for match in _ENCODED_ENTRY.finditer(text)
        if not match["name"].endswith(_PUBLIC_ENTRIES) and _is_encoded(match["value"])
    ]
    return project.unallowed(MASK, text, found)


def _is_encoded(value: str) -> bool:
    """Not a word that happens to be valid base64, as a name in the metadata can be."""
    is_text = decode_base64(value).isascii() and decode_base64(value).strip().isprintable()
    return len(value) % 4 == 0 and (is_text or is_random(value))


def _could_be_secret(value: str, among_others: bool) -> bool:
    if value.startswith(("[REDACTED", "<")) or value in ("null", "None", "undefined", "(empty)"):
        return False
    return not among_others or (len(value) >= 8 and any(char.isdigit() for char in value))
