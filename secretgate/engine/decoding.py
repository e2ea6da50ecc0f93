"""Decodes base64 and hex, searches the result, and maps each finding back to the original."""

from __future__ import annotations

from binascii import a2b_base64
from collections.abc import Iterable, Iterator

from secretgate.engine.encoded_runs import BASE64_IN_CODE, ENCODED_TEXT
from secretgate.engine.finding import Finding
from secretgate.engine.search import WRAPPED_RUN, Search, Span
from secretgate.rules.pattern import Pattern, quick

_MASKED_WHOLE = 2048  # of a longer run, only the characters that spell the secret are masked
_SHORTEST_WRAP = 40
_BASE64_LINE = quick(r"[\w+/-]*={0,2}")
_LEADING_ESCAPE = quick(r"\\(?:u[0-9A-Fa-f]{4}|.)")
HEX_LINE = quick(r"[0-9A-Fa-f]*")
_WRAP = quick(r"(?:\r?\n|(?:\\r)?\\n)[ \t]{0,40}(?=[\w+/=-]+(?:[\r\n\\\"']|\Z))")
_IN_CODE = quick(BASE64_IN_CODE)
_STANDARD_ALPHABET = str.maketrans("-_", "+/", "=")


def decode_base64(encoded: str) -> str:
    """One character for each byte, so that offsets map back."""
    data = encoded.translate(_STANDARD_ALPHABET).encode("ascii", "ignore")
    try:
        return a2b_base64(data[: len(data) - (len(data) % 4 == 1)] + b"==").decode("latin-1")
    except ValueError:
        return ""


def in_encoded_runs(search: Search, runs: list[Span]) -> Iterator[Finding]:
    """Findings in the base64 or hex around each stretch that looks like encoded text."""
    text, done = search.text, 0
    for start, end in runs:
        if escape := start and _LEADING_ESCAPE.match(text, start - 1):
            start = escape.end()
        while hint := ENCODED_TEXT.search(text, start := max(start, done), end):
            if hint["hex"]:
                start += len(text[start : hint.start()].rstrip("0123456789abcdefABCDEF"))
                lines = wrapped_lines(text, HEX_LINE, start)
            elif search.in_code and not _IN_CODE.search(text, start, end):
                break
            else:
                lines = wrapped_lines(text, _BASE64_LINE, start + (hint.start() - start) % 4)
            done = lines[-1][1]
            if len(lines) > 1:
                search.structures.add(WRAPPED_RUN)
            yield from _in_lines(search, lines, is_hex=bool(hint["hex"]))


def _in_lines(search: Search, lines: list[Span], is_hex: bool) -> Iterable[Finding]:
    encoded = "".join([search.text[first:last] for first, last in lines])
    if is_hex:
        decoded = bytes.fromhex(encoded[len(encoded) % 2 :]).decode("latin-1")
    else:
        decoded = decode_base64(encoded)
    found = search.in_decoded(decoded, None)
    if len(encoded) <= _MASKED_WHOLE:
        return [finding.at(lines) for finding in found]
    group, size = (2, 1) if is_hex else (4, 3)  # so many characters spell so many bytes
    spans = [(f.start // size * group, -(-f.end // size) * group + is_hex) for f in found]
    return map(Finding.at, found, across_lines(lines, spans))


def wrapped_lines(text: str, line: Pattern[str], start: int) -> list[Span]:
    """A run, and the lines that go on with it, as `base64` and `xxd -p` wrap them."""
    lines = [line.match(text, start).span()]  # type: ignore[union-attr]
    while lines[-1][1] - lines[-1][0] >= _SHORTEST_WRAP and text[lines[-1][1] - 1] != "=":
        wrap = _WRAP.match(text, lines[-1][1])
        following = wrap and line.match(text, wrap.end())
        width = lines[-1][1] - lines[-1][0]
        if (
            not following
            or not following[0]
            or width % 4
            or text[following.end() : following.end() + 1].isalnum()
        ):
            break
        lines.append(following.span())
    return lines


def across_lines(lines: list[Span], spans: list[Span]) -> Iterator[list[Span]]:
    """Where each of the ordered `spans` of the joined `lines` lies in the text."""
    index = offset = 0
    for start, end in spans:
        while index + 1 < len(lines) and offset + lines[index][1] - lines[index][0] <= start:
            offset += lines[index][1] - lines[index][0]
            index += 1
        parts, position = [], offset
        for number in range(index, len(lines)):
            first, last = lines[number]
            if position >= end:
                break
            parts.append((first + max(0, start - position), min(last, first + end - position)))
            position += last - first
        yield parts
