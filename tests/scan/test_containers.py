import bz2
import gzip
import io
import json
import lzma
import random
import sqlite3
import tarfile
import zipfile

import pytest

from secretgate.scan.containers import container_format, limits
from secretgate.scan.containers.unpacker import Unpacker
from tests.scan.helpers import commit, found, private_key, scan, skipped
from tests.support import fake, github_token

A, B = (f'key = "{github_token(seed)}"\n' for seed in range(2))
PASSWORD = fake("{alnum:14}")


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, format=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w", format=format) as archive:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(as_bytes(content))
            archive.addfile(header, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def encrypted(data):
    """The flag alone, on the first member."""
    at = data.index(b"PK\1\2") + 8
    return data[:at] + b"\1" + data[at + 1 :]


def database(script):
    connection = sqlite3.connect(":memory:")
    connection.executescript(script)
    return connection.serialize()


def unpacked(data, size=1 << 20):
    unpacker = Unpacker(lambda path: False)
    pieces = (data[at : at + size] for at in range(0, len(data), size))
    members = unpacker.files("a", container_format(data, "a"), pieces, None)
    return {path: b"".join(content) for path, content in members}, unpacker.problems


MEMBERS = {"./conf/a": A, "empty": "", "b" * 150: b"\1" * 3_000_000, "../up": "x"}
PACKED = {
    **{f"zip {method}": zipped(MEMBERS, method) for method in (0, 8, 12, 14)},
    "runnable jar": b"#!/bin/sh\nexec java -jar $0\n" + zipped(MEMBERS),
    "tar": tarred(MEMBERS, tarfile.GNU_FORMAT),
    "joined": b"".join(gzip.compress(tarred({name: x})) for name, x in MEMBERS.items()),
    "bzip2": bz2.compress(tarred(MEMBERS)),
    "xz": lzma.compress(tarred(MEMBERS), preset=0),
}


@pytest.mark.parametrize("kind", PACKED)
def test_each_format_gives_every_byte(kind):
    expected = {"a!conf/a": A.encode(), "a!" + "b" * 150: b"\1" * 3_000_000, "a!up": b"x"}
    assert unpacked(PACKED[kind]) == unpacked(PACKED[kind], 1000) == (expected, [])


@pytest.mark.parametrize("pack", [zipped, lambda members: gzip.compress(tarred(members))])
def test_damage_is_reported_or_changes_no_content(pack):
    data, rng = pack({"one": A * 9, "two": B * 9}), random.Random(0)
    whole = list(unpacked(data)[0].values())
    for _ in range(300):
        at = rng.randrange(4, len(data))
        changed = data[:at] + rng.choice([b"", rng.randbytes(1) + data[at + 1 :]])
        members, problems = unpacked(changed)
        assert problems or list(members.values()) == whole, at


def test_a_saved_image_is_read_through_every_level(box):
    jar = zipped({"BOOT-INF/lib/x.jar": zipped({".pgpass": f"db:5432:app:app:{PASSWORD}\n"})})
    layer = gzip.compress(tarred({"app.jar": jar, "log.gz": gzip.compress(b"\n" + B.encode())}))
    box.write("image.tar", tarred({"blobs/sha256/12ab": layer, "blobs/sha256/34cd": A}))
    expected = [
        ("image.tar!blobs/sha256/12ab!app.jar!BOOT-INF/lib/x.jar!.pgpass", 1),
        ("image.tar!blobs/sha256/12ab!log.gz!log", 2),
        ("image.tar!blobs/sha256/34cd", 1),
    ]
    assert found(box) == expected
    assert skipped(box, "--no-archives") == {"image.tar": "binary"}
    box.git("init", "-q")
    box.git("add", ".")
    assert found(box, "--staged") == expected
    commit(box, {})
    commit(box, {"image.tar": tarred({"blobs/sha256/34cd": A + A})})
    assert found(box, "--history") == expected


def nested(depth):
    return zipped({"z": nested(depth - 1)}) if depth else A


@pytest.mark.parametrize(
    ("data", "reason", "findings"),
    [
        (encrypted(zipped({"locked": A, "open": B})), "encrypted", 1),
        (zipped({"a": A})[:-30], "damaged", 0),
        (tarred({"a": A, "b": B})[:1100], "damaged", 1),
        (tarred({"a": A})[:1024] + b"?" * 512, "damaged", 1),
        (gzip.compress(A.encode() * 2 + b"\n" * 999)[:-9], "damaged", 2),
        (b"7z\xbc\xaf\x27\x1c\0\4", "unsupported compression (7z)", 0),
        (nested(limits.MAX_DEPTH + 1), "depth limit", 0),
        (b"SQLite format 3\0" + b"\7" * 999, "damaged", 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_listed_and_fails_only_if_named(box, data, reason, findings):
    box.write("a", data)
    status, report = scan(box)
    assert (status, len(report["findings"])) == (min(findings, 1), findings)
    assert [reason in row["reason"] for row in report["skipped"]] == [True]
    assert reason in box.run("scan").stdout
    assert scan(box, "a")[0] == 2


def test_bombs_end_at_the_limits(monkeypatch):
    monkeypatch.setattr(limits, "RATIO_ALLOWANCE", 1 << 20)
    monkeypatch.setattr(limits, "MAX_IN_MEMORY", 1 << 20)
    zeros, too_compressed = bytes(8 << 20), [("a", limits.TOO_COMPRESSED)]
    assert unpacked(gzip.compress(tarred({"z": zeros})))[1] == too_compressed
    assert unpacked(zipped({"z": zeros, "a": A})) == ({"a!a": A.encode()}, too_compressed)
    wide = zipped(dict.fromkeys(map(str, range(99)), zipped({"z": bytes(500_000)})))
    assert {why for _, why in unpacked(zipped({"wide": wide}))[1]} == {limits.TOO_COMPRESSED}
    large = tarred({"b": zipped({"z": zeros}, zipfile.ZIP_STORED), "a": A})
    assert unpacked(large) == ({"a!a": A.encode()}, [("a!b", limits.TOO_LARGE)])
    assert list(unpacked(nested(limits.MAX_DEPTH))[0].values()) == [A.encode()]


@pytest.mark.parametrize("pattern", ["fixtures/", "*.pem", "/a.zip/fixtures", "a.zip!fixtures/*"])
def test_ignore_paths_reach_inside(box, pattern):
    box.write("a.zip", zipped({"fixtures/k.pem": private_key(), "kept": A}))
    box.write(".secretgate.toml", f'ignore_paths = ["{pattern}"]\n')
    assert found(box) == [("a.zip!kept", 1)]


def test_baselines_reach_inside(box):
    def entries(*args):
        box.run("baseline", *args)
        saved = json.loads((box.project / ".secretgate.baseline").read_text())
        return [entry["path"] for entry in saved["entries"]]

    box.write("a!.zip", zipped({"one": A, "two": B}))
    both = ["a!.zip!one", "a!.zip!two"]
    assert entries() == entries("--prune") == entries("--prune", "--no-archives") == both
    assert found(box) == []
    box.write("a!.zip", encrypted(zipped({"one": A})))
    assert entries("--prune") == both
    box.write("a!.zip", zipped({"one": A + B}))
    assert entries("--prune") == both[:1]
    assert found(box) == [("a!.zip!one", 2)]


def test_documents_are_read_as_their_reader_sees_them(box):
    token = github_token()
    runs = f"<w:r><w:t>{token[:9]}</w:t></w:r><w:proofErr/><w:r><w:t>{token[9:]}</w:t></w:r>"
    box.write("a.docx", zipped({"word/document.xml": f"<w:p>Notes</w:p><w:p>{runs}</w:p>"}))
    strings = ["user", "host", "password", "mira", "db1", PASSWORD, token]
    cells = [f'<c r="{"ABC"[n % 3]}{n // 3 + 1}" t="s"><v>{n}</v></c>' for n in range(6)]
    sheet = f'<row r="1">{"".join(cells[:3])}</row><row r="2">{"".join(cells[3:])}</row>'
    shared = "".join(f"<si><t>{text}</t></si>" for text in strings)
    box.write("b.xlsx", zipped({"xl/sharedStrings.xml": shared, "xl/worksheets/s.xml": sheet}))
    assert found(box) == [
        ("a.docx!word/document.xml", 2),
        ("b.xlsx!xl/sharedStrings.xml", 7),
        ("b.xlsx!xl/worksheets/s.xml", 2),
    ]


def test_a_documents_table_keeps_its_columns(box):
    def row(space, *cells):
        cells = [f"<{space}:tc>{cell}</{space}:tc>" for cell in cells]
        return f"<{space}:tr>{''.join(cells)}</{space}:tr>"

    def text(space, *lines):
        return "".join(f"<{space}:p>{line}</{space}:p>" for line in lines)

    word = row("w", *[text("w", name) for name in ("Notes", "Team", "Password")])
    word += row("w", text("w", "old", "unused"), "<w:p/>", text("w", PASSWORD))
    box.write("a.docx", zipped({"word/document.xml": word}))
    slide = "<a:tableStyleId>{5C22544A}</a:tableStyleId>"
    for cells in ("Login", "Password"), ("mira", PASSWORD):
        slide += row("a", *[f"{text('a', cell)}</a:txBody><a:tcPr marL='9'/>" for cell in cells])
    box.write("b.pptx", zipped({"ppt/slides/slide1.xml": slide}))
    cell, empty = "<table:table-cell>%s</table:table-cell>", '<table:table-cell table:%s="2"/>'
    names = "".join(cell % text("text", name) for name in ("User", "Team", "Room", "Password"))
    values = cell % text("text", "mira") + empty % "number-columns-repeated"
    sheet = f"{names}</table:table-row>{values}{cell % text('text', PASSWORD)}</table:table-row>"
    box.write("c.ods", zipped({"mimetype": "x", "content.xml": sheet}))
    assert [path.partition("!")[0] for path, _ in found(box)] == ["a.docx", "b.pptx", "c.ods"]


def test_sqlite_tables_are_members_and_rows_are_lines(box):
    data = database(f"""
        CREATE TABLE users (id INTEGER PRIMARY KEY, name, password, photo);
        INSERT INTO users VALUES (1, 'a', NULL, x'00ff0000'), (7, 'b', '{PASSWORD}', NULL);
        CREATE TABLE "my ""settings" (key PRIMARY KEY, value) WITHOUT ROWID;
        INSERT INTO "my ""settings" VALUES ('smtp_password', '{PASSWORD}'), ('theme', 'dark');
        CREATE TABLE files (body);
        INSERT INTO files VALUES (CAST('{private_key()}' AS BLOB)), ('{A}');
        CREATE VIEW again AS SELECT * FROM users;
    """)
    box.write("a.db", data)
    box.write("b.zip", zipped({"a.db": data}))
    places = [("a.db!files", 1), ("a.db!files", 2), ('a.db!my "settings', 1), ("a.db!users", 2)]
    assert found(box) == places + [("b.zip!" + path, line) for path, line in places]


def test_a_column_of_keys_counts_in_a_table_that_is_named_for_secrets(box):
    script = "CREATE TABLE {0} (key, created); INSERT INTO {0} VALUES ('{1}', 'today');"
    tables = "api_keys", "authtoken_token", "cache", "cache_keys", "uploads"
    box.write("a.db", database("".join(script.format(x, fake("{hex:40}")) for x in tables)))
    assert found(box) == [("a.db!api_keys", 1), ("a.db!authtoken_token", 1)]


def test_rows_in_the_write_ahead_log_are_found_and_no_file_changes(box):
    connection = sqlite3.connect(box.home / "a.db")
    connection.executescript(
        f"PRAGMA journal_mode=WAL; CREATE TABLE t (x); INSERT INTO t VALUES ('{A}');"
    )
    names = "a.db", "a.db-wal", "a.db-shm"
    copies = {box.write(n, data := (box.home / n).read_bytes()): data for n in names}
    assert found(box, str(box.home / "a.db")) == found(box) == [("a.db!t", 1)]
    assert {path: path.read_bytes() for path in box.project.iterdir()} == copies
    (box.project / "a.db-shm").unlink()
    assert [path for path, _ in found(box)] == ["a.db-wal!pages"]
    assert len(list(box.project.iterdir())) == 2
    connection.close()


def test_a_zips_comments_are_read():
    with zipfile.ZipFile(buffer := io.BytesIO(zipped({"b": "x"})), "a") as archive:
        archive.comment = A.encode()
    assert unpacked(buffer.getvalue()) == ({"a!b": b"x", "a!(comments)": A.encode()}, [])
