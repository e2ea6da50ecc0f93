"""A secret's place in a text."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter, le

from secretgate.rules.rule import RANK

# What a finding is, where that changes how it is treated.
MATCH = "match"  # a value that a rule recognised
PRIVATE_KEY = "private key"  # the lines of one
KNOWN = "known"  # one of the user's own secrets
PIECE = "piece"  # part of one, or all of it in several places, so no value can be put back
DENIED = "denied"  # a deny word, which is no secret

VENDOR = 100  # the least specificity of a format, which outranks every generic rule
_START, _END = attrgetter("start"), attrgetter("end")


class Finding:
    """`text[start:end]` is, or encodes, a secret. The secret itself is not kept here.

    `parts` are the spans to mask, none of which crosses a line: a private key has one a line.
    Of two equally confident findings in one place, the one of greater `specificity` names it.
    `origins` has the variable and the file of each of the user's own secrets that it shows.
    """

    __slots__ = ("confidence", "end", "kind", "origins", "parts", "rule", "specificity", "start")

    def __init__(
        self,
        parts: tuple[tuple[int, int], ...],
        rule: str,
        confidence: str,
        specificity: int = 0,
        kind: str = MATCH,
        origins: tuple[tuple[str, str], ...] = (),
    ) -> None:
        self.parts = parts
        self.start = parts[0][0]
        self.end = parts[-1][1]
        self.rule = rule
        self.confidence = confidence
        self.specificity = specificity
        self.kind = kind
        self.origins = origins

    def at(self, parts: Iterable[tuple[int, int]]) -> Finding:
        """The same finding in other spans."""
        return Finding(
            tuple(parts), self.rule, self.confidence, self.specificity, self.kind, self.origins
        )

    def value(self, text: str) -> str:
        """The secret as `text` spells it, which is its identity for tags and baselines."""
        if len(self.parts) == 1:
            return text[self.start : self.end]
        joint = "\n" if self.kind == PIECE else ""  # so that no piece has a whole value's tag
        return joint.join([text[start:end] for start, end in self.parts])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return self.parts, self.rule, self.confidence

    def __repr__(self) -> str:
        return f"<Finding {self.rule} ({self.confidence}) at {self.start}:{self.end}>"


def settle(findings: list[Finding]) -> list[Finding]:
    """Sort findings and merge those that overlap, under the rule of the most confident."""
    findings = sorted(findings, key=_START)
    if all(map(le, map(_END, findings), map(_START, findings[1:]))):
        return findings
    groups: list[list[Finding]] = []
    end = -1
    for finding in sorted(findings, key=lambda f: (f.start, -f.end, f.rule)):
        if finding.start >= end:
            groups.append([finding])
        else:
            groups[-1].append(finding)
        if finding.end > end:
            end = finding.end
    return [_merge(group) if len(group) > 1 else group[0] for group in groups]


def _merge(group: list[Finding]) -> Finding:
    best = max(group, key=lambda f: (f.kind != DENIED, RANK[f.confidence], f.specificity))
    kinds, end = {f.kind for f in group}, max([f.end for f in group])
    if PIECE in kinds and KNOWN not in kinds and best.kind != PRIVATE_KEY:
        # A token that was cut short can still have its format.
        best = next((f for f in group if f.kind == PIECE and f.end == end), best)
    elif best.kind == PIECE:
        best = next(f for f in group if f.kind == KNOWN)
    origins = [o for f in sorted(group, key=lambda f: f.kind == PIECE) for o in f.origins]
    confidence = max([finding.confidence for finding in group], key=RANK.__getitem__)
    parts = merge_spans(sorted([part for finding in group for part in finding.parts]))
    return Finding(
        tuple(parts), best.rule, confidence, best.specificity, best.kind, (*dict.fromkeys(origins),)
    )


def line_parts(value: str, start: int) -> tuple[tuple[int, int], ...]:
    """The spans of the lines of `value`, which stands at `start`."""
    if value and value.isprintable():
        return ((start, start + len(value)),)
    parts = []
    for line in value.replace("\r", "\n").split("\n"):
        if line:
            parts.append((start, start + len(line)))
        start += len(line) + 1
    return tuple(parts) or ((start - 1, start - 1),)


def merge_spans(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join those of the sorted `spans` that overlap or touch."""
    merged: list[tuple[int, int]] = []
    for start, end in spans:
        if not merged or start > merged[-1][1]:
            merged.append((start, end))
        elif end > merged[-1][1]:
            merged[-1] = merged[-1][0], end
    return merged
