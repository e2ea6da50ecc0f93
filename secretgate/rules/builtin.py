"""Where the built-in rules are, and when they have changed."""

from __future__ import annotations

import os

import ahocorasick

from secretgate.system import paths
from secretgate.system.cache import versions_of
from secretgate.system.locations import PACKAGE


def patterns_folder() -> str:
    """Inside the package in a wheel, beside it in a checkout."""
    folder = f"{PACKAGE}/patterns"
    return folder if paths.exists(folder) else f"{paths.parent(PACKAGE)}/patterns"


def pattern_files() -> list[str]:
    folder = patterns_folder()
    return sorted(f"{folder}/{name}" for name in os.listdir(folder) if name.endswith("toml"))


def builtin_version() -> str:
    """Text that changes when the built-in rules or what compiles them do."""
    compiler = [
        f"{PACKAGE}/rules/{name}.py" for name in ("compiler", "keywords", "merging", "schema")
    ]
    return versions_of([*pattern_files(), *compiler, ahocorasick.__file__])
