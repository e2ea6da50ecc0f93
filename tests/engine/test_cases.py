"""The model-labelled cases, with and without a file name, and the generic rules' own examples."""

import tomllib

import pytest

from tests.engine.support import CASE_FILES, load, passes, paths_of
from tests.support import REPOSITORY, fake

GENERIC = tomllib.loads((REPOSITORY / "patterns/generic.toml").read_text("utf-8"))["rules"]


@pytest.mark.parametrize("file", CASE_FILES, ids=lambda file: file.stem)
def test_every_case_over_twenty_seeds(redact, file):
    failed = {
        (case.id, path)
        for seed in range(20)
        for case in load(file, seed)
        for path in paths_of(case)
        if not passes(case, redact(case.text, path))
    }
    assert not failed


@pytest.mark.parametrize("rule", GENERIC, ids=lambda rule: rule["id"])
def test_a_generic_rule_names_its_positives_and_passes_its_negatives(engine, rule):
    for template in rule["positives"]:
        assert [finding.rule for finding in engine.scan(fake(template))] == [rule["id"]], template
    for template in rule["negatives"]:
        assert engine.scan(fake(template)) == [], template
