"""Weighs the evidence that a value is a secret, by the weights in patterns/evidence/weights.toml.

The evidence is a list of named features: of the value's name, of its place, and of the value.
"""

from __future__ import annotations

from typing import TypeAlias

from secretgate.engine.finding import Finding, line_parts
from secretgate.engine.search import Search
from secretgate.engine.value_features import SAMPLE, sample, value_features
from secretgate.rules.evidence_files import evidence_file
from secretgate.rules.rule import LOW, MEDIUM, Rule

Features: TypeAlias = tuple[str, ...]

# What a name promises, and how surely the value is its own. The file explains each.
PASSWORD_NAME, SECRET_NAME, TOKEN_NAME = "password_name", "secret_name", "token_name"
SETTING, LITERAL, ARGUMENT, LOOSE = "setting", "literal", "argument", "loose"

_SYNTAX_FEATURES = frozenset(["a_reference", "a_pattern", "like_code", "punctuated"])
_REMEMBERED = 1 << 15
_by_hash: dict[int, Features] = {}  # values recur from file to file, but none may be kept


class Evidence:
    """The features of one candidate, and what they come to. `confidence` is None if no secret."""

    __slots__ = ("confidence", "features", "specificity", "veto")

    def __init__(self, features: Features) -> None:
        table = evidence_file("weights")
        self.features = features
        self.veto = features[-1] if features[-1] in table["vetoes"] else None
        self.confidence: str | None = None
        self.specificity = 0 if self.veto else specificity(features[0])
        if not self.veto and sum(self.terms().values()) >= table["threshold"]:
            present = set(features)
            is_strong = not present.isdisjoint(table["strong"]) and present.isdisjoint(
                table["weak"]
            )
            self.confidence = MEDIUM if is_strong else LOW

    def terms(self) -> dict[str, int]:
        """What each feature adds, and each pair that has a weight of its own."""
        table = evidence_file("weights")
        terms = {feature: table["weights"][feature] for feature in self.features}
        for feature in self.features:
            for other, weight in table["together"].get(feature, {}).items():
                if other in self.features:
                    terms[f"{feature} with {other}"] = weight
        return terms

    def explanation(self) -> str:
        if self.veto:
            return f"the value is {self.veto.replace('_', ' ')}"
        terms, needed = self.terms(), evidence_file("weights")["threshold"]
        listed = ", ".join([f"{term} {weight:+}" for term, weight in terms.items() if weight])
        return f"scores {sum(terms.values())} of the {needed} needed ({listed.replace('_', ' ')})"


_combinations: dict[Features, Evidence] = {}


def weigh(value: str, context: Features) -> Evidence:
    """`context` holds the features of the value's name, then those of its place."""
    if len(_by_hash) > _REMEMBERED or len(_combinations) > _REMEMBERED:
        _by_hash.clear()
        _combinations.clear()
    key = hash(value)
    of_value = _by_hash.get(key) or _by_hash.setdefault(key, value_features(value))
    features = context + of_value
    return _combinations.get(features) or _combinations.setdefault(features, Evidence(features))


def weigh_decoded(value: str) -> Evidence:
    """Weigh what was encoded where only secrets go: nobody encodes a reference or a name."""
    evidence = weigh(value[:SAMPLE], (PASSWORD_NAME, SETTING))
    is_template = value.startswith(("${", "{{", "<")) and value.endswith(("}", ">"))
    is_syntax = not _SYNTAX_FEATURES.isdisjoint(evidence.features)
    return (
        Evidence((PASSWORD_NAME, SETTING, "mixed")) if is_syntax and not is_template else evidence
    )


def finding_at(search: Search, rule: Rule, start: int, end: int, *context: str) -> list[Finding]:
    """The finding at `start:end`, if the value there is a secret."""
    evidence = weigh(sample(search.text, start, end), context)
    if search.notes is not None:
        search.note(start, rule, evidence.explanation())
    if not evidence.confidence:
        return []
    value = search.text[start:end]
    if search.text.startswith('\\"', end - 1) and value.replace("\\\\", "").endswith("\\"):
        value = value[:-1]  # without its backslash, the quote would end a string
    parts = line_parts(value, start)  # a mask never takes in a line break
    return [Finding(parts, rule.id, evidence.confidence, evidence.specificity)]


def specificity(name_feature: str) -> int:
    """Where two generic rules find one value, that with the plainer name wins."""
    weight: int = evidence_file("weights")["weights"][name_feature]
    return max(0, weight)
