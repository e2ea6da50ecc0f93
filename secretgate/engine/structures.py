"""What a rule reads as a whole, however long it is: a table, a key, a manifest.

Without such a structure, what is found at a place depends only on the lines around it.
"""

from __future__ import annotations

from secretgate.engine.search import WRAPPED_RUN
from secretgate.engine.sql_rows import SQL_ROWS, has_rows
from secretgate.rules.entropy import is_random
from secretgate.rules.pattern import quick

_OF_RANDOM_LINES = ("private-key", "key-body", "web-key", "static-key", WRAPPED_RUN)
_RUN = quick(r"[\w+/-]{22,}")
_END_OF_SQL_STRING = quick(r"'\s*[,)]")


def may_bear_on(structure: str, part: bytes, whole: bytes) -> bool:
    """Whether a structure that starts elsewhere in `whole` could mark a secret in `part`.

    `structure` is one that `Search.structures` collects.
    """
    text = part.decode("latin-1")
    if structure in _OF_RANDOM_LINES:
        return any(map(is_random, _RUN.findall(text)))
    if structure == "sql-row":  # many a manual defines a table of users, and never fills it
        return has_rows(text)
    if structure == SQL_ROWS:
        return b"stdin;" in whole or _END_OF_SQL_STRING.search(text) is not None
    return True
