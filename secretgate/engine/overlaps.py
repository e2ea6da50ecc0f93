"""Makes one finding of those that overlap."""

from __future__ import annotations

from operator import attrgetter, le

from secretgate.engine.finding import DENIED, KNOWN, PIECE, PRIVATE_KEY, Finding, merge_spans
from secretgate.rules.rule import RANK

_START, _END = attrgetter("start"), attrgetter("end")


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
