"""Tells a list of checksums, where a name that ends in Auth or Key is only a package's."""

from __future__ import annotations

from secretgate.engine.file_kinds import lists_digests
from secretgate.engine.search import Search
from secretgate.rules.pattern import quick

_REACH = 300  # characters: two or three lines
_HEX = quick(r"[\da-f]{20,}")
_HEADING = quick(
    r"""(?im)(?:checksums?|digests|hashes|sha\d+s?)["']? ?[:=] ?\{?\r?$"""
    r"|\b(?:sha\d+|md5) ?\([^\n()]*\) ?= \Z"  # as OpenSSL and BSD print them
)


def is_in_lock_file(search: Search) -> bool:
    return lists_digests(search.path or "")


def is_among_digests(search: Search, start: int, end: int, is_of_file: bool) -> bool:
    """Whether the value is hexadecimal, and in a lock file, under a heading or one of many."""
    text = search.text
    if not _HEX.fullmatch(text, start, end):
        return False
    if is_in_lock_file(search):
        return True
    low = max(0, start - _REACH)
    if _HEADING.search(text, low, start):
        return True
    if end - start <= 32 and not is_of_file:
        return False  # ids and keys of that size often stand together
    sizes = [len(digest) for digest in _HEX.findall(text, low, end + _REACH)]
    return sizes.count(end - start) >= (3 if is_of_file else 4)
