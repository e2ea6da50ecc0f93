"""Decodes the output of xxd, hexdump, od and their like, and masks a secret in both its columns."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

from secretgate.engine.decoding import decode_base64
from secretgate.engine.der_keys import DER_KEY, keys_in_bytes
from secretgate.engine.dump_lines import BYTE_GAP, DUMP_LINE, HEX, LONGEST_CELLS
from secretgate.engine.finding import KNOWN, PIECE, VENDOR, Finding
from secretgate.engine.key_layout import private_numbers
from secretgate.engine.known_value import KEY, PIECES, KnownValue
from secretgate.engine.masks import MASK_START
from secretgate.engine.search import Search, Span
from secretgate.rules.pattern import quick
from secretgate.rules.rule import HIGH, KNOWN_PIECE

_HINT = quick(DUMP_LINE)
_FULL_ROW = 6
_LONG_LINE = 8192
_LINES_BETWEEN = 2  # `od -c -tx1` puts one format's rows between another's
_SHORTEST_BYTES = 6  # of a binary secret, which are twelve hexadecimal digits
_ENCODED_BYTES = quick(rf"(?P<hex>(?:{HEX}{{2}}){{8,}})|[\w+/-]{{22,}}={{0,2}}")
_PRINTED = bytes([byte if 32 <= byte < 127 else 46 for byte in range(256)])  # in the text column
_CHARACTER_NAMES = {"": " ", "sp": " ", "nl": "\n", "cr": "\r", "ht": "\t", "nul": "\0"}
_CHARACTER_NAMES |= {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\0": "\0"}


class _Format:
    """How cells spell bytes. With a `width`, each byte has so many of its cell's characters."""

    def __init__(
        self,
        cell: str,
        gap: str,
        read: Callable[[str], bytes],
        width: int = 0,
        order: int = 1,
        full_row: int = _FULL_ROW,
    ) -> None:
        self.cell = quick(cell)
        edges = (r"(?<![\w])", r"(?![\w]|: )") if gap else ("", "")
        self.row = quick(rf"{edges[0]}(?:{cell})(?:{gap}(?:{cell}))*{edges[1]}")
        self.width = width
        self.order = order  # -1 where the low byte comes last
        self.full_row = full_row  # bytes; a shorter row counts only as the last of a dump
        self._read = read

    def read(self, cell: str) -> bytes:
        return self._read(cell)[:: self.order]


def _number(base: int, size: int = 1) -> Callable[[str], bytes]:
    return lambda cell: (int(cell, base) % 256**size).to_bytes(size)


def _character(cell: str) -> bytes:
    word = cell.strip()
    if len(word) == 3 and word.isdigit():
        return _number(8)(word)
    return _CHARACTER_NAMES.get(word, word if len(word) == 1 else "?").encode("ascii", "replace")


def _in_both_orders(cell: str, gap: str) -> list[_Format]:
    return [_Format(cell, gap, bytes.fromhex, 2, order) for order in (1, -1)]


_FORMATS = {
    "bytes": [
        _Format(rf"(?:0x)?{HEX}{{2}}", f"(?:{BYTE_GAP}|-)", _number(16)),
        _Format(r"[0-3][0-7]{2}", " {1,2}", _number(8)),
        _Format(r"[12]?\d{1,2}", rf"(?:{BYTE_GAP}|\.)", _number(10)),
    ],
    "words": _in_both_orders(rf"{HEX}{{4}}|{HEX}{{2}}(?=  )", "(?: |    )"),
    "long_words": [
        *_in_both_orders(rf"{HEX}{{8}}|(?:{HEX}{{2}}){{1,3}}(?=  )", "(?: | {3,7}(?=\\w{2,6}  ))"),
        _Format("[01]{8}", " ", _number(2)),
    ],
    "groups": [_Format(rf"(?:{HEX}{{2}}){{1,8}}", " ", bytes.fromhex, 2)],
    "decimal_words": [_Format("[0-6][0-9]{4}", " {1,3}", _number(10, 2), order=-1)],
    "octal_words": [_Format("[01][0-7]{5}", " {1,2}", _number(8, 2), order=-1)],
    "characters": [
        _Format(r"   [ -~]|  (?:\\\w|\*\*|[a-z]{2})| [0-3][0-7]{2}| nul", "", _character)
    ],
    "column": [_Format(r"[12]?\d{1,2}(?=,?$)", "", _number(10), full_row=1)],
    "asn1": [_Format("[0-9A-F]{2}", "", bytes.fromhex)],
}


class _Row:
    """The cells `text[start:end]` of the line that ends at `line_end`, and the bytes they spell."""

    def __init__(self, span: Span, line_end: int, data: bytes) -> None:
        self.start, self.end = span
        self.line_end = line_end
        self.data = data


def in_dumps(search: Search, places: list[Span], known: list[KnownValue]) -> Iterator[Finding]:
    """The findings in the dumps whose lines show in these ordered spans."""
    text = search.text
    for kind, lines in _dump_lines(text, places).items():
        for format in _FORMATS[kind]:
            rows = list(_rows(text, lines, format))
            data = b"".join([row.data for row in rows])
            starts = [0, *accumulate([len(row.data) for row in rows])]
            found = search.in_decoded(data.decode("latin-1"), search.path) if rows else []
            if KNOWN_PIECE not in search.disabled:
                found += _binary_secrets(data, known)
            if data and DER_KEY not in search.disabled:
                found += keys_in_bytes(data)
            for finding in found:
                parts = [
                    p for span in finding.parts for p in _parts(text, format, rows, starts, span)
                ]
                if parts:
                    yield _in_dump(finding, sorted(parts))


def _in_dump(finding: Finding, parts: list[Span]) -> Finding:
    moved = finding.at(parts)
    if moved.kind == KNOWN:  # the value cannot be put back in place of this mask
        moved.rule, moved.kind = KNOWN_PIECE, PIECE
    return moved


def _dump_lines(text: str, places: list[Span]) -> dict[str, dict[int, int]]:
    """For each kind of cell, the start and end of the lines that have it and of the next few."""
    lines: dict[str, dict[int, int]] = {}
    position = line_start = line_end = 0
    for low, high in places:
        while hint := _HINT.search(text, max(low, position), high):
            own = lines.setdefault(str(hint.lastgroup), {})
            if hint.start() >= line_end:
                line_start = text.rfind("\n", 0, hint.start()) + 1
                line_end = text.find("\n", hint.start()) % (len(text) + 1)
            if line_end - line_start > _LONG_LINE and hint.end() <= line_end:
                # In minified text, each stretch of cells counts as a line.
                start = max(line_start, hint.start() - LONGEST_CELLS)
                if own and own[last := next(reversed(own))] >= start:
                    start = last
                own[start] = max(own.get(start, 0), min(line_end, hint.end() + LONGEST_CELLS))
                position = hint.end()
                continue
            start = line_start
            for number in range(hint[0].count("\n") + _LINES_BETWEEN + 1):
                own[start] = end = text.find("\n", start) % (len(text) + 1)
                position = position if number else end
                start = min(end + 1, len(text))
    return lines


def _rows(text: str, lines: dict[int, int], format: _Format) -> Iterator[_Row]:
    """The longest run of cells on each line. Where a dump breaks off, a row with a line break."""
    since_full = _LINES_BETWEEN + 1
    for start, end in lines.items():
        since_full += 1
        if MASK_START in text[start:end]:
            since_full = _LINES_BETWEEN
            continue
        runs = format.row.finditer(text, start, end)
        run = max(runs, key=lambda run: len(run[0].replace(" ", "")), default=None)
        cells = format.cell.findall(text, run.start(), _past(run.end(), format)) if run else []
        data = b"".join(map(format.read, cells))
        if run and (len(data) >= format.full_row or since_full <= _LINES_BETWEEN):
            if since_full > _LINES_BETWEEN:
                yield _Row((start, start), start, b"\n")
            yield _Row(run.span(), end, data)
            since_full = 0 if len(data) >= format.full_row else _LINES_BETWEEN


def _past(end: int, format: _Format) -> int:
    """A short last cell is known by the two spaces after it."""
    return end + 2 * bool(format.width)


def _parts(
    text: str, format: _Format, rows: list[_Row], starts: list[int], span: Span
) -> Iterator[Span]:
    """Where these of the decoded bytes stand, among the cells and in the column of text."""
    number = bisect_right(starts, span[0]) - 1
    while number < len(rows) and starts[number] < span[1]:
        row = rows[number]
        first, last = max(0, span[0] - starts[number]), min(len(row.data), span[1] - starts[number])
        number += 1
        if row.start == row.end:
            continue
        joined: list[Span] = []
        for start, end in sorted(_byte_spans(text, format, row)[first:last]):
            is_next = joined and not text[joined[-1][1] : start].strip(" :,.+-'")
            joined.append((joined.pop()[0] if is_next else start, end))
        yield from joined
        printed = row.data.translate(_PRINTED).decode().rstrip()
        column = text.find(printed, row.end, row.line_end)
        if column >= 0 and first < len(printed):
            yield column + first, column + min(last, len(printed))


def _byte_spans(text: str, format: _Format, row: _Row) -> list[Span]:
    spans: list[Span] = []
    for cell in format.cell.finditer(text, row.start, _past(row.end, format)):
        start, end = cell.end() - len(cell[0].lstrip() or " "), cell.end()
        if format.width:
            spans += [(at, at + format.width) for at in range(start, end, format.width)][
                :: format.order
            ]
        else:
            spans += [(start, end)] * len(format.read(cell[0]))
    return spans


def _binary_secrets(data: bytes, known: list[KnownValue]) -> list[Finding]:
    """A key's private numbers, and the bytes that a value in hex or base64 stands for."""
    owners = {
        number[at : at + _SHORTEST_BYTES]: value
        for value in (known if data else ())
        for number in _bytes_of(value)
        for at in range(len(number) - _SHORTEST_BYTES + 1)
    }
    found: list[Finding] = []
    for at in range(len(data) if owners else 0):
        window = data[at : at + _SHORTEST_BYTES]
        if (value := owners.get(window)) and len(set(window)) > _SHORTEST_BYTES // 2:
            start = found.pop().start if found and found[-1].end >= at else at
            span, origins = (start, at + _SHORTEST_BYTES), ((value.name, value.path),)
            found.append(Finding((span,), KNOWN_PIECE, HIGH, VENDOR - 1, PIECE, origins))
    return found


def _bytes_of(value: KnownValue) -> list[bytes]:
    if value.hunt == KEY:
        return private_numbers(value.text)
    encoded = _ENCODED_BYTES.fullmatch(value.text, value.prefix) if value.hunt == PIECES else None
    if not encoded:
        return []
    data = (
        bytes.fromhex(encoded[0]) if encoded["hex"] else decode_base64(encoded[0]).encode("latin-1")
    )
    return [] if data.isascii() else [data]  # text is hunted as a value of its own
