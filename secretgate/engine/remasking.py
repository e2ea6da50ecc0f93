"""What a masking engine adds to its findings: their repeats, and what the masks uncover."""

from __future__ import annotations

from secretgate.engine.decoding import shifted
from secretgate.engine.finding import VENDOR, Finding, settle
from secretgate.engine.masks import MASK_START, apply_masks
from secretgate.engine.prefilter import Prefilter
from secretgate.engine.search import Search
from secretgate.engine.variables import is_distinctive
from secretgate.rules.rule import MEDIUM

_TAG = "00000000"
_ROUNDS = 2  # of masking and searching again


def with_repeats(search: Search, findings: list[Finding]) -> list[Finding]:
    """`findings`, their repeats, and what would show only beside the masks."""
    for _ in range(_ROUNDS):
        findings = settle(findings + _repeats(search.text, findings))
        if not (uncovered := _uncovered(search, findings)):
            break
        findings = settle(findings + uncovered)
    return findings


def _repeats(text: str, findings: list[Finding]) -> list[Finding]:
    """Where a value that was found by its name or place stands again, with nothing to mark it.

    Earlier lines are left out, since a stream has let them go.
    """
    named = [f for f in findings if f.confidence == MEDIUM and f.specificity < VENDOR]
    firsts = {finding.value(text): finding for finding in reversed(named)}
    starts, found = {finding.start for finding in findings}, []
    for last, value in Prefilter(firsts).hits(text) if firsts else ():
        start, first = last + 1 - len(value), firsts[value]
        is_new = start not in starts and text[start - 1 : start] != "\\"
        if is_new and text.find("\n", last, first.start) < 0 and is_distinctive(value):
            found.append(first.at([(start, last + 1)]))
    return found


def _uncovered(search: Search, findings: list[Finding]) -> list[Finding]:
    """What shows only once `findings` are masked. With it, masking twice equals masking once."""
    found = search.in_changed(apply_masks(search.text, findings, lambda _: _TAG))
    if not found:
        return []
    ends, shifts = [0], [0]
    for finding in findings:
        size = len(f"{MASK_START}{finding.rule}:{_TAG}]")
        for start, end in finding.parts:
            shifts.append(shifts[-1] + end - start - size)
            ends.append(end - shifts[-1])
    return [finding.at(shifted(finding, ends, shifts, 0)) for finding in found]
