"""SARIF 2.1.0, with the fields that GitHub code scanning needs."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from typing import Any
from urllib.parse import quote

from secretgate import __version__
from secretgate.rules.catalog import Catalog
from secretgate.rules.rule import DENY_WORD, HIGH, LOW, MEDIUM, RANK
from secretgate.scan.report import origin_of
from secretgate.scan.scan_results import COMMIT_MESSAGE, TAG_MESSAGE, Leak, ScanResults
from secretgate.system import files, paths, printable
from secretgate.system.locations import Locations, work_tree

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
MAX_RESULTS, MAX_GZIPPED = 25_000, 9_900_000  # GitHub's limits, the second with a margin
_MOST_NOTIFICATIONS, _LONGEST_URI = 1000, 4096
_LEFT_OUT = (
    "{:,} of {:,} findings are left out of the SARIF, to stay within GitHub's limits. "
    "The least certain went first; --format json has them all."
)
_LEVELS = {HIGH: "error", MEDIUM: "warning", LOW: "note"}
_SEVERITIES = {HIGH: "8.0", MEDIUM: "5.0", LOW: "2.0"}  # GitHub's high, medium and low
_LONGEST_DESCRIPTION = 1000
_HELP = (
    "If the value is real, revoke it and keep its successor out of the repository. If it is not, "
    "add the comment `pragma: allowlist secret` to its line or run `secretgate baseline`. "
    "A past commit cannot take a comment: run `secretgate baseline --history` for it."
)


def sarif_report(results: ScanResults, locations: Locations, catalog: Catalog) -> str:
    """If GitHub would refuse them all, the surest findings are kept, and `results` gains a note."""
    leaks = results.reported()
    surest = sorted(leaks, key=lambda leak: -RANK[leak.confidence])
    count = min(len(leaks), MAX_RESULTS)
    while True:
        kept = set(surest[:count])
        note = _LEFT_OUT.format(len(leaks) - count, len(leaks)) if count < len(leaks) else ""
        report = _report([x for x in leaks if x in kept], note, results, locations, catalog)
        if len(report) < MAX_GZIPPED or len(zlib.compress(report.encode(), 1)) < MAX_GZIPPED:
            results.notes += [note] if note else []
            return report
        count //= 2


def _report(
    leaks: list[Leak], note: str, results: ScanResults, locations: Locations, catalog: Catalog
) -> str:
    # Each rule, with the confidence of its surest finding.
    rules = {
        x.rule: x.confidence for x in sorted(leaks, key=lambda x: (x.rule, RANK[x.confidence]))
    }
    indexes = {rule: index for index, rule in enumerate(rules)}
    top = work_tree(locations.root) or locations.root

    def location(path: str) -> dict[str, Any]:
        if path not in (COMMIT_MESSAGE, TAG_MESSAGE):
            path = paths.relative(paths.absolute(path, locations.root), top)
        return {"artifactLocation": {"uri": quote(files.encode(path)[:_LONGEST_URI], "/!")}}

    def described(rule: str) -> str:
        if rule == DENY_WORD:
            return "A word that the configuration forbids"
        return (catalog.description(rule) or f"Secret ({rule})")[:_LONGEST_DESCRIPTION]

    driver = {
        "name": "secretgate",
        "version": __version__,
        "rules": [
            _rule(rule, described(rule), confidence, catalog.where_to_revoke(rule))
            for rule, confidence in rules.items()
        ],
    }
    problems = [("error", *row) for row in results.failures]
    problems += [("warning", *row) for row in results.unread()]
    notifications: list[dict[str, Any]] = [
        {
            "level": level,
            "message": {"text": _plain(reason)},
            "locations": [{"physicalLocation": location(path)}],
        }
        for level, path, reason in problems[:_MOST_NOTIFICATIONS]
    ]
    more = len(problems) - _MOST_NOTIFICATIONS
    remarks = [note, f"{more:,} more files were not read." if more > 0 else ""]
    notifications += [{"level": "warning", "message": {"text": text}} for text in remarks if text]
    alerts = [_result(x, indexes[x.rule], described(x.rule), location(x.path)) for x in leaks]
    seen: Counter[str] = Counter()
    for leak, alert in zip(leaks, alerts, strict=True):
        # GitHub follows an alert by this key alone, and only its upload action would fill it in.
        seen[leak.fingerprint] += 1
        identity = f"{leak.fingerprint}:{seen[leak.fingerprint]}"
        alert["partialFingerprints"] = {"primaryLocationLineHash": identity}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": not results.failures,
                "toolExecutionNotifications": notifications,
            }
        ],
        "results": alerts,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(id: str, description: str, confidence: str, revoke: str) -> dict[str, Any]:
    return {
        "id": id,
        "shortDescription": {"text": description},
        "fullDescription": {"text": description},
        "help": {"text": f"{_HELP} Where to revoke it: {printable(revoke)}" if revoke else _HELP},
        "defaultConfiguration": {"level": _LEVELS[confidence]},
        "properties": {
            "tags": ["security"],
            "precision": confidence,
            "security-severity": _SEVERITIES[confidence],
        },
    }


def _result(leak: Leak, index: int, description: str, location: dict[str, Any]) -> dict[str, Any]:
    region = {
        "startLine": leak.line,
        "startColumn": leak.column,
        "endLine": leak.end_line,
        "endColumn": leak.end_column,
    }
    added = f", added in commit {leak.commit.id}" if leak.commit else ""
    return {
        "ruleId": leak.rule,
        "ruleIndex": index,
        "level": _LEVELS[leak.confidence],
        "message": {"text": _plain(f"{description.rstrip('.')}{added}.")},
        "locations": [{"physicalLocation": {**location, "region": region}}],
        "properties": {"confidence": leak.confidence, **origin_of(leak)},
    }


def _plain(message: str) -> str:
    """In a message, brackets would make a link and braces a placeholder."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return printable(message).translate({ord(char): text for char, text in escapes.items()})
