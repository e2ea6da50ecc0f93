"""Shell patterns. `glob` and `fnmatch` import `re`, which a hook call can spare for a plain `*`."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from secretgate.shell.conditions import matches_stars
from secretgate.system import paths
from secretgate.system.virtual_disk import UNKNOWN


def matches(name: str, pattern: str) -> bool:
    if "?" in pattern or "[" in pattern:
        return fnmatchcase(name, pattern.replace("[^", "[!"))
    return matches_stars(name, pattern)


def is_pattern(word: str) -> bool:
    return "*" in word or "?" in word or "[" in word


def expand_globs(names: list[str], cwd: str) -> list[str]:
    """The files that shell patterns match. A name that we cannot know is left out."""
    known = [name for name in names if name and UNKNOWN not in name]
    return [match for name in known for match in _matching(name, cwd) or [name]]


def _matching(pattern: str, cwd: str) -> list[str]:
    if not is_pattern(pattern):
        return []
    found = [""]  # each ends in a slash
    for part in pattern.split("/"):
        if is_pattern(part):
            found = [f"{folder}{name}/" for folder in found for name in _names(folder, part, cwd)]
        else:
            found = [f"{folder}{part}/" for folder in found]
    return [name[:-1] for name in found if paths.exists(_joined(name[:-1], cwd))]


def _names(folder: str, pattern: str, cwd: str) -> list[str]:
    try:
        names = sorted(os.listdir(_joined(folder, cwd)))
    except (OSError, ValueError):
        return []
    return [
        name for name in names if (name[0] != "." or pattern[0] == ".") and matches(name, pattern)
    ]


def _joined(name: str, cwd: str) -> str:
    return name if paths.is_absolute(name) else f"{cwd}/{name}"
