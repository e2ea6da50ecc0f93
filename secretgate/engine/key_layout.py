"""Which bytes of a private key are private. The rest is in its public key and certificates too."""

from __future__ import annotations

from binascii import a2b_base64
from collections.abc import Iterator
from itertools import islice, takewhile

from secretgate.engine.search import Span
from secretgate.rules.pattern import quick

_OPENSSH = b"openssh-key-v1\0"
_INTEGER, _OCTET_STRING, _SEQUENCE = 0x02, 0x04, 0x30
_RSA_FIELDS, _DSA_FIELDS = 9, 6
_SHORTEST_NUMBER = 16  # bytes
_DEEPEST = 3
_LONGEST_DER = 1 << 14
# What stands before a key's numbers, also inside PKCS #8: the version of PKCS #1 or of SEC 1,
# or the name of a curve whose keys are bare strings.
_BEFORE_NUMBERS = quick(
    r"""(?sx)(?P<rsa>\x02\x01\x00)(?=\x02[\x81\x82])
    |(?P<sec1>\x02\x01\x01)(?=\x04[\x1c-\x42])
    |\x06(?:\x03\x2b\x65[\x6e-\x71]|\x05\x2b\x81\x04\x00\x0a)\x04[\x22\x3a\x3b](?=\x04)"""
)
_AFTER_SEC1 = b"\xa0\xa1\n\0"  # its curve, its public key, or the end of the data


def private_numbers(key: str) -> list[bytes]:
    """The private fields of the key whose base64 lines are `key`."""
    data = _decoded(key)
    return [data[start:end] for start, end in _private_bytes(data)]


def private_spans(key: str) -> list[Span]:
    """Where the characters that spell those fields stand in `key`."""
    positions = [at for at, char in enumerate(key) if char not in "\n\\"] + [len(key)]
    last = len(positions) - 1
    spans = _private_bytes(_decoded(key)) or [(0, last)]
    return [(positions[min(s * 4 // 3, last)], positions[min(e * 4 // 3, last)]) for s, e in spans]


def keys_among(data: bytes) -> list[list[Span]]:
    """The private fields of each DER key in these bytes, which may end in the middle of one."""
    keys: list[list[Span]] = []
    padded, done = data + bytes(_LONGEST_DER), 0
    for head in _BEFORE_NUMBERS.finditer(data.decode("latin-1")):
        if head.start() < done:
            continue
        fields = _der_fields(padded, head.end(), head.end() + _LONGEST_DER)
        if head.lastgroup == "rsa":
            integers = takewhile(lambda field: field[0] == _INTEGER, fields)
            private = list(islice(integers, 2, _RSA_FIELDS - 1))  # after the two public numbers
        else:
            private = list(islice(fields, 1))
        spans = [(start, min(end, len(data))) for _, start, end in private]
        spans = [span for span in spans if len(set(data[slice(*span)])) >= _SHORTEST_NUMBER // 2]
        if spans and (head.lastgroup != "sec1" or padded[spans[0][1]] in _AFTER_SEC1):
            keys.append(spans)
            done = spans[-1][1]
    return keys


def _decoded(key: str) -> bytes:
    try:
        return a2b_base64(key + "==")
    except ValueError:
        return b""


def _private_bytes(data: bytes) -> list[Span]:
    """All of it, where the key is encrypted or of a kind that we cannot take apart."""
    spans = _in_openssh(data) if data.startswith(_OPENSSH) else _in_der(data, 0, len(data), 0)
    numbers = [(start, end) for start, end in spans if end - start >= _SHORTEST_NUMBER]
    return numbers or ([(0, len(data))] if data else [])


def _in_der(data: bytes, start: int, end: int, depth: int) -> list[Span]:
    """PKCS #1, SEC 1 and DSA keys, by themselves or wrapped in PKCS #8."""
    outer = list(_der_fields(data, start, end))
    if len(outer) != 1 or outer[0][2] != end or depth > _DEEPEST:
        return []
    tag, start, end = outer[0]
    if tag != _SEQUENCE:
        return [(start, end)] if tag in (_INTEGER, _OCTET_STRING) else []
    fields = list(_der_fields(data, start, end))
    numbers = [(low, high) for tag, low, high in fields if tag == _INTEGER]
    if len(numbers) >= _RSA_FIELDS:
        return numbers[3:]  # after the version, the modulus and the public exponent
    if len(numbers) == _DSA_FIELDS:
        return numbers[-1:]
    strings = [(low, high) for tag, low, high in fields if tag == _OCTET_STRING]
    return (_in_der(data, *strings[0], depth + 1) or strings[:1]) if strings else []


def _der_fields(data: bytes, position: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each field's tag, and the span of its content."""
    while position + 2 <= end:
        tag, size, start = data[position], data[position + 1], position + 2
        if size > 0x80:
            start += size - 0x80
            size = int.from_bytes(data[position + 2 : start])
        position = start + size
        if position <= end:
            yield tag, start, position


def _in_openssh(data: bytes) -> list[Span]:
    header = list(_ssh_strings(data, len(_OPENSSH)))[:3]  # the cipher, the KDF and its options
    body = list(_ssh_strings(data, header[-1][1] + 4)) if len(header) == 3 else []
    if len(body) < 2:
        return []
    public, private = data[slice(*body[0])], body[1]
    if data[slice(*header[0])] != b"none":
        return [private]
    *fields, _comment = list(_ssh_strings(data, private[0] + 8)) or [private]
    spans = []
    for start, end in fields:
        middle = (start + end) // 2
        if data[start:end] not in public:  # an Ed25519 key's second half is its public key
            spans.append((start, middle if data[middle:end] in public else end))
    return spans


def _ssh_strings(data: bytes, position: int) -> Iterator[Span]:
    while (start := position + 4) <= len(data):
        position = start + int.from_bytes(data[position:start])
        if position <= len(data):
            yield start, position
