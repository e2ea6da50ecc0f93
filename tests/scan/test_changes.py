import random

import pytest

from secretgate.scan import byte_detector
from secretgate.scan.changes import changed_text
from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.git_sources import History
from secretgate.scan.run import scan
from secretgate.scan.scan_results import ScanResults
from secretgate.system.locations import Locations
from tests.scan.helpers import commit, private_key
from tests.support import fake, github_token


def prose(rng, count):
    return [f"note {rng.random()} here\n" if n % 9 else "\n" for n in range(count)]


def history_leaks():
    history = History(Locations(), ScanResults(), [], [], [], FileScanner(Locations()))
    leaks = scan(history, FileScanner(Locations())).leaks
    return [(x.path, x.line, x.fingerprint, x.commit.id, x.suppressed_by) for x in leaks]


@pytest.mark.parametrize("seed", range(30))
def test_every_new_stretch_is_kept_with_its_context(seed):
    rng = random.Random(seed)
    lines = prose(rng, 3000)
    old = "".join(lines).encode()
    for _ in range(rng.randrange(1, 6)):
        at, source = rng.randrange(len(lines)), rng.randrange(len(lines))
        added = rng.choice([[], prose(rng, 3), lines[source : source + 40]])
        lines[at : at + rng.randrange(30)] = added
    new = "".join(lines).encode()
    changed = changed_text(old, new)
    assert changed is not None
    stretches = [new[at : at + 500] for at in range(0, len(new), 100)]
    assert all(stretch in changed or stretch in old for stretch in stretches)


@pytest.mark.parametrize("bulk_bytes", [0, 1 << 40])
def test_scanning_only_the_changes_loses_nothing(box, monkeypatch, bulk_bytes):
    monkeypatch.setattr(byte_detector, "BULK_BYTES", bulk_bytes)
    rng = random.Random(0)
    box.git("init", "-q")
    lines = prose(rng, 900)
    table = "name,password\n" + "mira,\n\n" * 2000
    manifest = "kind: Secret\n" + "# nothing\n\n" * 2000 + "data:\n  user: bWlyYQ==\n"
    commit(box, {"a.csv": table, "a.yaml": manifest})
    for n in range(12):
        additions = [f"{github_token(n)}\n", private_key(n), "clean\n", "clean too\n"]
        lines.insert(rng.randrange(len(lines)), additions[n % 4])
        commit(box, {"a.md": "".join(lines)})
    box.git("mv", "a.md", "b.md")
    value = fake("{alnum:24}")
    commit(box, {"a.csv": f"{table}ana,{value}\n", "a.yaml": f"{manifest}  other: {value}\n"})

    quick = history_leaks()
    assert [leak[0] for leak in quick] == ["a.csv", *["a.md"] * 6, "a.yaml"]
    monkeypatch.setattr(History, "has_versions", False)
    assert history_leaks() == quick


@pytest.mark.parametrize("seed", range(3))
def test_branches_that_take_turns_lose_nothing(box, monkeypatch, seed):
    rng = random.Random(seed)
    token = github_token(seed)
    start = [*prose(rng, 200), f"{token}  # gitleaks:allow\n" * (seed == 0), *prose(rng, 200)]
    start += [private_key(seed, 30), *prose(rng, 200), f"{github_token(9)}\n"]
    box.git("init", "-q")
    commit(box, {"a.md": "".join(start)})
    branches = {name: list(start) for name in ("one", "two")}
    for name in branches:
        box.git("branch", name)
    for n in range(16):
        name, lines = rng.choice(list(branches.items()))
        at = rng.choice([200, 401, len(lines), rng.randrange(len(lines))])
        lines.insert(at, rng.choice([f"{github_token(20 + n % 5)}\n", f"clean {n}\n"]))
        text = "".join(lines)
        if n % 4 == 3:  # far from the key's header and from its end
            middle = private_key(seed, 30).split("\n")[15]
            text = text.replace(middle, middle[::-1]).replace("  # gitleaks:allow", "")
        box.git("checkout", "-q", name)
        commit(box, {"a.md": text})
    quick = history_leaks()
    assert len(quick) > 4
    monkeypatch.setattr(History, "has_versions", False)
    assert history_leaks() == quick


def test_a_value_added_to_a_file_of_several_pieces_is_found_on_its_line(box):
    lines = prose(random.Random(0), 60_000)
    box.git("init", "-q")
    commit(box, {"lock.json": "".join(lines)})
    lines.insert(50_000, f"{github_token(1)}\n")
    commit(box, {"lock.json": "".join(lines)})
    assert [leak[:2] for leak in history_leaks()] == [("lock.json", 50_001)]


def test_rows_are_found_far_from_the_table_that_an_earlier_commit_defined(box):
    box.git("init", "-q")
    gap = "".join(prose(random.Random(0), 200))
    rows = [f"({n}, 'user{n}', NULL),\n" for n in range(200)]
    start = f"CREATE TABLE users (id INT, login TEXT, password TEXT);\n{gap}"
    commit(box, {"seed.sql": start})
    for seed in (1, 2):
        rows.append(fake("(900, 'mira', 'Qz7k{alnum:14}'),\n", seed))
        commit(box, {"seed.sql": f"{start}INSERT INTO users VALUES\n{''.join(rows)}(0, '', '');\n"})
    assert [line for _, line, *_ in sorted(history_leaks())] == [403, 404]
