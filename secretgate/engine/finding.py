"""A secret's place in a text."""

from secretgate.rules.config import RANK

DENY_WORD = "deny-word"
KNOWN_VALUE = "known-value"


class Finding:
    """`text[start:end]` is, or encodes, a secret. The secret itself is not kept here.

    `parts` are the spans to mask, none of which crosses a line: a private key has one a line.
    """

    __slots__ = ("confidence", "end", "parts", "rule", "start")

    def __init__(self, parts: "tuple[tuple[int, int], ...]", rule: str, confidence: str) -> None:
        self.parts = parts
        self.start = parts[0][0]
        self.end = parts[-1][1]
        self.rule = rule
        self.confidence = confidence

    def value(self, text: str) -> str:
        """The secret as `text` spells it, which is its identity for tags and baselines."""
        return "".join([text[start:end] for start, end in self.parts])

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
    settled: list[Finding] = []
    for finding in sorted(findings, key=lambda f: (f.start, -f.end, f.rule)):
        if not settled or finding.start >= settled[-1].end:
            settled.append(finding)
            continue
        last = settled[-1]
        best = max(last, finding, key=lambda f: RANK[f.confidence])
        tail = [(max(start, last.end), end) for start, end in finding.parts if end > last.end]
        parts = list(last.parts)
        if tail and tail[0][0] == last.end:
            parts[-1] = parts[-1][0], tail.pop(0)[1]
        settled[-1] = Finding((*parts, *tail), best.rule, best.confidence)
    return settled
