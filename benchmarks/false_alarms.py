"""Count the files that are flagged in trees of ordinary source, tests and docs aside.

Every flagged file counts, even one that does hold a credential. `--list` shows them, masked.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from secretgate import redact_text, scan_text
from secretgate.engine.file_kinds import is_illustrative
from secretgate.engine.masks import MASK_START


def text_files(folder: Path) -> Iterator[tuple[str, str]]:
    """Each text file's relative path and content."""
    for path in sorted(folder.rglob("*")):
        if ".git" not in path.parts and path.is_file() and not path.is_symlink():
            data = path.read_bytes()
            if data and b"\0" not in data:
                yield path.relative_to(folder).as_posix(), data.decode("utf-8", "replace")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true")
    args = parser.parse_args()
    total = flagged = 0
    for folder in args.folders:
        for path, text in text_files(folder):
            if is_illustrative(path):
                continue
            total += 1
            if scan_text(text, path):
                flagged += 1
                if args.list:
                    line = next(x for x in redact_text(text, path).split("\n") if MASK_START in x)
                    start = max(0, line.index(MASK_START) - 60)
                    print(f"{folder.name}/{path}: {line[start : start + 120].strip()}")
    print(f"{flagged} of {total} files flagged: {1000 * flagged / total:.2f} in 1,000")


if __name__ == "__main__":
    main()
