"""Takes a closer look at the places where a text and a known value have some bytes in common."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from secretgate.engine.finding import KNOWN, VENDOR, Finding, line_parts
from secretgate.engine.known_pieces import pieces_at
from secretgate.engine.known_value import KnownValue, squeeze
from secretgate.rules.rule import HIGH, KNOWN_VALUE

_MOST_SHARERS = 32  # of one seed; only filler repeats more often among the values
_REACH = 200  # along a value's line
_QUOTES = "\"'`"


def known_findings(
    values: list[KnownValue], squeezed: list[bytes], text: str, seeds: list[tuple[int, bytes]]
) -> list[Finding]:
    """`seeds` are bytes that the values share with the squeezed text, with their offsets there."""
    joined = b"\0".join(squeezed)
    starts = [0, *accumulate([len(own) + 1 for own in squeezed])]
    in_text = _Unsqueezer(text)
    found, parted = [], []
    ends: dict[int, int] = {}  # of each value's latest whole occurrence
    covered = bytearray(len(text))
    for offset, seed in seeds:
        position, at = in_text.position(offset), -1
        for _ in range(_MOST_SHARERS):
            if (at := joined.find(seed, at + 1)) < 0:
                break
            number = bisect_right(starts, at) - 1
            if position < ends.get(number, 0):
                continue
            value = values[number]
            index = _Unsqueezer(value.text, value.prefix).position(at - starts[number])
            if index <= position and text.startswith(value.text, start := position - index):
                found.append(whole_finding(value, start))
                ends[number] = end = start + len(value.text)
                covered[start:end] = b"\1" * len(value.text)
            else:
                parted.append((position, value, index))
    parted = [seed for seed in parted if not covered[seed[0]]]
    return found + pieces_at(text, parted) if parted else found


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
