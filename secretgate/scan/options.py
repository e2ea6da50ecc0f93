"""The options that `scan` and `baseline` share, and the objects that they call for."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace

from secretgate.rules.globs import is_absolute_path
from secretgate.scan.file_scanner import FileScanner
from secretgate.system import paths
from secretgate.system.locations import Locations


def add_shared_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--no-ignore", action="store_true", help="also scan the files that git ignores")
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="GLOB",
        help="pass over these paths (gitignore syntax, from the project's root; repeatable)",
    )
    add("--no-archives", action="store_true", help="do not open archives and SQLite files")
    add("--entropy", action="store_true", help="also find random strings that nothing names")
    add("--detect-secrets", action="store_true", help="also run detect-secrets' plugins (slow)")
    add(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE",
        help="also run the detect-secrets plugins that this Python file defines (repeatable)",
    )
    add(
        "--jobs",
        "-j",
        type=int,
        default=0,
        metavar="N",
        help="processes (default: enough for every core)",
    )


def exclusions(args: Namespace, scanner: FileScanner) -> list[list[str]]:
    return [
        scanner.config.ignore_paths,
        [_from_root(x, scanner.locations) for x in args.exclude],
    ]


def _from_root(pattern: str, locations: Locations) -> str:
    """`./a`, `../a` and a full path mean what they mean to the shell."""
    if not (pattern.startswith(("./", "../")) or is_absolute_path(pattern, locations)):
        return pattern
    folder, _, name = paths.slashed(pattern).rstrip("/").rpartition("/")
    location = paths.lexical(name, paths.absolute(folder))
    if not paths.within(paths.parent(location), locations.root):
        return pattern
    path = paths.relative(location, locations.root)
    literal = re.sub(r"[][*?\\]", r"\\\g<0>", path) if paths.exists(location) else path
    return "/" + literal + "/" * pattern.endswith("/")
