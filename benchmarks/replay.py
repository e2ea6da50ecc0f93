"""Replay whole repositories through the hooks: each file is read by name, and written anew.

Every masked or blocked file counts, even one that does hold a credential. `--list` shows them,
masked. Nothing is written to the repositories, and the hooks get an empty home folder.
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.false_alarms import text_files
from benchmarks.planted import add_inventory_option, use_inventory
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.rules.config import Config
from secretgate.rules.rule import HIGH
from secretgate.system.locations import Locations


def replay(folder: Path, empty: Path) -> dict[str, Verdict | None]:
    """Each file's first verdict."""
    verdicts = {}
    reader, writer = Gate(Locations(str(folder))), Gate(Locations(str(empty)))
    for path, text in text_files(folder):
        read = Call("read_file", {}, str(folder), reads=[path])
        write = Call("write_file", {}, str(empty), changes=[Change(path, text)])
        verdicts[path] = reader.after(read, text) or writer.before(write)
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true")
    add_inventory_option(parser)
    args = parser.parse_args()
    total, rules = 0, Counter[str]()
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as empty:
        os.environ.clear()
        os.environ.update(HOME=home, USERPROFILE=home)
        use_inventory(args.inventory, Path(home))
        for folder in args.folders:
            for path, verdict in replay(folder.resolve(), Path(empty).resolve()).items():
                total += 1
                if verdict:
                    rules[verdict.hits[0].rule] += 1
                if verdict and args.list:
                    text = str(verdict.output or "")
                    start = max(0, text.find("[REDACTED:") - 50)
                    print(
                        f"{folder.name}/{path}: {verdict.hits[0].rule} {text[start : start + 80]!r}"
                    )
        certain = {rule.id for rule in Config.default().rules() if rule.confidence == HIGH}
    stopped = rules.total()
    unsure = sum(count for rule, count in rules.items() if rule not in certain)
    print(f"{stopped} of {total} files masked or blocked: {300 * stopped / total:.2f} in 300")
    print(
        f"{unsure} of them for no private key or vendor's format: {300 * unsure / total:.2f} in 300"
    )
    print(", ".join(f"{rule} {count}" for rule, count in rules.most_common()))


if __name__ == "__main__":
    main()
