"""Regular expressions that cost nothing until they are used, and little then."""

from secretgate.rules.cache import cached, versions_of
from secretgate.system import files, native
from secretgate.system.places import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from regex import Pattern

_store: list[str] = []  # the cache folder and the `regex` build, looked up once


def compile_pattern(source: str) -> "Pattern[str]":
    """Compile with ASCII classes, through the cache, which spares a hook `import regex`.

    Give `sub` a function or a plain string: a template with backslashes imports the package.
    """
    if not _store:
        library = native.find_extension("regex", "_regex")
        _store[:] = Places().cache, versions_of([library.origin]) if library else ""
    name = "patterns/" + native.checksum(files.encode(source))
    program = cached(_store[0], name, source + _store[1], lambda: native.regex_program(source))
    pattern: Pattern[str] = native.regex_from_program(program)
    return pattern


class _LazyPattern:
    def __init__(self, source: str) -> None:
        self.pattern = source
        self._compiled: Pattern[str] | None = None

    def __getattr__(self, name: str) -> "Any":
        self._compiled = self._compiled or compile_pattern(self.pattern)
        value = self.__dict__[name] = getattr(self._compiled, name)
        return value


def lazy(source: str) -> "Pattern[str]":
    """A pattern that is compiled on first use, for module-level constants."""
    return _LazyPattern(source)  # type: ignore[return-value]
