"""Private keys that are written as labelled numbers: by OpenSSL, GnuPG, BIND and .NET."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.finding import VENDOR, Finding
from secretgate.engine.line_prefixes import NEXT_LINE
from secretgate.engine.search import Candidates, Search, Span
from secretgate.engine.value_features import sample, value_features
from secretgate.rules.pattern import Pattern, quick
from secretgate.rules.rule import Rule

_LONGEST_GAP = 100  # between two numbers of one key: a label, and a tool's margins
_LONGEST_KEY = 8192
_PARTS_TRIED = 2  # by chance, one may look like a path or a mask
_ROW_OF_BYTES = quick(
    rf"(?:{NEXT_LINE})?(?:\t|\\t|  )"
    r"""((?:[\da-f]{2}[: ](?=[\da-f]))*+[\da-f]{2})[: ]?+(?=[\r\n"]|\\[rn]|\Z)"""
)
_OTHER_ROWS = {
    "asn1": quick(rf"{NEXT_LINE}(?:INTEGER ++|HEX DUMP\]):([\dA-F]{{32,}})"),
    "dashed": quick(rf"-?(?:{NEXT_LINE}){{1,2}}((?:[\da-f]{{8}}-){{3}}[\da-f]{{8}})"),
}
_PRIVATE_LIST = quick(r"\(\s*(?:d|x|protected|sha1)\s")  # a line can break inside a word
_END_OF_LISTS = quick(r'#\)[^(#)]{0,100}\)|T\d{6}"\)')  # or the time when it was sealed
_HEX_OF_ATOM = quick(r"(?<=#)[\dA-F]++|(?<![\dA-F])(?:[\dA-F]{16,}+|[\dA-F]++(?=#))")
_ELEMENT = quick(r"<(?:D?[PQ]|D|InverseQ)>([A-Za-z\d+/]{40,}+={0,2})")
_RUN = quick(r"[\w+/]++={0,2}")
_WITHOUT_GAPS = str.maketrans("", "", ": -")


def labelled_numbers(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """The numbers of one key make one finding. An empty group in the rule names their layout."""
    text, keys, done = search.text, list[list[Span]](), 0
    for keyword, hit in candidates:
        match hit.lastgroup:
            case "elements":
                parts, done = _elements_around(text, keyword, done)
            case "lists":
                parts, done = _atoms_after(text, keyword)
            case "run":
                parts = [_RUN.match(text, hit.start("run")).span()]  # type: ignore[union-attr]
            case None:
                parts = _rows_at(text, hit.pos, _ROW_OF_BYTES)
            case layout:
                parts = _rows_at(text, hit.start(layout), _OTHER_ROWS[layout])
        search.resume = done = max(done, parts[-1][1] if parts else 0)
        longest = sorted(parts, key=lambda part: part[0] - part[1])[:_PARTS_TRIED]
        if any(_is_random(sample(text, *part)) for part in longest):
            if not keys or parts[0][0] - keys[-1][-1][1] > _LONGEST_GAP:
                keys.append([])
            keys[-1] += parts
    return (Finding(tuple(parts), rule.id, rule.confidence, VENDOR) for parts in keys)


def _rows_at(text: str, position: int, layout: Pattern[str]) -> list[Span]:
    rows = []
    while row := layout.match(text, position):
        rows.append(row.span(1))
        position = row.end()
    return rows


def _elements_around(text: str, keyword: int, done: int) -> tuple[list[Span], int]:
    """And where the key ends. Outside it, `P` and `Q` may be the public numbers of DSA."""
    low, high = max(done, keyword - _LONGEST_KEY), keyword + _LONGEST_KEY
    start = max(low, text.rfind("RSAKeyValue>", low, keyword))
    end = text.find("RSAKeyValue>", keyword, high)
    end = high if end < 0 else end
    return [element.span(1) for element in _ELEMENT.finditer(text, start, end)], end


def _atoms_after(text: str, keyword: int) -> tuple[list[Span], int]:
    """And where the key ends. In GnuPG's S-expression, the private numbers come last."""
    high = keyword + _LONGEST_KEY
    closing = _END_OF_LISTS.search(text, keyword, high)
    end = closing.end() if closing else high
    private = _PRIVATE_LIST.search(text, keyword, end)
    atoms = _HEX_OF_ATOM.finditer(text, private.end() if private else end, end)
    return [atom.span() for atom in atoms], end


def _is_random(number: str) -> bool:
    return "long_and_random" in value_features(number.translate(_WITHOUT_GAPS))
