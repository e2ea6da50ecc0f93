"""Print the table of patterns/evidence/character_pairs.toml from some source trees."""

import argparse
import math
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from secretgate.rules.entropy import surprise

CHARACTERS = "".join(map(chr, range(ord("!"), ord("~") + 1)))
RUN = re.compile(r"[!-~]{4,200}")
LETTERS_AND_DIGITS = re.compile(r"[A-Za-z\d]{8,}")
MOST_BYTES = 200_000  # a larger file holds data
ENCODED_BITS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    pairs: Counter[tuple[str, str]] = Counter()
    for folder in parser.parse_args().folders:
        for run in written_runs(folder):
            pairs.update(pairwise(run))
    for first in CHARACTERS:
        total = sum(pairs[first, second] + 1 for second in CHARACTERS)
        bits = [round(math.log2(total / (pairs[first, second] + 1))) for second in CHARACTERS]
        print("".join(f"{min(cost, 12):x}" for cost in bits))


def written_runs(folder: Path) -> list[str]:
    """The different stretches between spaces that hold a symbol, and no encoded data."""
    runs: set[str] = set()
    for path in folder.rglob("*"):
        is_small = path.is_file() and path.stat().st_size < MOST_BYTES
        if is_small and (data := path.read_bytes()).isascii():
            runs.update(RUN.findall(data.decode()))
    return [run for run in runs if not run.isalnum() and not is_encoded(run)]


def is_encoded(run: str) -> bool:
    return any(surprise(word) > ENCODED_BITS for word in LETTERS_AND_DIGITS.findall(run))


if __name__ == "__main__":
    main()
