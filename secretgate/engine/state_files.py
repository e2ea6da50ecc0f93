"""Secrets in Terraform's state and outputs, which stand under names such as `result`."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import LITERAL, PASSWORD_NAME, SETTING, finding_at
from secretgate.engine.finding import Finding
from secretgate.engine.search import Candidates, Search
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

_STRING = r'(?P<secret>(?:[^"\\\x00-\x1f]|\\[^\r\n])++)"'
# A generated value, or else the start of the next resource.
_GENERATED = quick(
    rf'"(?:result|base64|hex)": ?"{_STRING}'
    r'|"(?:mode|address)": ?"|"type": ?"(?!random_password|random_bytes)[a-z]+_'
)
_OUTPUT_AFTER = quick(rf'\s*"type": ?"string",\s*"value": ?"{_STRING}')
_OUTPUT_BEFORE = quick(rf'"value": ?"{_STRING},\s*"type": ?"string",\s*"$')
_REACH = 2048


def in_state(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, hit in candidates:
        if text.startswith("sensitive", keyword):
            output = _OUTPUT_AFTER.match(text, hit.end() + 1) or _OUTPUT_BEFORE.search(
                text, max(0, keyword - _REACH), keyword
            )
            if output:
                yield from finding_at(search, rule, *output.span("secret"), PASSWORD_NAME, LITERAL)
        elif keyword >= done:
            done = len(text)
            for match in _GENERATED.finditer(text, hit.end()):
                if not match["secret"]:
                    done = match.start()
                    break
                yield from finding_at(search, rule, *match.span("secret"), PASSWORD_NAME, SETTING)
