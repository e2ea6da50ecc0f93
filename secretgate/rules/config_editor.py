"""Adds to a config file's text, and leaves every character of it in place."""

from __future__ import annotations

import json
import re
import tomllib

from secretgate.rules import schema
from secretgate.rules.schema import Table


def extended(
    path: str, text: str, comments: list[str], settings: dict[str, list[str]], rules: list[Table]
) -> str:
    """`text` with these additions, less the comments and items that it has already."""
    bom, text = text[: text.startswith("\ufeff")], text.removeprefix("\ufeff")
    newline = "\r\n" if "\r\n" in text else "\n"
    expected, head = schema.parse(path, text), ""
    for key, items in settings.items():
        old = expected.get(key, [])
        if not (new := [item for item in dict.fromkeys(items) if item not in old]):
            continue
        rows = "".join(f"{newline}    {_literal(item)}," for item in new)
        if opening := re.search(rf"""(?m)^[ \t]*["']?{key}["']?[ \t]*=[ \t]*\[""", text):
            # First, so that the user's own `!pattern` still has the last word.
            rest = text[opening.end() :]
            gap = "" if rest.startswith(newline) else f"{newline}    "
            text = text[: opening.end()] + rows + gap + rest
        else:
            head += f"{key} = [{rows}{newline}]{newline}"
        expected[key] = new + old
    lines = [comment for comment in comments if comment not in text]
    for rule in rules:
        lines += ["", "[[rules]]", *(f"{key} = {_literal(value)}" for key, value in rule.items())]
        expected.setdefault("rules", []).append(rule)
    parts = [
        head,
        text + newline * (text[-1:] not in ("", "\n")),
        "".join(x + newline for x in lines),
    ]
    result = newline.join(filter(None, parts)) if head or lines else text
    try:
        if tomllib.loads(result) == expected:
            return bom + result
    except tomllib.TOMLDecodeError:
        pass
    problem = "cannot be added to as it is written; give each rule a [[rules]] heading"
    raise schema.ConfigError([schema.located(path, problem)])


def _literal(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if "\\" in value and value.isprintable() and "'''" not in value and not value.endswith("'"):
        return f"'''{value}'''" if "'" in value else f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
