"""Compiles a pattern to the plain data that `fast_regex` loads."""

from __future__ import annotations

import re
import sys
import warnings
from importlib import import_module
from typing import Any, TypeAlias

Program: TypeAlias = tuple[Any, ...] | None


def compile_regex(source: str) -> Any:
    """`regex.compile`, with ASCII classes."""
    regex = import_module("regex")
    return regex.compile(source, regex.ASCII)


def regex_program(source: str) -> Program:
    return tuple(getattr(compile_regex(source), "_pickled_data", ())) or None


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
