"""JSON with comments, as the hosts' settings allow."""

import json
import re
from typing import Any

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


def blank_comments(text: str) -> str:
    """`text` with spaces in place of its comments, so that offsets and lines hold."""
    return _STRING_OR_COMMENT.sub(
        lambda match: match[0] if match[0][0] == '"' else re.sub(r"[^\r\n]", " ", match[0]), text
    )


def loads(text: str) -> Any:
    """Parse settings. A blank file counts as an empty object."""
    plain = blank_comments(text.removeprefix("\ufeff"))
    return json.loads(plain) if plain.strip() else {}
