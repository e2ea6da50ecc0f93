"""Times secretgate beside its peers, prints the table, and exits with 1 if a budget is missed.

The peers are optional. Install them in an environment of their own, and name its bin folder:

    pip install kingfisher-bin mcp-secret-sentinel
"""

import argparse
from pathlib import Path

from benchmarks import (
    chart,
    codex_filter,
    exposure,
    hooks,
    installs,
    monorepo,
    prompts,
    scan,
    stress,
    write_back,
)
from benchmarks.timing import Row

PARTS = {
    "codex-filter": codex_filter.measure,
    "exposure": exposure.measure,
    "hooks": hooks.measure,
    "installs": installs.measure,
    "monorepo": monorepo.measure,
    "prompts": prompts.measure,
    "scan": scan.measure,
    "stress": stress.measure,
    "write-back": write_back.measure,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", None, __doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=PARTS, action="append", help="default: every part")
    parser.add_argument("--peers", type=Path, metavar="BIN", help="the peers' bin folder")
    parser.add_argument("--rounds", type=int, default=40, help="runs of each hook sample")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the README's chart here")
    scan.configure(parser)
    exposure.configure(parser)
    options = parser.parse_args()
    if options.peers:
        options.peers = options.peers.resolve()
        options.kingfisher = options.peers / "kingfisher"

    rows = []
    print("| Group | Case | Result | Budget | Note |\n|---|---|---|---|---|")
    for part in options.only or PARTS:
        for row in PARTS[part](options):
            budget = "" if row.budget is None else f"{row.budget:.3g}{' MISSED' * row.missed}"
            cells = row.group, row.name, f"{row.value:.3g} {row.unit}", budget, row.note
            print(f"| {' | '.join(cells)} |", flush=True)
            rows.append(row)
    if options.chart:
        options.chart.write_text(chart.draw([panel for panel in _panels(rows) if panel[1]]))
    return int(any(row.missed for row in rows))


def _panels(rows: list[Row]) -> list[chart.Panel]:
    shown = ("everyday command", "clean 4 KB write", "blocked write")
    ours = [r for name in shown for r in rows if (r.group, r.name) == ("claude hook", name)]
    calls = [(f"secretgate, {row.name}", row.value) for row in ours]
    calls += [(row.name, row.value) for row in rows if row.group == "peer hooks"]
    scans = [(f"secretgate, {r.name}", r.value) for r in rows if r.unit == "x Kingfisher"]
    return [
        ("One hook call, in bare Python starts", calls),
        ("Scan time, as a share of Kingfisher's", scans and [*scans, ("Kingfisher", 1.0)]),
    ]


raise SystemExit(main())
