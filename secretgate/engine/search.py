"""The state of one pass over one text, which the matchers share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias

from secretgate.engine.file_kinds import is_code
from secretgate.engine.finding import Finding
from secretgate.rules.config import Config
from secretgate.rules.pattern import Match
from secretgate.rules.rule import Rule

Span: TypeAlias = tuple[int, int]
Candidate: TypeAlias = tuple[int, Match[str]]  # a keyword's start, and the pattern's match after it
Candidates: TypeAlias = Iterator[Candidate]
Note: TypeAlias = tuple[int, str, str]  # for `rules explain`: a position, a rule's id, a remark

LAYERS = 2  # of encoding that are decoded
NARROWEST_WRAP = 60  # characters, as `xxd -p` wraps; base64 has 64 to 76
WRAPPED_RUN = "wrapped"  # the one structure that is no rule's: base64 or hex on several lines
PATTERN_REACH = 400  # how far past its keyword a pattern may look


class Search:
    """`run` is the detector's pass, which a matcher needs again for the text that it decodes."""

    def __init__(
        self,
        text: str,
        path: str | None,
        config: Config,
        disabled: Collection[str],
        run: Callable[[Search], list[Finding]],
    ) -> None:
        self.text = text
        self.path = path
        self.config = config
        self.disabled = disabled
        self.in_code = bool(path and is_code(path))
        self.layers = LAYERS  # how many more may be decoded
        self.at_home: Collection[str] = ()  # the known values that belong in this file
        self.checksums = True  # whether a token with a wrong one has less confidence
        self.stripped = False  # it is an outer text without its colour codes
        self.is_masked = False  # it is an outer text with its findings masked
        self.settings_blocks: dict[int, tuple[bool, bool]] = {}  # reads like code? like settings?
        self.tokens: dict[int, int] = {}  # the end of each vendor's token so far, by its start
        # The name's end and the value's start, of each pair found. `api_key` calls up two rules.
        self.named: set[Span] = set()
        self.resume = 0  # a matcher sets this to skip the keywords in what it has read
        # The last long stretch that each reader of values has read. The names inside one still
        # count, but to read the rest of it again for each would take quadratic time.
        self.stretches: dict[object, range] = {}
        self.notes: list[Note] | None = None  # a list here collects explanations
        # The matchers that met something which they read as a whole, however far it goes.
        self.structures: set[str] = set()
        self._run = run

    def in_decoded(self, text: str, path: str | None, *, stripped: bool = False) -> list[Finding]:
        """The findings in `text`, which is a part of this text with one encoding undone."""
        inner = Search(text, path, self.config, self.disabled, self._run)
        inner.layers, inner.stripped = self.layers - (not stripped), stripped
        inner.at_home, inner.checksums = self.at_home, self.checksums
        inner.structures = self.structures
        return self._run(inner)

    def in_masked(self, text: str) -> list[Finding]:
        """The findings in this text, or part of it, once masked. A mask uncovers no known value."""
        again = Search(text, self.path, self.config, self.disabled, self._run)
        again.at_home, again.checksums, again.is_masked = self.at_home, self.checksums, True
        return self._run(again)

    def note(self, position: int, rule: Rule, remark: str) -> None:
        if self.notes is not None:
            self.notes.append((position, rule.id, remark))
