"""Private keys, however they were escaped, quoted, numbered or cut. Each line is one part."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.finding import PRIVATE_KEY, Finding
from secretgate.engine.line_prefixes import NEXT_LINE
from secretgate.engine.search import Candidates, Search, Span
from secretgate.rules.entropy import is_filler, is_random
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule

_FULL_LINE = 40  # keys are wrapped at 64 to 76 characters; anything shorter is a last line
_SHORTEST_BODY = 32
_LONGEST_GAP = 200  # between two lines: quotes, indentation, grep's file name
_LONGEST_KEY = 1 << 14
_SPECIFICITY = 200
# An escape is matched so that its letters join no run.
_RUNS = quick(
    r"(?P<run>(?:[A-Za-z0-9+/]++|\\+/|\\u002[bBfF]|%2[BF])++(?:=|\\u003[dD]|%3D){0,2}|=[A-Za-z0-9+/]{4})"
    r"|\\+(?:u[0-9A-Fa-f]{4}|.)|%0[AD]|&#\w+;|(?P<armour>----)|(?P<mask>\[REDACTED:)"
)
_NEXT_MARKER = quick(r"-{0,2}(?:\s|\\n){0,8}-----[BE]")
_HEADER = quick(r"(?:Proc-Type|DEK-Info|Version|Comment): ?[^\n\\]*")
_AFTER_LAST_LINE = quick(r"""\\+[nr]|[\r\n"'`<]|\Z|[ \t]+(?:-|\\?\r?\n|=)|-|%0|&#""")
_NEXT_HEX_LINE = quick(rf"[ \t]*+{NEXT_LINE}([\da-f]{{32}})(?!\w)")
_WEB_KEY_PART = quick(
    r"""(?<!\w)(?:d|p|q|dp|dq|qi|k|priv)\\*["']?: ?\\*["'](?P<secret>[\w+/-]{22,}=*)"""
)


def _is_key_line(line: str) -> bool:
    """Not a path, an identifier or filler: base64 of this length mixes cases and is varied."""
    sample = line[:80]
    if sample.startswith(("b3BlbnNzaC1r", "AAAA")):
        return True
    capitals = sum(map(str.isupper, sample))
    return len(sample) * 0.15 < capitals and not sample.isupper() and len(set(sample)) > 12


def _lines(text: str, start: int, end: int, head: int) -> list[Span]:
    """The lines of the key that starts within `head` characters of `start`."""
    parts: list[Span] = []
    short: list[Span] = []  # since the last full line; these may be line numbers or file names
    limit, skip = start + head, 0
    for match in _RUNS.finditer(text, start, end):
        first, last = match.span()
        if first > limit or match["mask"] or (match["armour"] and (parts or first > start + 16)):
            return parts + _last_lines(text, parts, short, closed=bool(match["armour"]))
        if not match["run"] or first < skip:
            continue
        if not parts and (header := _HEADER.match(text, first, first + _LONGEST_GAP)):
            skip, limit = header.end(), header.end() + _LONGEST_GAP
            continue
        first += text[first] == "+" and text[first - 1] == "\n" and _in_diff(text, first, last)
        if last - first >= _FULL_LINE and _is_key_line(text[first:last]):
            parts.append((first, last))
            short, limit = [], last + _LONGEST_GAP
        elif last > first:
            short.append((first, last))
    return parts + _last_lines(text, parts, short, closed=False)


def _in_diff(text: str, first: int, last: int) -> bool:
    """Whether a leading plus is a diff's sign: then the next or previous line has one too."""
    previous = text.rfind("\n", max(0, first - _LONGEST_GAP), first - 1)
    return text.startswith(("\n+", "\r\n+"), last) or text[previous + 1] == "+"


def _last_lines(text: str, parts: list[Span], short: list[Span], closed: bool) -> list[Span]:
    """The short line that ends a key, and PGP's checksum after it."""
    ends = [
        (first, last)
        for first, last in short
        if _AFTER_LAST_LINE.match(text, last) and text[first:last].strip("+0123456789")
    ]
    if not parts:
        return [span for span in ends[:1] if closed and _is_key_line(text[slice(*span)])]
    if closed:
        lead = text[max(0, parts[-1][0] - _LONGEST_GAP // 2) : parts[-1][0]].rpartition("\n")[2]
        return [span for span in ends if text[slice(*span)] not in lead][:2]
    for first, last in ends[:1]:
        line, gap = text[first:last], text[parts[-1][1] : first]
        adjacent = gap.count("\n") + gap.count("\\n") == 1 and sum(map(str.isalpha, gap)) < 4
        if adjacent and (line.endswith("=") or (len(line) > 7 and not line[1:].islower())):
            return [(first, last)]
    return []


def _lines_before(text: str, low: int, end: int) -> list[Span]:
    """The lines of a key that ends at `end` and whose start is not in sight."""
    first = limit = end
    for match in reversed(list(_RUNS.finditer(text, max(low, end - _LONGEST_KEY), end))):
        if match.end() < limit - _LONGEST_GAP or match["armour"] or match["mask"]:
            break
        line = match["run"] or ""
        is_last = first == end and len(line) >= 16 and line.endswith("=")
        if (len(line) >= _FULL_LINE or is_last) and _is_key_line(line):
            first = limit = match.start()
    return _lines(text, first, end + 4, 1) if first < end else []


def _finding(search: Search, rule: Rule, parts: list[Span]) -> list[Finding]:
    if sum([end - start for start, end in parts]) < (_SHORTEST_BODY if len(parts) > 1 else 20):
        return []
    if len(parts) == 1 and search.text.startswith(("...", "\u2026"), parts[0][1]):
        return []
    armoured = rule.matcher == "private-key"
    return [Finding(tuple(parts), rule.id, rule.confidence, _SPECIFICITY + armoured, PRIVATE_KEY)]


def armoured(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, hit in candidates:
        if keyword < done:
            continue
        label = text[max(0, keyword - 30) : keyword].rpartition("--")
        if "END" in label[2]:
            armour = keyword - len(label[2]) - (len(label[0]) - len(label[0].rstrip("-")) + 2)
            parts = _lines_before(text, done, max(done, armour))
        elif _NEXT_MARKER.match(text, hit.end()):
            parts = []
        elif "BEGIN" in label[2] or text.startswith("Private-Lines", keyword):
            parts = _lines(text, hit.end(), len(text), _LONGEST_GAP)
        else:
            continue
        done = max(hit.end(), parts[-1][1] if parts else 0)
        found = _finding(search, rule, parts)
        if not found and "END" not in label[2]:
            search.note(keyword, rule, "no key follows the marker")
        yield from found


def bodies(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, _ in candidates:
        start = keyword
        if text[keyword] in "IA":  # these markers follow the key's length
            start = text.rfind("MI", max(0, keyword - 6), keyword)
        if start >= done:
            parts = _lines(text, start, len(text), 1)
            search.resume = done = parts[-1][1] if parts else _run_end(text, keyword)
            yield from _finding(search, rule, parts)


def _run_end(text: str, start: int) -> int:
    match = _RUNS.match(text, start)
    return match.end() if match else start


def web_keys(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, _ in candidates:
        if keyword >= done:
            low = max(done, keyword - _LONGEST_KEY)
            start = max(low, text.rfind("{", low, keyword))
            end = text.find("}", keyword, keyword + _LONGEST_KEY)
            done = keyword + _LONGEST_KEY if end < 0 else end
            for match in _WEB_KEY_PART.finditer(text, start, done):
                if _is_key_line(match["secret"]) and not is_filler(match["secret"]):
                    yield Finding((match.span("secret"),), rule.id, rule.confidence)


def static_keys(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    for _, hit in candidates:
        parts, end = [], hit.end()
        while line := _NEXT_HEX_LINE.match(search.text, end):
            parts.append(line.span(1))
            search.resume = end = line.end()
        if parts and is_random(search.text[slice(*parts[0])]):
            yield Finding(tuple(parts), rule.id, rule.confidence, _SPECIFICITY)


MATCHERS = {
    "private-key": armoured,
    "key-body": bodies,
    "web-key": web_keys,
    "static-key": static_keys,
}
