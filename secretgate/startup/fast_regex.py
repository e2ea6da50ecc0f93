"""Compiled patterns as plain data, which a later process loads without `re` or `regex`.

Importing `regex` would triple the cost of a hook call. Where a release offers no such data, or
does not take it back, the pattern is compiled by the public `regex.compile`.
"""

from __future__ import annotations

import re
import sys
import warnings
from importlib import import_module
from typing import Any, TypeAlias

from secretgate.startup import extensions

Program: TypeAlias = tuple[Any, ...] | None


def compile_regex(source: str) -> Any:
    """`regex.compile`, with ASCII classes."""
    regex = import_module("regex")
    return regex.compile(source, regex.ASCII)


def regex_program(source: str) -> Program:
    return tuple(getattr(compile_regex(source), "_pickled_data", ())) or None


def load_regex(source: str, program: Program) -> Any:
    try:
        return extensions.load("regex", "_regex").compile(*program or ())
    except (ImportError, AttributeError, TypeError, RuntimeError):
        return compile_regex(source)


def re_program(source: str) -> Program:
    """What `re.compile` hands to `_sre.compile` after the source; None if `re` lacks the syntax."""
    if sys.version_info < (3, 11, 5) and re.search(r"\)(?:[*+?]|\{[\d,]+\})\+|\(\?>", source):
        return None  # these releases get a possessive repeat of a group wrong
    try:
        parser, compiler = vars(re)["_parser"], vars(re)["_compiler"]
        with warnings.catch_warnings(action="error"):
            parsed = parser.parse(source, re.ASCII)
            code = [int(step) for step in compiler._code(parsed, re.ASCII.value)]
        state = parsed.state
        by_number = {number: name for name, number in state.groupdict.items()}
        names_in_order = tuple([by_number.get(number) for number in range(state.groups)])
        return int(state.flags), code, state.groups - 1, state.groupdict, names_in_order
    except Exception:
        return None


def load_re(source: str, program: Program) -> Any:
    """None if there is no program, or this interpreter does not take it."""
    try:
        return import_module("_sre").compile(source, *program or ())
    except (ImportError, AttributeError, TypeError, RuntimeError):
        return None
