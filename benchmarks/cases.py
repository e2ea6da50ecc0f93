"""Score masking on templated cases, over 20 seeds, with and without each case's file name."""

import argparse
from collections import Counter
from pathlib import Path

from secretgate import redact_text
from tests.engine.support import load, passes

SEEDS = range(20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?", default=Path(__file__).with_name("fresh_cases.jsonl"))
    cases = [case for seed in SEEDS for case in load(parser.parse_args().cases, seed)]
    secrets = sum(bool(case.secrets) for case in cases)
    for label, named in (("With file names", True), ("Without", False)):
        failed = [c for c in cases if not passes(c, redact_text(c.text, c.path if named else None))]
        missed = sum(bool(case.secrets) for case in failed)
        found, alarms = 1 - missed / secrets, (len(failed) - missed) / (len(cases) - secrets)
        print(f"{label}: {found:.1%} found, {alarms:.1%} false alarms")
        for id, count in Counter(case.id for case in failed).items():
            print(f"  {id}: {count} of {len(SEEDS)} seeds")


if __name__ == "__main__":
    main()
