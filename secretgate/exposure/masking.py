"""Puts masks into a record, and changes no other string, number or line of it."""

from __future__ import annotations

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection
from itertools import islice
from typing import TypeAlias

from secretgate.engine.finding import Finding
from secretgate.exposure.fields import Field, decoded, fields, parsed
from secretgate.exposure.finder import values_of
from secretgate.exposure.records import Record
from secretgate.exposure.stores import StoredFile
from secretgate.scan.excerpts import mask_of
from secretgate.system import SecretgateError

_Mask: TypeAlias = Callable[[str, str], str]  # given a part of a secret and its full mask

_STRING = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")(\s*+:)?', re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_SHORT_MASK = "[REDACTED]"
_BARE_MASK = "REDACTED"  # in YAML, a bracket would start a list


class RecordMasker:
    """Masks the findings that show one of `values`."""

    def __init__(self, values: Collection[str], tag: Callable[[str], str]) -> None:
        self._values = values
        self._tag = tag

    def masked(self, record: Record, file: StoredFile, found: dict[str, list[Finding]]) -> bytes:
        """`found` has the findings of the record's texts."""
        wanted = {
            text: [f for f in findings if any(value in self._values for value in values_of(f))]
            for text, findings in found.items()
        }
        if not any(wanted.values()):
            return record.data
        value = parsed(record)
        own = list(fields(record, value, file.layout))
        if value is None:
            is_yaml = file.path.endswith((".yaml", ".yml"))
            mask = (lambda part, mask: _BARE_MASK) if is_yaml else _full_mask
            if record.may_be_json:  # a broken line: whether the host counts its bytes is unknown
                mask = _padded_mask
            return _encoded(self._strings(own[0], wanted, mask)[0])
        data = self._json(record, own, wanted, _full_mask)
        if not (isinstance(value, dict) and file.layout.must_keep_length(value)):
            return data
        if len(data) > len(record.data):
            data = self._json(record, own, wanted, _fitting_mask)
        line = data.rstrip(b"\r\n")
        if len(data) > len(record.data):
            raise SecretgateError("a line cannot keep its length")
        return line + b" " * (len(record.data) - len(data)) + data[len(line) :]

    def _json(
        self, record: Record, own: list[Field], found: dict[str, list[Finding]], mask: _Mask
    ) -> bytes:
        changed: dict[str, str] = {}
        signed: dict[str, deque[bool]] = defaultdict(deque)  # each time that a string stands there
        for field in own:
            if found.get(field.text):
                pairs = zip(field.strings, self._strings(field, found, mask), strict=True)
                changed |= {old: new for old, new in pairs if old != new}
            for string in field.strings:
                signed[string].append(field.is_signed)

        def replaced(token: re.Match[str]) -> str:
            string = json.loads(token[1], strict=False)
            if token[2] or string not in changed or (signed[string] and signed[string].popleft()):
                return token[0]
            spelled = json.dumps(changed[string], ensure_ascii=False)
            return _SURROGATE.sub(lambda half: f"\\u{ord(half[0]):04x}", spelled)

        return _encoded(_STRING.sub(replaced, decoded(record)))

    def _strings(self, field: Field, found: dict[str, list[Finding]], mask: _Mask) -> list[str]:
        """The field's strings with masks in them. No mask spans a line, so each keeps its own."""
        text, start = "\n".join(field.strings), field.start
        pieces, position = list[str](), 0
        for finding in found[field.text]:
            full = mask_of(finding, field.text, self._tag)
            for low, high in finding.parts:
                low, high = max(low - start, position), min(high - start, len(text))
                if low < high:
                    masks = [mask(line, full) for line in text[low:high].split("\n")]
                    pieces += text[position:low], "\n".join(masks)
                    position = high
        lines = iter("".join([*pieces, text[position:]]).split("\n"))
        return ["\n".join(islice(lines, string.count("\n") + 1)) for string in field.strings]


def _full_mask(part: str, mask: str) -> str:
    return mask


def _fitting_mask(part: str, mask: str) -> str:
    return next((each for each in (mask, _SHORT_MASK) if len(each) <= len(part)), "*" * len(part))


def _padded_mask(part: str, mask: str) -> str:
    return _fitting_mask(part, mask).ljust(len(_encoded(part)))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
