"""Matches an argument against one word of a condition in the table of programs."""

from __future__ import annotations

from secretgate.system.virtual_disk import UNKNOWN

_SECRET_NAME_ENDS = (
    *("token", "secret", "password", "passwd"),
    *("apikey", "secretkey", "accesskey", "privatekey"),
)


def matches_stars(text: str, pattern: str) -> bool:
    """Whether `text` fits a pattern in which only `*` is special."""
    if "*" not in pattern:
        return text == pattern
    first, *middle, last = pattern.split("*")
    position = len(first)
    for part in middle:
        found = text.find(part, position)
        if found < 0:
            return False
        position = found + len(part)
    return text.startswith(first) and text.endswith(last, position)


def is_word(arg: str, word: str) -> bool:
    if word.endswith("<secret>"):
        name = arg.lower().removesuffix(UNKNOWN).replace("_", "").replace("-", "")
        is_name = name.endswith(_SECRET_NAME_ENDS) and not name.endswith("pagetoken")
        return is_name and " " not in arg and matches_stars(arg, word.replace("<secret>", "*"))
    if "*" in word:
        return matches_stars(arg, word)
    if len(word) == 2 and word[0] == "-":
        return arg.startswith("-") and not arg.startswith("--") and word[1] in arg
    return arg == word or (word.startswith("--") and arg.startswith(word + "="))
