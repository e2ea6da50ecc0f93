"""A secret's place in a text."""

from __future__ import annotations

from collections.abc import Iterable

# What a finding is, where that changes how it is treated.
MATCH = "match"  # a value that a rule recognised
PRIVATE_KEY = "private key"  # the lines of one
KNOWN = "known"  # one of the user's own secrets
PIECE = "piece"  # part of one, or all of it in several places, so no value can be put back
DENIED = "denied"  # a deny word, which is no secret

VENDOR = 100  # the least specificity of a format, which outranks every generic rule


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

    @property
    def is_own(self) -> bool:
        """Whether it shows one of the user's own secrets, though a rule may have named it."""
        return bool(self.origins)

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
