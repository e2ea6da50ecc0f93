import random

import pytest

from secretgate.scan import chunks
from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.scan_results import ScanResults
from secretgate.system.locations import Locations
from tests.scan.helpers import private_key
from tests.support import fake, github_token


def leaks(pieces):
    results = ScanResults()
    FileScanner(Locations(), excerpts=True).scan("a.txt", iter(pieces), results, False)
    return results.bytes, [vars(leak) for leak in results.leaks]


@pytest.mark.parametrize("seed", range(12))
def test_chunking_changes_nothing(seed, monkeypatch):
    monkeypatch.setattr(chunks, "MARGIN", 2048)
    rng = random.Random(seed)
    fillers = ["\u65e5\u672c \U0001f511 " * 300, "plain words " * 90, "\n", "short\r\n" * 70]
    text = "start\n"
    for n in range(60):
        text += rng.choice(fillers) + rng.choice(
            [
                f" {github_token(n)} ",
                f"\n{github_token(n)} # gitleaks:allow\n",
                f'\ndb_password = "{fake("{alnum:20}", n)}"\n',
                "\n" + private_key(n),
            ]
        )
    data = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    size = rng.randrange(100, 9000)
    whole = leaks([data])
    assert len(whole[1]) == 60
    assert leaks(data[at : at + size] for at in range(0, len(data), size)) == whole


def test_a_table_keeps_its_header_in_every_chunk(monkeypatch):
    monkeypatch.setattr(chunks, "MARGIN", 2048)
    rows = "".join(f"user{n},{fake('{alnum:14}', n)}\r\n" for n in range(1500))
    data = f"Exported\r\n\r\nname,password\r\n{rows}".encode()
    whole = leaks([data])
    assert len(whole[1]) > 1400
    assert leaks(data[at : at + 5000] for at in range(0, len(data), 5000)) == whole
