"""Show what the hooks blocked, masked or failed on in this project, newest last, and a summary.

A row's ID is for `secretgate allow`. The log holds no secret and no command.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter

from secretgate.cli import CLEAN
from secretgate.policy import audit
from secretgate.system import printable
from secretgate.system.locations import Locations

_COLUMNS = ("time", "host", "tool", "verdict", "rule", "name", "id", "path")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", type=int, default=20, metavar="N", help="rows to show (default: 20)")
    parser.add_argument("--all", action="store_true", help="every project, not only this one")
    parser.add_argument("--json", action="store_true", help="print every record as a JSON line")


def run(args: argparse.Namespace) -> int:
    locations = Locations()
    records = [r for r in audit.read(locations) if args.all or r.get("project") == locations.root]
    if args.json:
        print("".join(json.dumps(record) + "\n" for record in records), end="")
    elif not records:
        print("Nothing has been logged" + ("." if args.all else " in this project."))
    else:
        trial = [record for record in records if not record.get("enforced", True)]
        for record in trial:
            record["verdict"] = f"would {record.get('verdict')}"
        shown = [{"id": r.get("tag"), **r} for r in records[max(0, len(records) - args.n) :]]
        rows = [[printable(str(record.get(name, ""))) for name in _COLUMNS] for record in shown]
        _print_table([[name.upper() for name in _COLUMNS], *rows])
        print(f"\n{len(records)} records since {printable(str(records[0].get('time')))}")
        counts = Counter((str(r.get("verdict")), str(r.get("rule"))) for r in records)
        _print_table([[f"{n:>6}", *map(printable, kind)] for kind, n in counts.most_common()])
        if trial:
            values = len({record.get("tag") for record in trial} - {""})
            print(f"\nAudit mode or a pause let {len(trial)} through. Distinct values: {values}.")
    return CLEAN


def _print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
