"""Every vendor rule, held to its own examples through the whole pipeline."""

import random
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import regex

from secretgate import scan_text
from secretgate.rules.checks import CHECKS, not_filler
from secretgate.rules.config import pattern_files
from secretgate.rules.samples import expand
from secretgate.rules.schema import rule_problems

RULES = [
    rule
    for path in map(Path, pattern_files())
    if path.name != "generic.toml"
    for rule in tomllib.loads(path.read_text("utf-8"))["rules"]
]
IDS = {rule["id"] for rule in RULES}
# No name here hints at a secret, so only the vendor's format can give the finding.
SYNTAXES = [
    "%s",
    'value = "%s"\n',
    "export VALUE=%s\r\n",
    '{"items": ["%s", 1]}',
    '"connect(\\"%s\\")\\n"',
    "<item>%s</item>",
    "Use `%s` from now on.",
    "deploy/notes.txt:14:\t%s # ünïcode",
]
every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["id"])


def samples(rule, field, seeds):
    return [
        expand(template, random.Random(f"{rule['id']} {seed}"))
        for template in rule[field]
        for seed in range(seeds)
    ]


def secret_span(rule, sample):
    """Where the secret is. Only a rule that names a group may leave part of its example out."""
    if "(?P<secret>" not in rule["pattern"]:
        return 0, len(sample)
    start, end = regex.search(rule["pattern"], sample, regex.ASCII).span("secret")
    assert end == len(sample), "an example ends with its secret"
    return start, end


def vendor_findings(text):
    return [finding for finding in scan_text(text) if finding.rule in IDS]


def test_there_are_at_least_250_distinct_formats():
    assert len(RULES) >= 250
    for field in ("id", "description", "pattern"):
        counts = Counter(rule[field] for rule in RULES)
        assert [value for value, count in counts.items() if count > 1] == []


@every_rule
def test_rule_is_complete(rule):
    assert list(rule_problems(rule)) == []
    assert rule["description"] and rule["positives"] and rule["negatives"]
    assert rule["reference"].startswith("https://")
    assert regex.compile(rule["pattern"]).groups == rule["pattern"].count("(?P<secret>")


@every_rule
def test_positives_are_found_whole(rule):
    for sample in samples(rule, "positives", 3):
        start, end = secret_span(rule, sample)
        for syntax in SYNTAXES:
            shift = syntax.index("%s")
            found = [(f.rule, f.confidence, f.start, f.end) for f in scan_text(syntax % sample)]
            confidence = rule.get("confidence", "high")
            assert found == [(rule["id"], confidence, start + shift, end + shift)], syntax % sample


@every_rule
def test_negatives_are_missed(rule):
    for sample in samples(rule, "negatives", 3):
        assert vendor_findings(f"see {sample} here") == [], sample
