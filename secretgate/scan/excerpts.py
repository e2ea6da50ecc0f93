"""The line of a finding, fit to show: every secret on it is masked, reported or not."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator

from secretgate.engine.finding import Finding
from secretgate.engine.masks import MASK, apply_masks
from secretgate.engine.overlaps import settle
from secretgate.policy.baseline import fingerprint
from secretgate.rules.rule import LOW
from secretgate.scan.scan_results import ScanResults, ValueHash

_REACH = 60  # characters shown on each side of the secret
_CUT = "..."
_BREAKS = " \t\r\n\"'`,;()<>="
_HEAD = 4  # a shorter value would turn up by chance
_FEW = 100  # up to this many of a file's values are also sought where nothing marks them


class Excerpts:
    def __init__(self, text: str, findings: list[Finding], tag: Callable[[str], str]) -> None:
        self._text = text
        self._tag = tag
        self._findings = settle(findings)
        self._ends = [finding.end for finding in self._findings]
        self._values = _values(text, self._findings)

    def around(self, finding: Finding) -> str:
        text = self._text
        start, end = finding.parts[0]
        low, high = max(0, start - _REACH), min(len(text), end + _REACH)
        low += text.rfind("\n", low, start) + 1 - low if "\n" in text[low:start] else 0
        high = text.find("\n", end, high) if "\n" in text[end:high] else high
        # A word that is cut may be another file's secret, and could not be known for it.
        while 0 < low < start and text[low - 1] not in _BREAKS:
            low += 1
        while end < high < len(text) and text[high] not in _BREAKS:
            high -= 1

        # Masks are written whole, so the excerpt grows to hold any secret that it would cut.
        secrets = self._secrets_between(low, high)
        low = min(low, *[start for secret in secrets for start, end in secret.parts if end > low])
        high = max(
            high, *[end for secret in secrets for start, end in secret.parts if start < high]
        )
        pieces: list[str] = []
        position = low
        for secret in secrets:
            mask = mask_of(secret, text, self._tag)
            for start, end in secret.parts:
                if low <= start < high:
                    pieces += text[position:start], mask
                    position = end
        line = "".join([*pieces, text[position:high]]).strip().replace("\t", " ")
        before = _CUT if low and text[low - 1] != "\n" else ""
        return before + line + (_CUT if text[high : high + 1].strip("\r\n") else "")

    def _secrets_between(self, low: int, high: int) -> list[Finding]:
        first = last = bisect(self._ends, low)
        while last < len(self._findings) and self._findings[last].start < high:
            last += 1
        near = self._findings[first:last]
        values = self._values if len(self._values) <= _FEW else _values(self._text, near)
        for value, owner in values.items():
            at = max(0, low - len(value) + 1) - 1
            while (at := self._text.find(value, at + 1, high + len(value) - 1)) >= 0:
                near.append(_spanning(at, at + len(value), owner))
        return settle(near)


def value_hashes_of(text: str, findings: Iterable[Finding]) -> set[ValueHash]:
    """Workers are forks, so `hash` is the same in all of them."""
    values = _values(text, findings).items()
    return {(hash(tuple(x[:_HEAD])), len(x), fingerprint("", x), f.rule) for x, f in values}


def mask_repeats(results: ScanResults, tag: Callable[[str], str]) -> None:
    """Mask in each excerpt the values that were found in other files, or far off in its own."""
    lengths: dict[int, set[int]] = {}
    for head, length, _, _ in results.value_hashes:
        lengths.setdefault(head, set()).add(length)
    rules = {value_id: rule for _, _, value_id, rule in sorted(results.value_hashes)}

    def repeats(line: str) -> Iterator[Finding]:
        line = MASK.sub(lambda mask: "\n" * len(mask[0]), line)
        heads = zip(*[line[shift:] for shift in range(_HEAD)], strict=False)
        for at, found in enumerate(map(lengths.get, map(hash, heads))):
            for length in found or ():
                if rule := rules.get(fingerprint("", value := line[at : at + length])):
                    yield Finding(((at, at + len(value)),), rule, LOW)

    for leak in results.reported():
        leak.excerpt = apply_masks(leak.excerpt, settle(list(repeats(leak.excerpt))), tag)


def mask_of(finding: Finding, text: str, tag: Callable[[str], str]) -> str:
    """What stands in for each part of a finding."""
    value = finding.value(text)
    return apply_masks(value, [_spanning(0, len(value), finding)], tag)


def _values(text: str, findings: Iterable[Finding]) -> dict[str, Finding]:
    return {finding.value(text): finding for finding in findings if len(finding.parts) == 1}


def _spanning(start: int, end: int, like: Finding) -> Finding:
    return Finding(((start, end),), like.rule, like.confidence)
