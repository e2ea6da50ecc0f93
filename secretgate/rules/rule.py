"""One rule, as the engine needs it, and the confidences that a finding can have."""

from __future__ import annotations

import marshal

from secretgate.rules.pattern import lazy, quick

HIGH, MEDIUM, LOW = "high", "medium", "low"
RANK = {LOW: 0, MEDIUM: 1, HIGH: 2}
# How a rule with no `matcher` of its own is matched.
PREFIX, KEYWORD, USER_PREFIX, USER_KEYWORD = "prefix", "keyword", "user-prefix", "user-keyword"
FORMATS = PREFIX, KEYWORD, USER_PREFIX, USER_KEYWORD
# These matchers report what other rules find in decoded text.
DECODERS = "colours", "escapes", "margins", "string", "word-diff"
# The ids of the rules that no pattern file holds.
DENY_WORD = "deny-word"
KNOWN_VALUE = "known-value"
KNOWN_PIECE = "known-piece"
SECRET_OUTPUT = "secret-output"
HIGH_ENTROPY = "high-entropy"


class Rule:
    """One rule, as the engine needs it. Its patterns are compiled when they are first tried."""

    __slots__ = ("_packed", "_words", "checks", "confidence", "id", "in_code", "matcher", "pattern")

    def __init__(self, packed: bytes) -> None:
        fields = marshal.loads(packed)
        self.id: str = fields[0]
        self.matcher: str = fields[1]
        self.confidence: str = fields[2]
        self.checks: list[str] = fields[3]
        self._packed: bytes = fields[4]
        self._words: list[str] = []
        # A user's pattern needs the timeout of `regex`; ours are linear, and cheaper without it.
        self.pattern = (lazy if self.matcher in (USER_PREFIX, USER_KEYWORD) else quick)(fields[5])
        self.in_code = quick(fields[6]) if fields[6] else None

    @property
    def words(self) -> list[str]:
        """Its prefixes, or its keywords in each spelling. Most hook calls need not unpack them."""
        self._words = self._words or marshal.loads(self._packed)
        return self._words
