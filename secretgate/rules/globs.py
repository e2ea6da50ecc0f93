"""Path patterns in gitignore syntax, matched without importing `pathspec` on a hook call."""

from __future__ import annotations

from secretgate.rules.pattern import compile_quick
from secretgate.startup.process import checksum
from secretgate.system import SecretgateError, files, paths, printable
from secretgate.system.cache import cached
from secretgate.system.locations import Locations


class Globs:
    """Patterns relative to the project; those that start with `~/` are relative to the home."""

    def __init__(self, patterns: list[str], locations: Locations, root: str = "") -> None:
        self._home, self._root = locations.home, root or locations.root
        patterns = [_anchored(pattern) for pattern in patterns]
        key = repr(patterns)
        name = "globs-" + checksum(files.encode(key))
        rows = cached(locations.cache, name, key, lambda: _translate(patterns)) if patterns else []
        self._rows = [(home, include, compile_quick(source)) for home, include, source in rows]

    def match(self, path: str) -> bool:
        """Whether the absolute `path` matches. End a folder's path with a slash."""
        for in_home, include, pattern in reversed(self._rows):
            base = self._home if in_home else self._root
            if paths.within(path, base) and pattern.search(paths.relative(path, base)):
                return include
        return False


def is_absolute_path(pattern: str, locations: Locations) -> bool:
    """Whether a pattern can only mean a place in the project or the home by its full path."""
    pattern = paths.slashed(pattern)
    if "/" not in pattern or not paths.is_absolute(pattern):
        return False
    if paths.exists(f"{locations.root}/{pattern.split('/')[1]}"):
        return False
    folder = paths.absolute(paths.parent(pattern.rstrip("/")))
    return paths.within(folder, locations.root) or paths.within(folder, locations.home)


def _anchored(pattern: str) -> str:
    """To git, `./a` matches nothing. Whoever writes it means `/a`."""
    if not pattern.startswith(("./", "!./")):
        return pattern
    sign, _, rest = pattern.partition("./")
    return f"{sign}/{rest or '*'}"


def _translate(patterns: list[str]) -> list[tuple[bool, bool, str]]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    from secretgate.rules.schema import glob_problems

    if problem := next(glob_problems(patterns), None):
        raise SecretgateError(printable(problem))
    rows = []
    for pattern in patterns:
        in_home = pattern.startswith("~/")
        source, include = GitIgnoreSpecPattern.pattern_to_regex(pattern[in_home:])
        if source is not None:
            rows.append((in_home, bool(include), source))
    return rows
