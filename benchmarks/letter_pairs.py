"""Print the table of patterns/evidence/letter_pairs.toml from the words in some source trees."""

import argparse
import math
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

LETTERS = " abcdefghijklmnopqrstuvwxyz"
WORD = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z][a-z]{2,14}(?![a-z0-9+/])")
MIN_FILES = 3  # a rarer word may be a piece of encoded data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    words: Counter[str] = Counter()
    for folder in parser.parse_args().folders:
        for path in folder.rglob("*.py"):
            words.update({word.lower() for word in WORD.findall(path.read_text("latin-1"))})
    pairs: Counter[tuple[str, str]] = Counter()
    for word, files in words.items():
        if files >= MIN_FILES:
            pairs.update(dict.fromkeys(pairwise(f" {word} "), math.isqrt(files)))
    for first in LETTERS:
        total = sum(pairs[first, second] + 1 for second in LETTERS)
        bits = [round(math.log2(total / (pairs[first, second] + 1))) for second in LETTERS]
        print(" ".join(f"{min(cost, 12):2}" for cost in bits))


if __name__ == "__main__":
    main()
