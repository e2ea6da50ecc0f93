"""Loads a package's extension module without running the package's Python code."""

from __future__ import annotations

import _imp
import _thread
import os
import sys
from importlib import import_module
from typing import Any

_loading = _thread.RLock()  # type: ignore[attr-defined, unused-ignore]


def find(package: str, name: str) -> str | None:
    """The file of the extension module `package.name`."""
    for folder in reversed(sys.path):  # site-packages comes last
        for suffix in _imp.extension_suffixes():
            if os.access(path := f"{folder}/{package}/{name}{suffix}", os.R_OK):
                return path
    return None


def load(package: str, name: str) -> Any:
    """`from package import name`."""
    full_name = f"{package}.{name}"
    with _loading:
        if full_name not in sys.modules:
            path = None if package in sys.modules else find(package, name)
            if not path or not (machinery := sys.modules.get("_frozen_importlib")):
                return import_module(full_name)
            module = _imp.create_dynamic(machinery.ModuleSpec(full_name, None, origin=path))
            _imp.exec_dynamic(module)
            module.__file__ = path
            sys.modules[full_name] = module
        return sys.modules[full_name]


def bash_parser() -> Any:
    """A tree-sitter parser for bash."""
    try:
        core, grammar = _tree_sitter_binding(), load("tree_sitter_bash", "_binding")
    except Exception:  # a release that is laid out otherwise, or wants more of the stand-ins
        core, grammar = import_module("tree_sitter"), import_module("tree_sitter_bash")
    return core.Parser(core.Language(grammar.language()))


def _tree_sitter_binding() -> Any:
    """It imports `re` for queries and `enum` for logging, which takes half as long as starting
    Python. We use neither, so a process that has not loaded them gives it stand-ins."""
    stand_in: Any = type(sys)("stand_in")
    stand_in.compile = stand_in.IntEnum = lambda *args: None
    absent = [name for name in ("re", "enum") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(absent, stand_in))
    try:
        return load("tree_sitter", "_binding")
    finally:
        for name in absent:
            del sys.modules[name]
