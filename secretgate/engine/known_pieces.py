"""Follows a known value through a text that has cut, wrapped, elided or escaped it."""

from __future__ import annotations

from typing import TypeAlias

from secretgate.engine.finding import KNOWN, PIECE, VENDOR, Finding
from secretgate.engine.key_layout import private_spans
from secretgate.engine.known_value import KEY, WHOLE, KnownValue
from secretgate.engine.search import Span
from secretgate.engine.unpredictable import is_in_public_sibling, predictable_prefix
from secretgate.rules.entropy import is_random, surprise
from secretgate.rules.pattern import quick
from secretgate.rules.rule import HIGH, KNOWN_PIECE, KNOWN_VALUE, LOW

# Characters that text and value have in common: the start in each, and how many.
Run: TypeAlias = tuple[int, int, int]

SHORTEST_PIECE = 12
_REACH = 2000  # characters on either side of a seed; a longer value has more seeds
_LONGEST_GAP = 400  # between two runs: a table's other columns, a file name, indentation
_SURE_RUN = 4  # a shorter one counts only as a word of its own
_LONGEST_LABEL = 40
_SHORTEST_ELIDED = 3
_LONGEST_ESCAPE = 6
_PLAIN_WORDS_BITS = -4
_WORDS = quick(r"[A-Za-z]?(?:[A-Z]?[a-z]{2,}+|\d{1,4}+|[-_. ])++[A-Za-z]?")
_PUNCTUATION = quick(rf"[^A-Za-z0-9]{{0,{_LONGEST_GAP}}}")
# Layout that is spelled with letters and digits.
_SPELLED_LAYOUT = quick(
    r"(?=[\\&%<\[.\u2026\x1b^])(?:(?P<newline>\\n|&#(?:10|x0?[Aa]);|%0[Aa]|<br ?/?>)"
    r"|(?P<elision>\[\d+ chars\]|(?:\.\.\.|\u2026) ?[\[(<]?[\w ,]{0,40}"
    r"(?:truncated|omitted|more)[\w ,]{0,40}[\])>]? ?(?:\.\.\.|\u2026))"
    r"|\\(?:[rt]|u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2})|%(?:25)?[\dA-Fa-f]{2}|&#?\w{2,6};"
    r"|\x1b\[[\d;]*[mK]|\^M)"
)


def pieces_at(text: str, seeds: list[tuple[int, KnownValue, int]]) -> list[Finding]:
    """Each seed is a position in `text`, a value, and that character's index in the value."""
    finder, found = _PieceFinder(text), []
    followed: dict[KnownValue, set[int]] = {}
    for position, value, index in seeds:
        if position not in (own := followed.setdefault(value, set())):
            found += finder.piece_at(position, value, index, own)
    return found


class _PieceFinder:
    """Finds pieces in one text. It is quickest if asked for them in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._low = self._high = 0  # of the stretch that is prepared
        self._forwards = self._backwards = ("", "")  # that stretch, as it is and blanked

    def piece_at(
        self, position: int, value: KnownValue, index: int, followed: set[int]
    ) -> list[Finding]:
        """The piece, if it is one, in which `text[position]` is character `index` of the value.

        `followed` gains the positions that this has dealt with.
        """
        text = self._text
        if max(0, position - _REACH) < self._low or min(len(text), position + _REACH) > self._high:
            self._prepare(max(0, position - _REACH), min(len(text), position + 2 * _REACH))
        low, high, secret = self._low, self._high, _as_cased(value, text, position, index)
        ahead = _follow(*self._forwards, position - low, secret, index)
        behind = _follow(*self._backwards, high - position, secret[::-1], len(secret) - index)
        runs = [(high - t - n, len(secret) - v - n, n) for t, v, n in reversed(behind)]
        runs = _joined(runs + [(low + t, v, n) for t, v, n in ahead])
        for start, _, size in runs:
            followed.update(range(start, start + size))
        return _judged(text, value, secret, runs) if runs else []

    def _prepare(self, low: int, high: int) -> None:
        near = self._text[low:high]
        blanked = _SPELLED_LAYOUT.sub(lambda match: _blank(len(match[0]), match.lastgroup), near)
        self._low, self._high = low, high
        self._forwards, self._backwards = (near, blanked), (near[::-1], blanked[::-1])


def _as_cased(value: KnownValue, text: str, position: int, index: int) -> str:
    """The value, in upper or lower case if the text has it so. Words in another case are others."""
    own = value.text
    cases = [own, own.upper(), own.lower()] if own.isascii() and value.hunt != KEY else [own]
    best = max(cases, key=lambda case: _common(text, position, case, index))
    return best if best == own or is_random(own[value.prefix :]) else own


def _blank(size: int, meaning: str | None) -> str:
    if meaning == "elision":
        return "." * size
    return ("\n" if meaning else "").ljust(size)


def _follow(text: str, blanked: str, position: int, secret: str, index: int) -> list[Run]:
    """The runs from here on. Reversed strings give those that lead here.

    `blanked` is `text` with nothing but punctuation in its layout.
    """
    runs = []
    while True:
        size = _common(text, position, secret, index)
        if size:
            runs.append((position, index, size))
        resumed = _resumption(text, blanked, position + size, secret, index + size)
        if not resumed:
            return runs
        position, index = resumed


def _common(text: str, position: int, secret: str, index: int) -> int:
    size, most = 0, min(len(text) - position, len(secret) - index)
    while size < most and text[position + size] == secret[index + size]:
        size += 1
    return size


def _resumption(text: str, blanked: str, end: int, secret: str, index: int) -> Span | None:
    """Where text and secret agree again, after they ceased to at `end` and `index`."""
    word = _after_punctuation(secret, index)
    if word == len(secret):  # only symbols are left, which a backslash may precede
        escaped = index < word and text.startswith("\\" + secret[index], end)
        return (end + 1, index) if escaped else None

    def with_symbols(start: int, at: int) -> Span:
        while start > end and at > index and text[start - 1] == secret[at - 1]:
            start, at = start - 1, at - 1
        return start, at

    def goes_on(start: int, at: int) -> bool:
        size = _common(text, start, secret, at)
        is_word = not blanked[start + size : start + size + 1].isalnum()
        return size >= _SURE_RUN or (size > 0 and (is_word or not text[start + size - 1].isalnum()))

    # Blanking also takes the second half of an entity whose `&` has matched.
    after_gap = _after_punctuation(blanked, end)
    for start in (after_gap, _after_punctuation(text, end)):
        if (start, word) != (end, index) and goes_on(start, word):
            return with_symbols(start, word)
    gap = blanked[max(0, end - 1) : after_gap]
    if ".." in gap or "\u2026" in gap or "**" in gap:
        rest = text[after_gap : after_gap + _SHORTEST_ELIDED]
        at = secret.rfind(rest, word) if len(rest) == _SHORTEST_ELIDED else -1
        if at >= 0 and goes_on(after_gap, at):
            return with_symbols(after_gap, at)
    line = blanked.find("\n", end, end + _LONGEST_GAP)
    if line < 0 or blanked[end].isalnum():
        return None
    limit = blanked.find("\n", line + 1, line + _LONGEST_GAP)
    start, limit = line, line + _LONGEST_GAP if limit < 0 else limit
    while (start := text.find(secret[word], start + 1, limit)) >= 0:
        size = _common(text, start, secret, word)
        is_enough = size >= _SURE_RUN or _after_punctuation(secret, word + size) == len(secret)
        if is_enough and not blanked[start - 1].isalnum() and goes_on(start, word):
            return with_symbols(start, word)
    return None


def _after_punctuation(text: str, start: int) -> int:
    match = _PUNCTUATION.match(text, start)
    return match.end() if match else start


def _joined(runs: list[Run]) -> list[Run]:
    joined = runs[:1]
    for start, index, size in runs[1:]:
        last_start, last_index, last_size = joined[-1]
        if (start, index) == (last_start + last_size, last_index + last_size):
            joined[-1] = last_start, last_index, last_size + size
        else:
            joined.append((start, index, size))
    return joined


def _judged(text: str, value: KnownValue, secret: str, runs: list[Run]) -> list[Finding]:
    origins = ((value.name, value.path),)
    shown = _shown_spans(secret, runs)
    if shown == [(0, len(secret))]:
        parts = _parts(text, secret, runs)
        if (len(parts) == 1 or value.hunt == KEY) and secret == value.text:
            return [Finding(parts, KNOWN_VALUE, HIGH, VENDOR - 1, KNOWN, origins)]
        return [Finding(parts, KNOWN_PIECE, HIGH, VENDOR - 1, PIECE, origins)]
    if value.hunt == WHOLE:
        return []
    confidence = HIGH
    if value.hunt == KEY:
        if not _shows_private_part(text, secret, runs, shown):
            return []
    else:
        prefix = value.prefix or predictable_prefix(secret)
        piece = "".join([secret[max(start, prefix) : end] for start, end in shown])
        if len(piece) < SHORTEST_PIECE or is_in_public_sibling(text, runs[-1][0], runs[-1][2]):
            return []
        if _WORDS.fullmatch(piece) and surprise(piece) <= 0:  # other text may hold it by chance
            is_one_word = piece.isalpha() and piece[1:].islower()
            if not is_random(secret[prefix:]):
                if is_one_word:
                    return []
                confidence = LOW
            elif not piece.isalnum() and surprise(piece) < _PLAIN_WORDS_BITS:
                return []  # such as `-production-eu` after the random part
        cuts = [max(0, prefix - index) for _, index, _ in runs]
        runs = [(t + c, v + c, n - c) for (t, v, n), c in zip(runs, cuts, strict=True) if n > c]
    return [
        Finding(_parts(text, secret, runs), KNOWN_PIECE, confidence, VENDOR - 1, PIECE, origins)
    ]


def _shown_spans(secret: str, runs: list[Run]) -> list[Span]:
    """What the runs give away of the secret, with the symbols that were respelled among them."""
    spans: list[Span] = []
    for _, index, size in [(0, 0, 0), *runs, (0, len(secret), 0)]:
        if spans and _after_punctuation(secret, spans[-1][1]) >= index:
            spans[-1] = spans[-1][0], index + size
        else:
            spans.append((index, index + size))
    return [(start, end) for start, end in spans if end > start]


def _shows_private_part(text: str, key: str, runs: list[Run], shown: list[Span]) -> bool:
    """Or a line just as the key's file has it, which no public key or certificate does."""
    start = runs[0][0]
    marker = text.rfind("-----", max(0, start - _REACH), start)
    label = (
        text[max(0, marker - _LONGEST_LABEL) : marker].rpartition("-----")[2] if marker > 0 else ""
    )
    if label == "BEGIN PGP PUBLIC KEY BLOCK":  # we cannot take these keys apart
        return False
    overlaps = [
        min(end, high) - max(start, low) for low, high in private_spans(key) for start, end in shown
    ]
    if sum([size for size in overlaps if size > 0]) >= SHORTEST_PIECE:
        return True
    if label.startswith("BEGIN") and "PRIVATE" not in label:
        return False
    return any(_is_line(text, key, start, index) for start, index, _ in runs)


def _is_line(text: str, key: str, start: int, index: int) -> bool:
    first = key.rfind("\n", 0, index + 1) + 1
    line = key[first:].partition("\n")[0]
    start += first - index
    if start < 0 or len(line) < 2 * SHORTEST_PIECE or not text.startswith(line, start):
        return False
    edges = text[start - 1 : start] + text[start + len(line) : start + len(line) + 1]
    return not any(char.isalnum() or char == "/" for char in edges)


def _parts(text: str, secret: str, runs: list[Run]) -> tuple[Span, ...]:
    """The spans to mask: one for each line, with the escapes in it but no mark of elision."""
    parts: list[Span] = []
    previous_index = 0
    for start, index, size in runs:
        gap = text[parts[-1][1] : start] if parts else "\n"
        is_layout = (
            "\n" in gap or "\\n" in gap or _after_punctuation(secret, previous_index) < index
        )
        if not is_layout and len(gap) <= _LONGEST_ESCAPE * (index - previous_index + 1):
            first = parts.pop()[0]
        else:
            first = start
        previous_index = index + size
        for line in text[first : start + size].split("\n"):
            if line.rstrip("\r"):
                parts.append((first, first + len(line.rstrip("\r"))))
            first += len(line) + 1
    return tuple(parts)
