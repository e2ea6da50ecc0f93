"""Path patterns in gitignore syntax, matched without importing `pathspec` on a hook call."""

from secretgate.rules.cache import cached
from secretgate.rules.pattern import compile_quick
from secretgate.system import files, native, paths
from secretgate.system.places import Places


class Globs:
    """Patterns relative to the project; those that start with `~/` are relative to the home."""

    def __init__(self, patterns: list[str], places: Places) -> None:
        self._places = places
        key = repr(patterns)
        name = "globs-" + native.checksum(files.encode(key))
        rows = cached(places.cache, name, key, lambda: _translate(patterns)) if patterns else []
        self._rows = [(home, include, compile_quick(source)) for home, include, source in rows]

    def match(self, path: str) -> bool:
        """Whether the absolute `path` matches. End a folder's path with a slash."""
        for in_home, include, pattern in reversed(self._rows):
            base = self._places.home if in_home else self._places.root
            if paths.within(path, base) and pattern.search(paths.relative(path, base)):
                return include
        return False


def _translate(patterns: list[str]) -> list[tuple[bool, bool, str]]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    rows = []
    for pattern in patterns:
        in_home = pattern.startswith("~/")
        source, include = GitIgnoreSpecPattern.pattern_to_regex(pattern[in_home:])
        if source is not None:
            rows.append((in_home, bool(include), source))
    return rows
