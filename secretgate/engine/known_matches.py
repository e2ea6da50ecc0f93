"""Takes a closer look at the places where a text and a known value have some bytes in common."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from secretgate.engine.finding import KNOWN, KNOWN_VALUE, VENDOR, Finding, line_parts
from secretgate.engine.known_pieces import PieceFinder
from secretgate.engine.known_value import KnownValue, squeeze
from secretgate.rules.rule import HIGH

_MOST_SHARERS = 32  # of one seed; only filler repeats more often among the values
_REACH = 200  # along a value's line
_QUOTES = "\"'`"


def known_findings(
    values: list[KnownValue], squeezed: list[bytes], text: str, seeds: list[tuple[int, bytes]]
) -> list[Finding]:
    """`seeds` are bytes that the values share with the squeezed text, with their offsets there."""
    found = []
    joined = b"\0".join(squeezed)
    starts = [0, *accumulate([len(own) + 1 for own in squeezed])]
    in_text = _Unsqueezer(text)
    pieces: PieceFinder | None = None  # most values stand whole, and need none
    seen: dict[int, set[int]] = {}  # for each value, the positions already followed
    for offset, seed in seeds:
        position, at = in_text.position(offset), -1
        for _ in range(_MOST_SHARERS):
            if (at := joined.find(seed, at + 1)) < 0:
                break
            number = bisect_right(starts, at) - 1
            value, followed = values[number], seen.setdefault(number, set())
            if position in followed:
                continue
            index = _Unsqueezer(value.text, value.prefix).position(at - starts[number])
            if index <= position and text.startswith(value.text, position - index):
                found.append(whole_finding(value, position - index))
                followed.update(range(position, position - index + len(value.text)))
            else:
                pieces = pieces or PieceFinder(text)
                found += pieces.piece_at(position, value, index, followed)
    return found


def verbatim(value: KnownValue, text: str) -> list[Finding]:
    found, start = [], text.find(value.text)
    while start >= 0:
        found.append(whole_finding(value, start))
        start = text.find(value.text, start + len(value.text))
    return found


def own_entries(values: list[KnownValue], text: str) -> list[Finding]:
    """Where each value follows its own name, or has a line to itself."""
    found = []
    for value in values:
        for finding in verbatim(value, text):
            start, end = finding.start, finding.end
            before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
            after = text[end : end + _REACH].partition("\n")[0]
            is_alone = not (before + after).strip(f" \t\r{_QUOTES}")
            name = before.rstrip(f" \t=:>{_QUOTES}")
            is_named = value.name and name != before and name.endswith(value.name)
            if is_alone or (is_named and not after[:1].isalnum() and after[:1] not in ("_", "-")):
                found.append(finding)
    return found


def whole_finding(value: KnownValue, start: int) -> Finding:
    parts = line_parts(value.text, start)
    return Finding(parts, KNOWN_VALUE, HIGH, VENDOR - 1, KNOWN, ((value.name, value.path),))


class _Unsqueezer:
    """Turns rising offsets in the squeezed form of a text into positions in the text."""

    def __init__(self, text: str, start: int = 0) -> None:
        self._text = text
        self._position, self._offset = start, 0
        self._widest = 1 if text.isascii() else 4  # bytes in a character

    def position(self, offset: int) -> int:
        while True:
            step = (offset - self._offset) // self._widest or 1
            size = len(squeeze(self._text[self._position : self._position + step]))
            if self._offset + size > offset:
                return self._position
            self._position += step
            self._offset += size
