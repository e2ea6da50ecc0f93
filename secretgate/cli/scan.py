"""Find secrets in files, folders or stdin. Exits 0 if clean, 1 with findings, 2 on an error."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from secretgate.cli import CLEAN, FOUND
from secretgate.engine.bulk import BulkEngine
from secretgate.engine.scan import Engine
from secretgate.policy.excuses import has_pragma
from secretgate.rules.config import Config, config_texts
from secretgate.system import files, native, paths, printable
from secretgate.system.places import Places


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", default=["."])
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(args: Namespace) -> int:
    places = Places()
    config = Config.of(places, config_texts(places))
    engine = BulkEngine(
        Engine(config, disabled=config.disabled_rules, deny_words=True), places.cache
    )
    rows = []
    for name, data in _contents(args.paths):
        path = paths.relative(paths.absolute(name), places.root)
        text, findings = engine.scan(files.encode(files.decode(data)), path)
        rows += [
            {
                "path": path,
                "line": text.count("\n", 0, f.start) + 1,
                "column": f.start - text.rfind("\n", 0, f.start),
                "end_line": text.count("\n", 0, f.end) + 1,
                "end_column": f.end - text.rfind("\n", 0, f.end),
                "rule": f.rule,
                "confidence": f.confidence,
                "fingerprint": native.digest(files.encode(path + f.value(text)), 16),
            }
            for f in findings
            if not has_pragma(text, f)
        ]
    if args.format == "json":
        print(json.dumps({"version": 1, "findings": rows, "skipped": []}))
    else:
        for row in rows:
            print(printable("{path}:{line}:{column}: {rule} ({confidence})".format_map(row)))
    return FOUND if rows else CLEAN


def _contents(names: list[str]) -> Iterator[tuple[str, bytes]]:
    for name in names:
        if name == "-":
            yield name, sys.stdin.buffer.read()
        elif not os.path.isdir(name):
            yield name, files.read_bytes(name) or b""
        for folder, folders, entries in os.walk(name):
            folders[:] = sorted(set(folders) - {".git", "__pycache__"})
            yield from _contents([f"{folder}/{entry}" for entry in sorted(entries)])
