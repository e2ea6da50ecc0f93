"""Masks a result that may hold images or sound, whose base64 is no text and must stay whole."""

from __future__ import annotations

from binascii import a2b_base64
from typing import Any

from secretgate.policy.call import Call
from secretgate.policy.flattened import MAX_DEPTH
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict

_DATA_KEYS = ("data", "base64", "blob", "image_data")
_DATA_URL_KEYS = ("image_url", "stdout")
_HEAD = 64  # characters of base64, which is 48 bytes
# How the files start that hosts pass to a model. A label such as "image" proves nothing.
_SIGNATURES = (
    *(b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"RIFF", b"II*\0", b"MM\0*", b"%PDF-"),
    *(b"ID3\2", b"ID3\3", b"ID3\4", b"\xff\xfb", b"\xff\xf3", b"\xff\xf1", b"OggS", b"fLaC"),
    b"\x1a\x45\xdf\xa3",  # WebM
)


def mask_all_but_media(call: Call, result: object, gate: Gate) -> Verdict | None:
    verdict = gate.after(call, _without_media(result, 0))
    if verdict:
        verdict.output = _with_media(verdict.output, result)
    return verdict


def _without_media(value: object, depth: int) -> object:
    if depth > MAX_DEPTH:  # the policy refuses this
        return value
    if isinstance(value, list):
        return [_without_media(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {
            key: None if _is_media(key, item) else _without_media(item, depth + 1)
            for key, item in value.items()
        }
    return value


def _is_media(key: str, value: object) -> bool:
    if not isinstance(value, str):
        return False
    if key in _DATA_URL_KEYS and value.startswith("data:"):
        value = value.partition(";base64,")[2].rstrip()
    elif key not in _DATA_KEYS:
        return False
    try:
        head = a2b_base64(value[:_HEAD], strict_mode=True)
    except ValueError:
        return False
    is_known = head.startswith(_SIGNATURES) or head[4:8] == b"ftyp"  # MP4, HEIC and AVIF
    return is_known and len(value) >= _HEAD and not any(sign in value for sign in " _-:")


def _with_media(masked: Any, original: Any) -> object:
    if isinstance(masked, list):
        return [_with_media(*pair) for pair in zip(masked, original, strict=True)]
    if isinstance(masked, dict):  # a key that was itself masked has no original
        return {
            key: _with_media(item, original[key]) if key in original else item
            for key, item in masked.items()
        }
    return original if masked is None else masked
