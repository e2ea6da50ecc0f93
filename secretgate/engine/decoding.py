"""Decodes what could hide a secret, searches that, and maps each finding back to the original."""

from __future__ import annotations

from binascii import a2b_base64
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from secretgate.engine.encoded_runs import BASE64_IN_CODE, ENCODED_TEXT
from secretgate.engine.finding import Finding, line_parts, merge_spans
from secretgate.engine.search import WRAPPED_RUN, Candidates, Search, Span
from secretgate.rules.pattern import Pattern, quick
from secretgate.rules.rule import Rule

_CONTEXT = 200  # characters around an escape that are decoded with it
_NAME_REACH = 64  # an escape this far before a value may be what links it to its name
_MASKED_WHOLE = 2048  # of a longer run, only the characters that spell the secret are masked
_BEFORE_CHANGE, _AFTER_CHANGE = 2048, 32768
_SHORTEST_WRAP = 40
_TERMINAL = quick(r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z])?|(?<=\x00[^\x00])\x00|\x00(?=[^\x00]\x00)")
_ESCAPE = quick(
    r"%[0-7][\dA-Fa-f]|\\(?:[\\/]|(?:u00|x)[0-7][\dA-Fa-f])"
    r"|&(?:#x[0-7][\dA-Fa-f]|#\d\d|quot|amp|lt|gt|apos|nbsp);|[\u00a0\u202f\u3000]"
)
# What to remove from a line of `git diff --word-diff` to be left with one side.
_OLD_SIDE = quick(r"\{\+(?:[^+{]|\+(?!\})|\{(?!\+))*+\+\}|\[-|-\]")
_NEW_SIDE = quick(r"\[-(?:[^-\[]|-(?!\])|\[(?!-))*+-\]|\{\+|\+\}")
_WORD_END = quick(r"""[^\s"']{0,8192}""")
_BASE64_LINE = quick(r"[\w+/-]*={0,2}")
_LEADING_ESCAPE = quick(r"\\(?:u[0-9A-Fa-f]{4}|.)")
_HEX_LINE = quick(r"[0-9A-Fa-f]*")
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


def in_coloured_text(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """Colour codes can split anything, and are no layer of encoding."""
    if not search.stripped:
        yield from _unescaped(search, _TERMINAL, 0, len(search.text))


def in_word_diffs(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """Search each changed line as it was, and as it is. Of a long line, only near the changes."""
    text = search.text
    for start, _ in candidates if search.layers else ():
        earliest = max(0, start - _BEFORE_CHANGE)
        low = text.rfind("\n", earliest, start) + 1 or earliest
        search.resume = high = text.find("\n", start, start + _AFTER_CHANGE)
        if high < 0:
            high = min(len(text), start + _AFTER_CHANGE)
            search.resume = high if high == len(text) else high - _BEFORE_CHANGE
        for side in _OLD_SIDE, _NEW_SIDE:
            yield from _unescaped(search, side, low, high)


def in_escaped_text(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text = search.text
    if search.layers:
        windows = []
        for start, _ in candidates:
            low = max(0, start - _CONTEXT)
            windows.append((max(low, text.rfind("\n", low, start) + 1), start + 2 * _CONTEXT))
            search.resume = start + _CONTEXT
        done = 0
        for low, high in merge_spans(windows):
            if high > done:
                start = max(low, done)
                done = _WORD_END.match(text, min(high, len(text))).end()  # type: ignore[union-attr]
                yield from _unescaped(search, _ESCAPE, start, done)


class _Characters(dict[str, str]):
    """What each escape stands for, worked out once."""

    def __missing__(self, escape: str) -> str:
        digits = escape.lstrip("%\\&#").rstrip(";")
        if escape.startswith(("%", "\\u", "\\x", "&#x")):
            self[escape] = chr(int(digits[-2:], 16))
        else:
            self[escape] = chr(int(digits))
        return self[escape]


_CHARACTERS = _Characters(
    {"&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">", "&apos;": "'", "\\/": "/", "\\\\": "\\"}
    | dict.fromkeys(("&nbsp;", "\u00a0", "\u202f", "\u3000"), " ")  # as French and CJK set spaces
)


def _unescaped(search: Search, escapes: Pattern[str], low: int, high: int) -> Iterator[Finding]:
    original, stripping = search.text[low:high], escapes is not _ESCAPE
    decoded = escapes.sub("" if stripping else lambda escape: _CHARACTERS[escape[0]], original)
    if decoded == original:
        return
    found = search.in_decoded(decoded, search.path, stripped=escapes is _TERMINAL)
    if not found:
        return
    # After each escape: its end in the decoded text, and how much longer the original is by then.
    ends, shifts = [0], [low]
    for escape in escapes.finditer(original):
        shifts.append(shifts[-1] + len(escape[0]) - (not stripping))
        ends.append(low + escape.end() - shifts[-1])
    for finding in found:
        near = bisect_right(ends, finding.end, 1) - bisect_left(
            ends, finding.start - _NAME_REACH, 1
        )
        if near:  # the search of the original, which has more context, has judged the others
            yield from _if_safe(search.text, finding, shifted(finding, ends, shifts, stripping))


def _if_safe(text: str, finding: Finding, parts: list[Span]) -> Iterator[Finding]:
    """A mask may not swallow or free a real quote, as it could where the quotes were escaped."""
    bare = [text[start:end].replace("\\\\", "").replace('\\"', "") for start, end in parts]
    if not any('"' in part or part.endswith("\\") for part in bare):
        # What a word diff's other side holds may be a line break, which no mask takes in.
        yield finding.at([line for low, high in parts for line in line_parts(text[low:high], low)])


def in_encoded_runs(search: Search, runs: list[Span]) -> Iterator[Finding]:
    """Findings in the base64 or hex around each stretch that looks like encoded text."""
    text, done = search.text, 0
    for start, end in runs:
        if escape := start and _LEADING_ESCAPE.match(text, start - 1):
            start = escape.end()
        while hint := ENCODED_TEXT.search(text, start := max(start, done), end):
            if hint["hex"]:
                start += len(text[start : hint.start()].rstrip("0123456789abcdefABCDEF"))
                lines = _wrapped_lines(text, _HEX_LINE, start)
            elif search.in_code and not _IN_CODE.search(text, start, end):
                break
            else:
                lines = _wrapped_lines(text, _BASE64_LINE, start + (hint.start() - start) % 4)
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
    return map(Finding.at, found, _across(lines, spans))


def _wrapped_lines(text: str, line: Pattern[str], start: int) -> list[Span]:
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


def _across(lines: list[Span], spans: list[Span]) -> Iterator[list[Span]]:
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


def shifted(finding: Finding, ends: list[int], shifts: list[int], gap: int) -> list[Span]:
    """A finding's parts in the original. With `gap`, what was removed at a part's end stays out."""
    return [
        (
            start + shifts[bisect_right(ends, start) - 1],
            end + shifts[bisect_right(ends, end - gap) - 1],
        )
        for start, end in finding.parts
    ]


MATCHERS = {"colours": in_coloured_text, "escapes": in_escaped_text, "word-diff": in_word_diffs}
