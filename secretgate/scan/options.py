"""The options that `scan` and `baseline` share, and the objects that they call for."""

from argparse import ArgumentParser, Namespace

from secretgate.scan.inspector import Inspector
from secretgate.scan.results import Results
from secretgate.scan.source import Source
from secretgate.system import SecretgateError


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


def exclusions(args: Namespace, inspector: Inspector) -> list[list[str]]:
    return [inspector.config.ignore_paths, args.exclude]


def history(args: Namespace, inspector: Inspector, results: Results, revisions: str) -> Source:
    from secretgate.scan.blobs import History

    if any(word.startswith("-") for word in revisions.split()):
        raise SecretgateError("RANGE takes revisions, such as main..HEAD, and no options")
    baselined = {entry["path"] for entry in inspector.baseline.entries.values()}
    excluded = exclusions(args, inspector)
    return History(inspector.places, results, excluded, args.paths, revisions.split(), baselined)
