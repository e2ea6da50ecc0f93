"""Compiled patterns as plain data, which a later process loads without `re` or `regex`.

Importing `regex` would triple the cost of a hook call. Where a release offers no such data, or
does not take it back, the pattern is compiled by the public `regex.compile`.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

from secretgate.startup import extensions
from secretgate.startup.regex_programs import Program, compile_regex


def load_regex(source: str, program: Program) -> Any:
    try:
        return extensions.load("regex", "_regex").compile(*program or ())
    except (ImportError, AttributeError, TypeError, RuntimeError):
        return compile_regex(source)


def load_re(source: str, program: Program) -> Any:
    """None if there is no program, or this interpreter does not take it."""
    try:
        return import_module("_sre").compile(source, *program or ())
    except (ImportError, AttributeError, TypeError, RuntimeError):
        return None
