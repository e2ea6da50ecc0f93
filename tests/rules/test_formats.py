"""Tokens as vendors issue them, written apart from the rules' own examples."""

import json
from pathlib import Path

import pytest

from secretgate import scan_text
from secretgate.engine.detector import Detector
from secretgate.rules.catalog import Catalog
from secretgate.rules.config import Config
from secretgate.system.locations import Locations
from tests.rules.test_patterns import RULES, SYNTAXES, samples, vendor_findings
from tests.scan.helpers import scan
from tests.support import fake, github_token

FORMATS = list(map(json.loads, Path(__file__).with_name("formats.jsonl").read_text().splitlines()))
OWN_RULE = """[[rules]]
id = "acme-key"
prefixes = ["acme_"]
pattern = 'acme_[a-f0-9]{24}'
revoke = "https://acme.test/keys \\u001b[2J"
"""


@pytest.mark.parametrize("case", FORMATS, ids=lambda case: case["vendor"])
def test_format_is_found_to_its_end(case):
    for seed in range(20):
        token = fake(case["template"], seed).rstrip("/")
        text = SYNTAXES[seed % len(SYNTAXES)] % (case.get("context", "%s") % token)
        [finding] = vendor_findings(text)
        first_random = text.index(token) + case["template"].index("{")
        assert finding.start <= first_random and finding.end == text.index(token) + len(token)


@pytest.mark.parametrize(
    "template",
    [
        "sk_live_{alnum:4}+{alnum:30}/{alnum:2}",
        "rk_live_{alnum:24}/{alnum:30}==",
        "hf_{alpha:34}+{alnum:3}",
        "gsk_{alnum:52}/{b64:24}=",
    ],
)
def test_a_token_with_plus_or_slash_is_found_whole(template):
    for seed in range(20):
        token = fake(template, seed)
        assert [(f.start, f.end) for f in scan_text(f"use {token} now")] == [(4, 4 + len(token))]


@pytest.mark.parametrize(
    ("text", "template"),
    [
        ("scope %s/20270102/us-east-1/s3/aws4_request", "AKIA{b32:16}"),
        ("https://api.telegram.org/bot%s/getUpdates", "{digits:10}:AA{alnum:33}"),
        ("https://example.com/%s/Xy7Qz9Lm", "gsk_{alnum:52}"),
        ("cat %s/notes", "gsk_{alnum:52}"),
    ],
)
def test_a_path_after_a_token_is_left(text, template):
    token = fake(template)
    [finding] = scan_text(text % token)
    assert finding.end == text.index("%s") + len(token)


def test_the_common_formats_say_where_to_revoke():
    catalog = Catalog(Locations())
    assert sum(bool(catalog.where_to_revoke(rule["id"])) for rule in RULES) >= 50
    assert catalog.where_to_revoke("password") == catalog.where_to_revoke("no-such-rule") == ""


def test_hooks_do_not_load_where_to_revoke():
    assert "dashboard.stripe.com" not in repr(vars(Config.default()))


def test_reports_say_where_to_revoke(box):
    box.write(".secretgate.toml", OWN_RULE)
    box.write("a.txt", f"{github_token()}\n{fake('acme_{hex:24}')}\n{fake('xau_{alnum:33}')}\n")
    github, acme, xata = scan(box)[1]["findings"]
    assert github["revoke"].startswith("https://github.com/settings/tokens")
    assert acme["revoke"].startswith("https://acme.test/keys") and "revoke" not in xata
    for command in (["scan"], ["scan", "--format", "sarif"], ["rules"]):
        shown = box.run(*command).stdout
        assert "https://github.com/settings/tokens" in shown and "https://acme.test/keys" in shown
        assert "\x1b" not in shown


def test_the_bulk_prefilter_misses_no_format():
    plain, bulk = Detector(Config.default()), Detector(Config.default())
    if bulk.bulk_prefilter(False) is None:
        pytest.skip("needs hyperscan")
    for rule in RULES:
        for sample in samples(rule, "positives", 3):
            text = f"\u00fc {sample}\n"
            expected, found = ([(f.rule, f.parts) for f in x.scan(text)] for x in (plain, bulk))
            assert found == expected != [], sample
