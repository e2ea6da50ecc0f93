"""Regular expressions that cost nothing until they are used, and little then."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from secretgate.startup import extensions, fast_regex
from secretgate.startup.process import checksum
from secretgate.startup.regex_programs import re_program, regex_program
from secretgate.system import files
from secretgate.system.cache import cached, versions_of
from secretgate.system.locations import Locations

if TYPE_CHECKING:  # at run time these only stand in annotations, so `regex` need not load
    from regex import Match as Match
    from regex import Pattern as Pattern
else:
    Match = Pattern = list

_store = {"folder": "", "regex": ""}  # the cache folder and the `regex` build, looked up once


def keep_patterns_in(folder: str) -> None:
    """Spares the first pattern the search for the user's cache folder."""
    _store["folder"] = folder


def cache_folder() -> str:
    _store["folder"] = _store["folder"] or Locations().cache
    return _store["folder"]


def _program(source: str, matcher: str, version: str, build: Callable[[], Any]) -> Any:
    name = f"patterns/{checksum(files.encode(source))}.{matcher}"
    return cached(cache_folder(), name, source + version, build)


def compile_pattern(source: str) -> Pattern[str]:
    """Compile with ASCII classes, through the cache, which spares a hook `import regex`.

    Give `sub` a function or a plain string: a template with backslashes imports the package.
    """
    if not _store["regex"] and (library := extensions.find("regex", "_regex")):
        _store["regex"] = versions_of([library])
    program = _program(source, "regex", _store["regex"], lambda: regex_program(source))
    pattern: Pattern[str] = fast_regex.load_regex(source, program)
    return pattern


def compile_quick(source: str) -> Pattern[str]:
    """The same on the interpreter's own matcher, which is already loaded and cheaper to call.

    It has no timeout and no `captures`. Syntax that `re` lacks goes to `regex`.
    """
    program = _program(source, "re", sys.version, lambda: re_program(source))
    pattern: Pattern[str] = fast_regex.load_re(source, program) or compile_pattern(source)
    return pattern


class _LazyPattern:
    def __init__(self, source: str, compile: Callable[[str], Pattern[str]]) -> None:
        self.pattern = source
        self._compile = compile
        self._compiled: Pattern[str] | None = None

    def __getattr__(self, name: str) -> Any:
        self._compiled = self._compiled or self._compile(self.pattern)
        value = self.__dict__[name] = getattr(self._compiled, name)
        return value


def lazy(source: str) -> Pattern[str]:
    """A pattern that is compiled on first use, for module-level constants."""
    return _LazyPattern(source, compile_pattern)  # type: ignore[return-value]


def quick(source: str) -> Pattern[str]:
    """A lazy pattern by `compile_quick`."""
    return _LazyPattern(source, compile_quick)  # type: ignore[return-value]
