"""The secrets that have left a stream's context, so that their repeats are still masked."""

from __future__ import annotations

from secretgate.engine.finding import VENDOR, Finding
from secretgate.engine.prefilter import Prefilter
from secretgate.engine.variables import is_distinctive
from secretgate.rules.rule import MEDIUM

MAX_VALUES = 10_000  # the latest so many, which keeps memory flat


class EarlierValues:
    """Only those that were found by a name or a place: a vendor's format shows for itself."""

    def __init__(self) -> None:
        self._findings: dict[str, Finding] = {}
        self._search: Prefilter | None = None

    def add(self, text: str, findings: list[Finding]) -> None:
        for finding in findings:
            is_named = finding.confidence == MEDIUM and finding.specificity < VENDOR
            if is_named and (value := finding.value(text)) not in self._findings:
                self._findings[value], self._search = finding, None

    def repeats(self, text: str, start: int) -> list[Finding]:
        if self._search is None:
            self._findings = dict([*self._findings.items()][-MAX_VALUES:])
            self._search = Prefilter(self._findings)
        return [
            self._findings[value].at([(start + last + 1 - len(value), start + last + 1)])
            for last, value in self._search.hits(text[start:])
            if is_distinctive(value)
        ]
