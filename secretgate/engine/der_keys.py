"""Private keys in their binary form, DER, which a text shows in hex or in a dump."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.decoding import HEX_LINE, across_lines, wrapped_lines
from secretgate.engine.finding import VENDOR, Finding
from secretgate.engine.key_layout import keys_among
from secretgate.engine.search import Candidates, Search
from secretgate.rules.rule import HIGH, Rule

DER_KEY = "private-key-der"
_LONGEST_LINE = 128  # of a run that is wrapped


def keys_in_bytes(data: bytes) -> list[Finding]:
    return [Finding(tuple(numbers), DER_KEY, HIGH, VENDOR) for numbers in keys_among(data)]


def keys_in_hex(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text = search.text
    for keyword, _ in candidates:
        before = text[max(search.resume, keyword - _LONGEST_LINE) : keyword]
        digits = len(before) - len(before.rstrip("0123456789abcdefABCDEF"))
        lines = wrapped_lines(text, HEX_LINE, keyword - digits // 2 * 2)
        search.resume = lines[-1][1]
        run = "".join([text[start:end] for start, end in lines])
        keys = keys_among(bytes.fromhex(run[: len(run) // 2 * 2]))
        places = across_lines(lines, [(2 * start, 2 * end) for key in keys for start, end in key])
        for key in keys:
            parts = [part for _ in key for part in next(places)]
            yield Finding(tuple(parts), rule.id, rule.confidence, VENDOR)
