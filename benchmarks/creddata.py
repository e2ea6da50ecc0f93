"""Score the default rules on Samsung's CredData, whose labels are by its authors.

LABELS holds labels.csv, repos.csv and the scorer creddata.py; CORPUS is what its `assemble` wrote.
The held-out third is the repositories whose names have the lowest SHA-256. Never tune on it.
"""

import argparse
import csv
import hashlib
import math
import runpy
from pathlib import Path

from secretgate import scan_text


def split(labels: Path) -> dict[str, set[str]]:
    with (labels / "repos.csv").open() as file:
        names = [row["repo"] for row in csv.DictReader(file)]
    names.sort(key=lambda name: hashlib.sha256(name.encode()).hexdigest())
    folders = [name.replace("/", "+") for name in names]
    third = math.ceil(len(folders) / 3)
    return {"tuning": set(folders[third:]), "held-out": set(folders[:third]), "all": set(folders)}


def flagged_lines(corpus: Path, paths: set[str]) -> set[tuple[str, int]]:
    lines = set()
    for path in paths:
        text = (corpus / path).read_text("utf-8")
        for finding in scan_text(text, path.partition("/")[2]):
            lines.add((path, text.count("\n", 0, finding.start) + 1))
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=["tuning", "held-out", "all"], default="tuning")
    args = parser.parse_args()
    scorer = runpy.run_path(str(args.labels / "creddata.py"))
    folders = split(args.labels)[args.part]
    rows = [r for r in scorer["read_labels"](args.labels) if r.path.partition("/")[0] in folders]
    found = flagged_lines(args.corpus, {row.path for row in rows})
    scorer["print_table"](scorer["score"](rows, found))


if __name__ == "__main__":
    main()
