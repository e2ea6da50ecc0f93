"""The texts to search in a record: each JSON string as the model read it, without its escapes.

`TextReader` gives only the texts, quickly. `fields` also says where each one stands, and is for
the few records that hold a secret.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from secretgate.exposure.records import Record
from secretgate.hosts.transcript_layout import KeyPath, TranscriptLayout

_SHORTEST, _LONGEST_NAMED = 6, 512
# How pictures, PDF files and sound start in base64.
_MEDIA = ("iVBORw0K", "/9j/", "R0lGOD", "UklGR", "JVBERi0", "SUQz", "data:image/", "data:audio/")
_LATEST_SECONDS = 1e11  # a larger time is in milliseconds


@dataclass(frozen=True)
class Field:
    text: str  # what is searched: `strings`, one a line, perhaps after their key
    strings: list[str]
    path: KeyPath
    time: float | None
    is_signed: bool = False

    @property
    def start(self) -> int:
        """Where the strings start in the text."""
        is_named = len(self.strings) == 1 and self.text != self.strings[0]
        return len(self.text) - len(self.strings[0]) - 1 if is_named else 0


def decoded(record: Record) -> str:
    return record.data.decode("utf-8", "surrogateescape")


class TextReader:
    def __init__(self, layout: TranscriptLayout) -> None:
        self._opaque = layout.opaque
        self._pairs: list[tuple[str, Any]] = []
        # The parser hands over the pairs of every object, so no Python code walks the tree.
        self._parse = json.JSONDecoder(object_pairs_hook=self._pairs.extend, strict=False).decode

    def texts(self, record: Record) -> list[str]:
        pairs, source = self._pairs, decoded(record)
        pairs.clear()
        try:
            if not record.may_be_json:
                return (
                    _texts([(record.place[-1], source)], self._opaque) if record.place else [source]
                )
            pairs.append(("", self._parse(source.removeprefix("\ufeff"))))
        except (ValueError, RecursionError):  # such as the last line of a host that was killed
            return [source]
        return _texts(pairs, self._opaque)


def _texts(pairs: list[tuple[str, Any]], opaque: frozenset[str]) -> list[str]:
    """A lone word is searched with its key, which may be all that marks it as a secret."""
    texts = []
    for key, value in pairs:
        if type(value) is str:
            if len(value) < _SHORTEST:
                continue
            if " " in value or "\n" in value:
                texts.append(value)
            elif key in opaque:
                continue
            elif len(value) <= _LONGEST_NAMED:
                texts.append(value if '"' in value else f'"{key}": "{value}"')
            elif not value.startswith(_MEDIA):
                texts.append(value)
        elif type(value) is list and key not in opaque and (strings := _strings(value)):
            texts.append("\n".join(strings))  # often the lines of a file or a diff
    return texts


def _strings(items: list[Any]) -> list[str]:
    strings = []
    for item in items:
        if type(item) is str:
            strings.append(item)
        elif type(item) is list:
            strings += _strings(item)
    return strings


def parsed(record: Record) -> Any:
    """Its JSON value, or None."""
    with suppress(ValueError, RecursionError):
        if record.may_be_json:
            return json.loads(decoded(record).removeprefix("\ufeff"), strict=False)
    return None


def fields(record: Record, value: Any, layout: TranscriptLayout) -> Iterator[Field]:
    """`value` is the record, `parsed`."""
    time = _time_in(record.row, layout)
    if value is not None:
        yield from _walk({"": value}, record.place, time, layout, False)
    else:
        for text in TextReader(layout).texts(record):
            yield Field(text, [decoded(record)], record.place, time)


def _walk(
    node: Any, path: KeyPath, time: float | None, layout: TranscriptLayout, is_signed: bool
) -> Iterator[Field]:
    if type(node) is list:
        for item in node:
            yield from _walk(item, path, time, layout, is_signed)
    elif type(node) is dict:
        time = _time_in(node, layout) or time
        for key, value in node.items():
            inner, signed = (*path, key) if key else path, is_signed or layout.is_signed(node, key)
            for text in _texts([(key, value)], layout.opaque):
                yield Field(text, _strings([value]), inner, time, signed)
            yield from _walk(value, inner, time, layout, signed)


def _time_in(block: dict[str, Any], layout: TranscriptLayout) -> float | None:
    for value in [block[key] for key in layout.time_keys if key in block]:
        with suppress(ValueError, OverflowError, OSError):
            if type(value) in (int, float) and 0 < value < 1000 * _LATEST_SECONDS:
                return float(value if value < _LATEST_SECONDS else value / 1000)
            if isinstance(value, str | bytes):
                text = value if isinstance(value, str) else value.decode()
                return datetime.fromisoformat(text).timestamp()
    return None
