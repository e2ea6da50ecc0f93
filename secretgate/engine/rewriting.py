"""Searches part of a text as it reads without its escapes or marks, and maps findings back."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping

from secretgate.engine.evidence import PASSWORD_NAME, weigh
from secretgate.engine.finding import VENDOR, Finding, line_parts
from secretgate.engine.search import PATTERN_REACH, Search, Span
from secretgate.rules.pattern import quick

_NAME_REACH = 64  # an escape this far before a value may be what links it to its name
# Like the patterns' `like_password`, from the capital or digit to which a search can skip.
_ODD_PLACE = quick(
    r"[A-Z\d](?:(?<=[a-z]\d)|(?<=\d)[A-Z][a-z]|(?<=[a-z][A-Z])[a-z]?[A-Z\d]"
    r"|(?<=[A-Z]{2})[a-z]{1,2}[A-Z\d]|(?<=[!@#$&*]\d)\d)[\w+/@#!-]{0,100}+"
)
_WORD_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_@#!"


class Rewriting:
    """Each match of `source` stands for one of the `characters`, or with none for nothing.

    What `spans_lines` bears on a value from afar, as on a table's headings. What is no `layer` of
    encoding does not count towards their limit.
    """

    def __init__(
        self,
        source: str,
        characters: Mapping[str, str] | None = None,
        *,
        spans_lines: bool = False,
        layer: bool = True,
    ) -> None:
        self.pattern = quick(source)
        self._characters = characters
        self._spans_lines = spans_lines
        self._layer = layer

    def findings(self, search: Search, low: int, high: int) -> Iterator[Finding]:
        original, characters = search.text[low:high], self._characters
        removes = characters is None
        plain = self.pattern.sub("" if characters is None else lambda m: characters[m[0]], original)
        if plain == original:
            return
        found = search.in_decoded(plain, search.path, stripped=not self._layer)
        if not found:
            return
        # After each match: its end in the plain text, and how much longer the original is by then.
        ends, shifts = [0], [low]
        for match in self.pattern.finditer(original):
            shifts.append(shifts[-1] + len(match[0]) - (not removes))
            ends.append(low + match.end() - shifts[-1])
        for finding in found:
            # The search of the original, which has more context, has judged the others.
            if self._spans_lines or _is_near_any(finding, ends):
                parts = shifted(finding, ends, shifts, removes)
                if not _repeats_token(search, finding, parts):
                    yield from _if_safe(search.text, finding, parts)


def precedes_secret(search: Search, keyword: int) -> bool:
    """Whether a likely secret soon follows, and so a long text is worth reading again."""
    text, limit = search.text, keyword + PATTERN_REACH
    searched = search.stretches.get(_ODD_PLACE, range(0))
    start = searched.stop if keyword in searched else keyword
    for place in _ODD_PLACE.finditer(text, start, limit):
        before = text[max(0, place.start() - _NAME_REACH) : place.start()]
        word = before[len(before.rstrip(_WORD_CHARACTERS)) :] + place[0]
        is_token = place.end() - len(word) in search.tokens  # it is found already
        if not is_token and weigh(word, (PASSWORD_NAME, "below")).confidence:
            return True
    search.stretches[_ODD_PLACE] = range(keyword, limit - _NAME_REACH)  # a word may have been cut
    return False


def shifted(finding: Finding, ends: list[int], shifts: list[int], gap: int) -> list[Span]:
    """A finding's parts in the original. With `gap`, what was removed at a part's end stays out."""
    return [
        (
            start + shifts[bisect_right(ends, start) - 1],
            end + shifts[bisect_right(ends, end - gap) - 1],
        )
        for start, end in finding.parts
    ]


def _repeats_token(search: Search, finding: Finding, parts: list[Span]) -> bool:
    return finding.specificity >= VENDOR and search.tokens.get(parts[0][0]) == parts[-1][1]


def _is_near_any(finding: Finding, ends: list[int]) -> bool:
    return bisect_left(ends, finding.start - _NAME_REACH, 1) < bisect_right(ends, finding.end, 1)


def _if_safe(text: str, finding: Finding, parts: list[Span]) -> Iterator[Finding]:
    """A mask may not swallow or free a real quote, as it could where the quotes were escaped."""
    bare = [text[start:end].replace("\\\\", "").replace('\\"', "") for start, end in parts]
    if not any('"' in part or part.endswith("\\") for part in bare):
        # What a word diff's other side holds may be a line break, which no mask takes in.
        yield finding.at([line for low, high in parts for line in line_parts(text[low:high], low)])
