"""Searches texts, and says which secret each finding spells, however it is encoded or cut."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable
from itertools import accumulate
from typing import Any, NamedTuple

from secretgate.engine.detector import Detector
from secretgate.engine.finding import PRIVATE_KEY, VENDOR, Finding
from secretgate.engine.known_value import KnownValue
from secretgate.engine.overlaps import settle
from secretgate.engine.search import Search
from secretgate.exposure.seed_index import SeedIndex
from secretgate.rules.config import Config
from secretgate.rules.rule import FORMATS, HIGH, LOW, RANK
from secretgate.scan.byte_detector import BULK_BYTES

# Texts are searched many at a time. This ends whatever the one before it left open.
_SEPARATOR = "\n\n;\n\n"
_MOST_REMEMBERED = 500_000
_FEW_VALUES = 100


class Judgement(NamedTuple):
    """What a rule made of a value. Of two, the greater counts."""

    rank: int  # of its confidence
    specificity: int
    rule: str
    is_private_key: bool

    @property
    def is_vendors(self) -> bool:
        return self.specificity >= VENDOR

    @property
    def is_high(self) -> bool:
        return self.rank == RANK[HIGH]


class _TracingDetector(Detector):
    """Puts each secret's plain value into its finding's `origins`.

    The detector searches what it decodes by this same method, and a finding keeps its origins on
    the way out, so the innermost value is the one that stays.
    """

    judgements: dict[str, Judgement]
    weak_values: Collection[str]  # a finding of low confidence counts only with one of these

    def _confirm(self, search: Search, *proposals: Any) -> list[Finding]:
        kept = []
        for finding in super()._confirm(search, *proposals):
            if not finding.origins:
                value = "\n".join([search.text[start:end] for start, end in finding.parts])
                if finding.confidence == LOW and value not in self.weak_values:
                    continue
                is_key = finding.kind == PRIVATE_KEY
                judged = Judgement(
                    RANK[finding.confidence], finding.specificity, finding.rule, is_key
                )
                self.judgements[value] = max(judged, self.judgements.get(value, judged))
                finding.origins = ((value, ""),)
            kept.append(finding)
        return kept

    def find(self, text: str) -> list[Finding]:
        """Without the second search of `scan`: the survey hunts for repeats itself."""
        return self._run(self._search(text, None))


def values_of(finding: Finding) -> list[str]:
    """The secrets that a `SecretFinder`'s finding shows."""
    return [value for value, _ in finding.origins]


class SecretFinder:
    """Finds the `known` values, and with a `config` also what its rules find."""

    def __init__(
        self,
        known: Iterable[KnownValue],
        config: Config | None = None,
        weak_values: Collection[str] = (),
        only_formats: bool = False,
    ) -> None:
        self.index = SeedIndex(
            KnownValue(value.text, value.text, "", value.hunt, value.prefix) for value in known
        )
        self.judgements: dict[str, Judgement] = {}
        self._clean: set[int] = set()  # hashes of texts: a host stores most of them twice or more
        self._detector = None
        if config:
            disabled = {*config.user_disabled_rules}
            if only_formats:
                disabled |= {rule.id for rule in config.rules() if rule.matcher not in FORMATS}
            self._detector = _TracingDetector(
                config, known=self.index, disabled=disabled, masking=True
            )
            self._detector.judgements = self.judgements
            self._detector.weak_values = weak_values

    def prepare(self, cache: str, size: int) -> None:
        """For so many bytes. Call it before forking, so that the workers share the work."""
        if size > BULK_BYTES or len(self.index.values) > _FEW_VALUES:
            self.index.prepare_for_bulk(cache)
        if size > BULK_BYTES and self._detector:
            self._detector.bulk_prefilter(False)

    def is_wanted(self, data: bytes) -> bool:
        """False if there is surely nothing to find in these bytes."""
        return bool(self._detector) or self.index.may_be_in(data)

    def find(self, text: str) -> list[Finding]:
        return self._detector.find(text) if self._detector else settle(self.index.find(text))

    def find_in_each(self, texts: Iterable[str]) -> dict[str, list[Finding]]:
        """The findings of those texts that have any."""
        if len(self._clean) > _MOST_REMEMBERED:
            self._clean.clear()
        fresh = [text for text in dict.fromkeys(texts) if hash(text) not in self._clean]
        suspects = fresh
        if self._detector and len(fresh) > 1:
            starts = list(accumulate([len(text) + len(_SEPARATOR) for text in fresh]))
            parts = [part for f in self.find(_SEPARATOR.join(fresh)) for part in f.parts]
            suspects = [fresh[n] for n in {bisect_right(starts, start) for start, _ in parts}]
        found = {text: findings for text in suspects if (findings := self.find(text))}
        self._clean.update([hash(text) for text in fresh if text not in found])
        return found
