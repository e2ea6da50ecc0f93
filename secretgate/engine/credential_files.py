"""Secrets that only their file's name marks, as in `db_password.txt` and `chap-secrets`."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import LITERAL, PASSWORD_NAME, SECRET_NAME, finding_at
from secretgate.engine.file_kinds import (
    ACCOUNTS,
    RECOVERY_CODES,
    is_entry_of_secrets,
    secret_file_kind,
)
from secretgate.engine.finding import Finding
from secretgate.engine.kubernetes import is_public_field
from secretgate.engine.name_features import name_features
from secretgate.engine.recovery_codes import in_file_of_codes
from secretgate.engine.search import Candidates, Search
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

_ONE_WORD = quick(r"""\ufeff?\s*+(?:#.*+\s++)*+["']?(?![A-Za-z_]++=[^=])([^\s"'\\]++)["']?\s*+""")
_FIELD = r"""["']?(?!=)([^\s:"'\\]++)["']?"""
_NEXT_FIELD = quick(rf"(?::|[ \t]++){_FIELD}")
# A user or a host, and up to four more fields. OpenVPN has the password on the line below.
_ACCOUNT = quick(
    rf"(?m)^(?![#;])\ufeff?(?P<first>{_FIELD})(?:{_NEXT_FIELD.pattern}){{1,4}}+[ \t\r]*+$"
)
_TWO_LINES = quick(r"""\S++\r?\n([^\s"'\\]++)\s*+""")
_KEY_PAIR = quick(r"\ufeff?\[(\d{1,3}+(?:, ?\d{1,3}+){63})\]\s*+")  # as Solana stores one


def in_credential_file(search: Search, rule: Rule, _: Candidates) -> Iterator[Finding]:
    text, path = search.text, search.path or ""
    name = path.rpartition("/")[2].lower().removesuffix(".txt")
    kind = secret_file_kind(path)
    if key_pair := _KEY_PAIR.fullmatch(text):
        yield Finding((key_pair.span(1),), rule.id, rule.confidence)
    elif kind == RECOVERY_CODES:
        yield from in_file_of_codes(text, rule)
    elif kind == ACCOUNTS:
        for start, end in _later_fields(text):
            yield from finding_at(search, rule, start, end, PASSWORD_NAME, "in_group")
    elif word := _ONE_WORD.fullmatch(text):
        by_folder = is_entry_of_secrets(path) and not is_public_field(name)
        if features := name_features(name) or (SECRET_NAME,) * by_folder:
            yield from finding_at(search, rule, *word.span(1), *features, LITERAL)


def _later_fields(text: str) -> Iterator[tuple[int, int]]:
    """Each format has the password in a place of its own, but none has it first."""
    if lines := _TWO_LINES.fullmatch(text):
        yield lines.span(1)
    for line in _ACCOUNT.finditer(text):
        for field in _NEXT_FIELD.finditer(text, line.end("first"), line.end()):
            yield field.span(1)
