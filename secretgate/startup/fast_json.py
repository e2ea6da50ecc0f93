"""JSON through the C half of `json`, whose Python half would double the cost of a hook call."""

from __future__ import annotations

import json
from importlib import import_module
from typing import Any

try:
    _json: Any = import_module("_json")
except ImportError:
    _json = None


class _DecoderOptions:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(text: str) -> Any:
    """`json.loads`."""
    try:
        options: Any = _DecoderOptions
        value, end = _json.make_scanner(options)(text, 0)
        if not text[end:].strip(" \t\r\n"):
            return value
    except Exception:
        pass  # the public parser skips leading space and words the error
    return json.loads(text)


def dumps(value: object) -> str:
    """`json.dumps`."""
    if not hasattr(_json, "encode_basestring_ascii"):
        return json.dumps(value)
    if isinstance(value, str):
        return str(_json.encode_basestring_ascii(value))
    if isinstance(value, dict):
        return "{" + ", ".join([f"{dumps(k)}: {dumps(item)}" for k, item in value.items()]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join([dumps(item) for item in value]) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return repr(value).replace("inf", "Infinity").replace("nan", "NaN")
