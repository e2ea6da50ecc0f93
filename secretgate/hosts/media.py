"""Masks a result that may hold images or sound, whose base64 is no text and must stay whole."""

from __future__ import annotations

from typing import Any

from secretgate.hosts import Json
from secretgate.policy.call import Call
from secretgate.policy.flattened import MAX_DEPTH
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict

_DATA_KEYS = ("data", "base64", "blob", "image_data")
_TYPE_KEYS = ("mimeType", "media_type", "mediaType", "type")
_MEDIA = ("image", "audio", "video", "application/pdf")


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
            key: None if _is_media(key, value) else _without_media(item, depth + 1)
            for key, item in value.items()
        }
    return value


def _is_media(key: str, holder: Json) -> bool:
    if key in _DATA_KEYS and isinstance(holder[key], str):
        kinds = [str(holder.get(name)) for name in _TYPE_KEYS]
        is_file = "originalSize" in holder  # a picture or PDF that Claude Code has read
        return is_file or any(kind.startswith(_MEDIA) for kind in kinds)
    if key == "stdout":
        return holder.get("isImage") is True
    return key == "image_url" and str(holder[key]).startswith("data:image/")


def _with_media(masked: Any, original: Any) -> object:
    if isinstance(masked, list):
        return [_with_media(*pair) for pair in zip(masked, original, strict=True)]
    if isinstance(masked, dict):  # a key that was itself masked has no original
        return {
            key: _with_media(item, original[key]) if key in original else item
            for key, item in masked.items()
        }
    return original if masked is None else masked
