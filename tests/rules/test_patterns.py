"""Every vendor rule, held to its own examples through the whole pipeline."""

import random
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import regex

from secretgate import scan_text
from secretgate.rules.builtin import pattern_files
from secretgate.rules.checks import CHECKS
from secretgate.rules.samples import expand
from secretgate.rules.schema import rule_problems
from tests.support import fake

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
    '<item value="%s"/>',
    "Use `%s` from now on.",
    "deploy/notes.txt:14:\t%s # ünïcode",
]
# A format without a distinctive prefix ends in a boundary: its length is what keeps it quiet.
OPEN_ENDED = [
    rule for rule in RULES if not regex.search(r"(?:\\b\)?|\|\$\)|\(\?![^)]*\))$", rule["pattern"])
]
RANDOM_PART = regex.compile(r"\{(?:\w+:(\d+)|uuid)\}")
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


def padded(template, character):
    return RANDOM_PART.sub(lambda match: character * int(match[1] or 36), template)


def vendor_findings(text):
    return [finding for finding in scan_text(text) if finding.rule in IDS]


def test_there_are_at_least_400_distinct_formats():
    assert len(RULES) >= 400
    for field in ("id", "description", "pattern"):
        counts = Counter(rule[field] for rule in RULES)
        assert [value for value, count in counts.items() if count > 1] == []


@every_rule
def test_rule_is_complete(rule):
    assert list(rule_problems(rule)) == []
    assert rule["description"] and rule["positives"] and rule["negatives"]
    assert rule.get("reference", "https://").startswith("https://")
    assert regex.compile(rule["pattern"]).groups == rule["pattern"].count("(?P<secret>")
    for prefix in rule.get("prefixes", []):
        assert regex.match(rule["pattern"], prefix, partial=True), prefix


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


@every_rule
def test_padding_is_not_a_token(rule):
    # Encoding makes even padding look random.
    for template in [t for t in rule["positives"] if "{json:" not in t and "{encoded:" not in t]:
        for padding in ("x", "X", "0"):
            sample = padded(template, padding)
            assert vendor_findings(expand(sample, random.Random(0))) == [], sample


@every_rule
def test_random_tokens_pass_the_checks(rule):
    pattern = regex.compile(rule["pattern"], regex.ASCII)
    checks = [CHECKS[name] for name in ["not-filler", *rule.get("checks", [])] if name in CHECKS]
    for sample in samples(rule, "positives", 25):
        secret = pattern.search(sample)[pattern.groups]
        assert all(check(secret) for check in checks), sample


@pytest.mark.parametrize("rule", OPEN_ENDED, ids=lambda rule: rule["id"])
def test_a_grown_token_is_found_whole(rule):
    for sample in samples(rule, "positives", 1):
        if not sample.endswith(("=", "%3D")):
            grown = sample + expand("{digits:8}{alnum:300}_{b64url:20}", random.Random(0))
            [finding] = scan_text(f"see {grown} here")
            assert (finding.start, finding.end) == (
                4 + secret_span(rule, sample)[0],
                4 + len(grown),
            )


@pytest.mark.parametrize(("prefix", "id"), [("ghp_", "github-token"), ("npm_", "npm-token")])
def test_a_failed_checksum_only_lowers_confidence(prefix, id):
    [finding] = scan_text(expand(prefix + "{alnum:36}", random.Random(0)))
    assert (finding.rule, finding.confidence) == (id, "medium")


@pytest.mark.parametrize(
    "template",
    [
        "pk_live_{alnum:99}",
        "pk_test_{alnum:24}",
        "sb_publishable_{b64url:31}",
        "phc_{alnum:43}",
        "pk-lf-{uuid}",
        "{digits:12}-{lower:32}.apps.googleusercontent.com",
        "https://{hex:32}@o{digits:6}.ingest.sentry.io/{digits:7}",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{b64:48}",
        "cs_live_{alnum:58} cus_{alnum:14} re_{alnum:24}",
    ],
)
def test_public_keys_and_object_ids_are_not_findings(template):
    assert vendor_findings(expand(template, random.Random(0))) == []


def test_a_short_prefix_inside_a_digest_is_chance():
    key = fake("fw_{alnum:24}")
    assert scan_text(f"use {key}")
    assert not scan_text(f"a.py,sha256={fake('{alnum:12}', 1)}-{key},12")
