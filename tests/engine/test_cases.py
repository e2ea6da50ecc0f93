"""The model-labelled cases, with and without a file name, and the generic rules' own examples."""

import tomllib
from collections import defaultdict

import pytest

from secretgate.engine import detector
from secretgate.rules.rule import FORMATS
from tests.engine.support import CASE_FILES, Case, load, passes, paths_of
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
    path = rule.get("example_file")
    for template in rule["positives"]:
        found = engine.scan(fake(template), path)
        assert [finding.rule for finding in found] == [rule["id"]], template
    for template in rule["negatives"]:
        assert engine.scan(fake(template), path) == [], template


def test_every_form_of_a_generic_rule_is_needed_by_a_case(redact, engine, monkeypatch):
    cases = [case for file in CASE_FILES for case in load(file, 0) if case.secrets]
    for text in (fake(template) for rule in GENERIC for template in rule["positives"]):
        cases.append(Case("", None, text, [f.value(text) for f in engine.scan(text)], [], False))
    try_rule, users, left_out = detector._try_rule, defaultdict(list), []

    def identity(form):
        return form.id, form.words[0], form.pattern.pattern

    def try_form(search, form, spans):
        found = [] if identity(form) in left_out else list(try_rule(search, form, spans))
        if found and not left_out:
            users[identity(form)].append(case)
        return found

    monkeypatch.setattr(detector, "_try_rule", try_form)
    for case in cases:
        redact(case.text, case.path)
    idle = []
    for form in (f for f in engine.config.rules() if f.words and f.matcher not in FORMATS):
        left_out[:] = [identity(form)]
        if all(passes(case, redact(case.text, case.path)) for case in users[identity(form)]):
            idle.append((form.id, form.words[0]))
    assert idle == []
