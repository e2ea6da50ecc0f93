"""Secrets in the state of Terraform or Pulumi, which stand under names such as `result`."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import LITERAL, LOOSE, PASSWORD_NAME, SETTING, finding_at
from secretgate.engine.finding import Finding
from secretgate.engine.kubernetes import is_public_field
from secretgate.engine.search import Candidates, Search
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

_STRING = r'(?P<secret>(?:[^"\\\x00-\x1f]|\\[^\r\n])++)"'
_RESOURCE = quick(r'(?:"type": ?|resource )"[\w:/]*$')
# A resource's secret, or else the start of the next resource.
_HELD = quick(
    rf'(?:"(?:result|base64|b64_std|b64_url|dec|hex|value|content|(?P<id>id))": ?'
    rf'|\n(?:  value|    result) {{1,20}}= )"{_STRING}'
    r'|\bdata(?:": ?|_json": ?"| {1,20}= )(?P<map>\{)'
    r'|"(?:mode|address|urn)": ?"|"type": ?"[a-z]+_|\n\}'
)
_ENTRY = quick(rf'\s*+"?(?P<key>[\w.-]++)(?:": ?|"? {{1,40}}= )"{_STRING},?')
_ESCAPED_ENTRY = quick(r'\\"(?P<key>[\w.-]++)\\": ?\\"(?P<secret>[^"\\\x00-\x1f]++)\\",? ?')
_OUTPUT_AFTER = quick(rf'\s*(?:"type": ?"string",\s*)?"value": ?"{_STRING}')
_OUTPUT_BEFORE = quick(rf'"value": ?"{_STRING},\s*"type": ?"string",\s*"$')
_REACH, _LONGEST_TYPE = 2048, 80


def in_state(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, hit in candidates:
        if text.startswith("sensitive", keyword):
            output = _OUTPUT_AFTER.match(text, hit.end() + 1) or _OUTPUT_BEFORE.search(
                text, max(0, keyword - _REACH), keyword
            )
            if output:
                yield from finding_at(search, rule, *output.span("secret"), PASSWORD_NAME, LITERAL)
        elif keyword >= done and _RESOURCE.search(text, max(0, keyword - _LONGEST_TYPE), keyword):
            id_is_value = text.startswith(("random_string", "random_id"), keyword)
            values, done = _values_of_resource(text, hit.end(), id_is_value)
            for start, end, place in values:
                yield from finding_at(search, rule, start, end, PASSWORD_NAME, place)


def _values_of_resource(
    text: str, position: int, id_is_value: bool
) -> tuple[list[tuple[int, int, str]], int]:
    """The span and place of each value that may be its secret, and where the resource ends."""
    values = []
    while match := _HELD.search(text, position):
        position = match.end()
        if match["secret"]:
            if id_is_value or not match["id"]:
                values.append((*match.span("secret"), SETTING))
        elif not match["map"]:
            return values, match.start()
        entries = _ESCAPED_ENTRY if "_json" in match[0] else _ENTRY
        while match["map"] and (entry := entries.match(text, position)):
            position = entry.end()
            if not is_public_field(entry["key"]):
                values.append((*entry.span("secret"), LOOSE))
    return values, len(text)
