"""Reads the data in patterns/evidence/, through the cache. A clean call needs none of it."""

from __future__ import annotations

import tomllib
from collections.abc import Callable
from typing import Any

from secretgate.rules.builtin import patterns_folder
from secretgate.rules.pattern import cache_folder
from secretgate.startup.process import checksum
from secretgate.system import files
from secretgate.system.cache import cached, versions_of
from secretgate.system.locations import PACKAGE

_loaded: dict[str, Any] = {}


def evidence_file(name: str, prepare: Callable[[dict[str, Any]], Any] = dict) -> Any:
    """What `prepare` makes of patterns/evidence/NAME.toml."""
    if name not in _loaded:
        path = f"{patterns_folder()}/evidence/{name}.toml"
        _loaded[name] = cached(
            cache_folder(),
            f"{name}-{checksum(files.encode(PACKAGE))}",
            versions_of([path, f"{PACKAGE}/rules/entropy.py"]),  # it prepares one of them
            lambda: prepare(tomllib.loads(files.read_text(path) or "")),
        )
    return _loaded[name]
