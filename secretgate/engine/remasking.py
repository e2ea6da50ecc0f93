"""What a masking engine adds to its findings: their repeats, and what the masks uncover."""

from __future__ import annotations

from bisect import bisect_right

from secretgate.engine.finding import VENDOR, Finding, merge_spans
from secretgate.engine.masks import MASK_START
from secretgate.engine.overlaps import settle
from secretgate.engine.prefilter import Prefilter
from secretgate.engine.rewriting import shifted
from secretgate.engine.search import Search, Span
from secretgate.engine.variables import is_distinctive
from secretgate.rules.pattern import quick
from secretgate.rules.rule import KNOWN_VALUE, MEDIUM

# Any mask will do, and one that names no keyword is the quickest to search.
_MASK = f"{MASK_START}{KNOWN_VALUE}:00000000]"
_KEY_SIZE = 6  # whole values would make the automaton slow to build
_SHORT_LINE = 60
_ASSIGNS = quick(r"""(?m)^[\w\t ."'-]++[=:] ?["']?\Z""")  # a line's start, up to its value
_NEAR = 1024  # characters on each side of a mask, past which only a structure reads
_ROUNDS = 2  # of masking and searching again


def with_repeats(search: Search, findings: list[Finding]) -> list[Finding]:
    """`findings`, their repeats, and what would show only beside the masks."""
    for _ in range(_ROUNDS):
        if repeats := _repeats(search.text, findings):
            findings = settle(findings + repeats)
        doubtful = [finding for finding in findings if not _stands_alone(search.text, finding)]
        if not doubtful or not (uncovered := _uncovered(search, findings, doubtful)):
            break
        findings = settle(findings + uncovered)
    return findings


def _repeats(text: str, findings: list[Finding]) -> list[Finding]:
    """Where a value that was found by its name or place stands again, with nothing to mark it.

    Earlier lines are left out, since a stream has let them go.
    """
    named = [f for f in findings if f.specificity < VENDOR and f.confidence == MEDIUM]
    firsts = {finding.value(text): finding for finding in reversed(named)}
    sizes: dict[str, set[int]] = {}  # of the values with each ending
    for value in firsts:
        sizes.setdefault(value[-_KEY_SIZE:], set()).add(len(value))
    ends, found = {finding.end for finding in named}, []
    for last, ending in Prefilter(sizes).hits(text) if sizes else ():
        for size in sizes[ending] if last + 1 not in ends else ():
            start = last + 1 - size
            first = firsts.get(text[start : last + 1])
            if (
                not first
                or text[start - 1 : start] == "\\"
                or text.find("\n", last, first.start) >= 0
            ):
                continue
            if is_distinctive(text[start : last + 1]):
                found.append(first.at([(start, last + 1)]))
    return found


def _stands_alone(text: str, finding: Finding) -> bool:
    """Whether its mask is a word for a word, and so uncovers nothing."""
    start, end = finding.start, finding.end
    before, after = text[start - 1], text[end : end + 1]
    low = max(0, start - _SHORT_LINE)
    is_quoted = before in "\"'"
    is_whole = after == before if is_quoted else after in "\r\n"
    if finding.specificity < VENDOR:  # its name or place found it, so its extent is a guess
        rest = end + is_quoted
        is_word = text[start:end].isalnum() and text[rest : rest + 1] in "\r\n"
        return is_word and is_whole and _ASSIGNS.search(text, low, start) is not None
    if before == " ":  # before a sign, it was read as the name of what follows
        return after in " \n" and not text.startswith((" =", " :"), end)
    if before == "\n":  # below a long line, it may have been read as more of some wrapped base64
        return after in " \n" and (not low or "\n" in text[low : start - 1])
    return is_whole and _ASSIGNS.search(text, low, start) is not None


def _uncovered(search: Search, findings: list[Finding], doubtful: list[Finding]) -> list[Finding]:
    """What shows only once `findings` are masked. With it, masking twice equals masking once.

    Mostly nothing does, so of a long text only the surroundings of the `doubtful` are tried first.
    """
    text, parts = search.text, [part for finding in findings for part in finding.parts]
    windows = merge_spans([(max(0, f.start - _NEAR), f.end + _NEAR) for f in doubtful])
    if sum([high - low for low, high in windows]) * 2 < len(text):
        near = "\n".join([_masked(text, _within(parts, *window), *window) for window in windows])
        if not search.in_masked(near):
            return []
    if not (found := search.in_masked(_masked(text, parts, 0, len(text)))):
        return []
    ends, shifts = [0], [0]
    for start, end in parts:
        shifts.append(shifts[-1] + end - start - len(_MASK))
        ends.append(end - shifts[-1])
    return [finding.at(shifted(finding, ends, shifts, 0)) for finding in found]


def _within(parts: list[Span], low: int, high: int) -> list[Span]:
    """Those of the ordered `parts` that reach into `low:high`."""
    first = bisect_right(parts, low, key=lambda part: part[1])
    return parts[first : bisect_right(parts, (high, 0))]


def _masked(text: str, parts: list[Span], low: int, high: int) -> str:
    pieces = []
    for start, end in parts:
        pieces.append(text[low:start])
        low = end
    return _MASK.join([*pieces, text[low:high]])
