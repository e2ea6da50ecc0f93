"""The values of a Kubernetes Secret, in YAML or JSON."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.decoding import decode_base64
from secretgate.engine.evidence import (
    LOOSE,
    PASSWORD_NAME,
    finding_at,
    specificity,
    weigh_decoded,
)
from secretgate.engine.finding import Finding
from secretgate.engine.line_prefixes import LINE_NUMBER
from secretgate.engine.search import Candidates, Search
from secretgate.rules.pattern import lazy, quick
from secretgate.rules.rule import Rule
from secretgate.rules.words import WORDS, words_of

_NUMBERED = rf"\ufeff?(?:{LINE_NUMBER})?[+]?"
_YAML_LINE = quick(
    rf"(?m)^{_NUMBERED}(?:(?P<divider>---)|(?P<indent>-? *)(?P<item>- )?"
    r"""(?P<key>[\w.-]+):[ \t]*["']?(?P<value>[^\r\n]*?)["']?(?: {1,40}#[^\r\n]*| {0,40})\r?$)"""
)
_BLOCK_OF_BASE64 = quick(rf"(?m)[|>]-?\r?\n{_NUMBERED} ++(?P<value>[A-Za-z\d+/]++={{0,2}})\r?$")
_JSON_PART = lazy(
    r"""(?P<kind>\\*"kind\\*": ?\\*"(?P<type>\w+))"""
    r"""|\\*"(?P<section>data|stringData)\\*": ?\{"""
    r"""(?:\s*\\*"(?P<key>[\w.-]+)\\*": ?\\*"(?P<value>[^"\\\n]*)\\*",?)+"""
)
_BASE64 = quick(r"[A-Za-z0-9+/]+={0,2}$")
_RESOURCE_NAME = quick(r"(?:[a-z]{2,20}+\d?[.-])++[a-z\d]{1,10}")  # it may end in a hash
_PUBLIC_PEM = quick(r"(?s)(?!.*PRIVATE KEY)-----BEGIN (?:CERTIFICATE|[A-Z ]*PUBLIC KEY|X509 CRL)")


def in_manifests(search: Search, rule: Rule, _: Candidates) -> Iterator[Finding]:
    for section, key, start, end in (*_yaml_entries(search.text), *_json_entries(search.text)):
        value = search.text[start:end]
        if is_public_field(key):
            continue
        if section == "stringData" or not _BASE64.match(value):
            yield from finding_at(search, rule, start, end, PASSWORD_NAME, LOOSE)
            continue
        decoded = decode_base64(value).strip()
        evidence = weigh_decoded(decoded)
        confidence = evidence.confidence
        if not (decoded.isascii() and decoded.isprintable()):
            confidence = None if _PUBLIC_PEM.match(decoded) else rule.confidence
        search.note(start, rule, f"once decoded, {evidence.explanation()}")
        if confidence and len(value) > 4:
            yield Finding(((start, end),), rule.id, confidence, specificity(PASSWORD_NAME))


def is_resource_name(text: str, start: int, end: int) -> bool:
    return _RESOURCE_NAME.fullmatch(text, start, end) is not None


def is_public_field(key: str) -> bool:
    """Whether an entry of a Secret holds something else, such as the user's name."""
    return not WORDS.public_fields.isdisjoint(words_of(key)[-1:])


def _yaml_entries(text: str) -> Iterator[tuple[str, str, int, int]]:
    """(section, key, start, end) for each value of each Secret; `kind` may come after `data`."""
    entries: list[tuple[str, str, int, int]] = []
    fields: set[tuple[int, str]] = set()  # the object's (indent, key) so far
    secret_depth = section_depth = -1
    section, embeds_file = "", False
    for line in _YAML_LINE.finditer(text):
        key, indent = line["key"], len(line["indent"] or "") + len(line["item"] or "")
        # In a manual, the next manifest may follow at any depth.
        if section and indent > section_depth and (key != "apiVersion" or embeds_file):
            embeds_file = embeds_file or line["value"].startswith("|")
            block = section == "data" and _BLOCK_OF_BASE64.match(text, line.start("value"))
            entries.append((section, key, *(block or line).span("value")))
            continue
        section, embeds_file = "", False
        starts_object = key in ("apiVersion", "kind") and (line["item"] or (indent, key) in fields)
        if line["divider"] or (starts_object and indent <= max(secret_depth, section_depth)):
            yield from entries if secret_depth == section_depth else ()
            entries, fields, secret_depth, section_depth = [], set(), -1, -1
        fields.add((indent, key))
        if key in ("data", "stringData") and not line["value"]:
            entries = entries if indent == section_depth else []  # those were another object's
            section, section_depth = key, indent
        elif key == "kind" and line["value"] == "Secret" and secret_depth < 0:
            secret_depth = indent
    yield from entries if secret_depth == section_depth else ()


def _json_entries(text: str) -> Iterator[tuple[str, str, int, int]]:
    """The same for JSON, where data belongs to the nearest `kind`."""
    parts = list(_JSON_PART.finditer(text))
    for index, part in enumerate(parts):
        if part["section"]:
            kinds = [p for p in parts[max(0, index - 2) : index + 3] if p["kind"]]
            gaps = [max(p.start() - part.end(), part.start() - p.end()) for p in kinds]
            if kinds and kinds[gaps.index(min(gaps))]["type"] == "Secret":
                for key, span in zip(part.captures("key"), part.spans("value"), strict=True):
                    yield part["section"], key, *span
