import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from tests.exposure.homes import (
    CLAUDE,
    CODEX,
    OPENCODE,
    database,
    holders,
    listed,
    said,
    save,
    scrub,
    stripe_key,
)
from tests.support import fake

KEY = stripe_key()
PARTS = "CREATE TABLE part(id TEXT PRIMARY KEY, data TEXT);"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def part(id, text):
    return "INSERT INTO part VALUES(?, ?)", id, json.dumps({"type": "text", "text": text})


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


@contextmanager
def running(box, code, *arguments, name="program.py"):
    """A process that has run `code`, and waits."""
    script = box.write(
        box.home / name, f"import sys, os, sqlite3\n{code}\nprint(flush=True)\ninput()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script, *arguments], env=box.env, **pipes) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(("answer", "status"), [("", 2), ("\n", 1), ("no\n", 1), ("y\n", 0)])
def test_it_asks_first(box, answer, status):
    path = save(box, CLAUDE, said(KEY))
    done = box.run("exposure", "--scrub", stdin=answer)
    assert done.returncode == status and "Mask 1 secret in 1 file?" in done.stdout
    assert (KEY in path.read_text()) == bool(status)


def test_only_the_secret_changes(box):
    line = '{ "n": 1.10, "big":1e400, "a":"\\u00e9\\/", "message" : "é \\ud83d %s\\n" }\r\n'
    path = box.write(box.home / CLAUDE, b"not json \xff\n" + (line % KEY).encode())
    path.chmod(0o640)
    os.utime(path, ns=(10**18, 10**18 + 1))
    mask = box.run("redact", stdin=KEY).stdout
    done = box.run("exposure", "--scrub", "--yes", "--json")
    assert path.read_bytes() == b"not json \xff\n" + (line % mask).encode()
    assert (path.stat().st_mode & 0o777, path.stat().st_mtime_ns) == (0o640, 10**18 + 1)
    assert len(json.loads(done.stdout)["secrets"]) == 1
    assert "Scrubbing is not rotating" in done.stderr and os.listdir(path.parent) == [path.name]


def test_any_json_keeps_its_shape(box):
    chance = random.Random(5)

    def grown(depth):
        if depth == 0 or chance.random() < 0.3:
            words = chance.choices([f" {KEY} ", '"', "\\", "\n", "\r\n", "é😀", ":", " a"], k=4)
            return chance.choice(["".join(words), KEY, 1, None])
        items = [grown(depth - 1) for _ in range(chance.randrange(4))]
        return chance.choice([items, dict(zip(["a", "", 'b"'], items, strict=False))])

    path = save(box, CLAUDE, *[grown(4) for _ in range(300)])
    expected = path.read_text().replace(KEY, box.run("redact", stdin=KEY).stdout)
    assert scrub(box).returncode == 0 and path.read_text() == expected


def test_checkpoints_file_history_logins_and_signed_blocks_are_named_and_kept(box):
    names = (
        ".claude/file-history/one/a@v1",
        ".claude/.credentials.json",
        ".gemini/tmp/shop/checkpoints/1.json",
    )
    kept = [save(box, name, {"key": KEY}) for name in names]
    thought = {"type": "thinking", "thinking": f"I see {KEY}", "signature": fake("{alnum:90}")}
    path = save(box, CLAUDE, said([thought, {"type": "text", "text": f"I see {KEY}"}]))
    done = scrub(box)
    assert done.returncode == 1 and all(f"~/{name} (" in done.stdout for name in names)
    assert f"~/{CLAUDE} (signed block)" in done.stdout
    assert all(json.loads(file.read_text()) == {"key": KEY} for file in kept)
    first, second = json.loads(path.read_text())["message"]["content"]
    assert first == thought and second["text"].startswith("I see [REDACTED:")


def test_a_doubtful_finding_is_listed_and_left(box):
    path = save(box, CLAUDE, said(f'password = "{fake("{alnum:16}")}"'))
    before, done = path.read_bytes(), scrub(box)
    assert done.returncode == 1 and "Not masked: 1 finding" in done.stdout
    assert path.read_bytes() == before


def test_a_file_behind_a_symlink_is_left(box):
    dotenv = box.write(".env", f"A={KEY}\n")
    save(box, CLAUDE, said(KEY)).with_name("link.txt").symlink_to(dotenv)
    assert "(behind a symlink)" in scrub(box).stdout and KEY in dotenv.read_text()


def test_lines_that_the_host_points_into_keep_their_length(box):
    short = fake("{alnum:14}")
    box.write(".env", f"DB_PASSWORD={short}\n")
    path = save(box, CODEX, *[{"ordinal": 1, "payload": f"é {text}"} for text in (KEY, short)])
    lengths = [*map(len, path.read_bytes().splitlines())]
    assert scrub(box).returncode == 0
    assert [*map(len, path.read_bytes().splitlines())] == lengths
    assert all("é [REDACTED" in json.loads(x)["payload"] for x in path.read_text().splitlines())


def test_a_mask_starts_no_yaml_list(box):
    path = box.write(box.home / ".copilot/session-state/1/workspace.yaml", f"name: {KEY} is\n")
    assert scrub(box).returncode == 0 and path.read_text() == "name: REDACTED is\n"


@pytest.mark.parametrize("journal", ["WAL", "DELETE", "PERSIST"])
def test_no_byte_of_a_database_keeps_a_secret(box, journal):
    deleted = stripe_key(1)
    path = database(
        box,
        OPENCODE,
        f"PRAGMA journal_mode = {journal}; {PARTS} CREATE VIRTUAL TABLE words USING fts5(text);"
        "CREATE TABLE todo(a TEXT, b BLOB, c, PRIMARY KEY(a, b)) WITHOUT ROWID;",
        part("live", f"use {KEY}"),
        part("old", f"{deleted} " + "words " * 3000 + deleted),
        ("INSERT INTO words VALUES(?)", f"find {KEY}"),
        ("INSERT INTO todo VALUES('a', x'00', ?)", f"{KEY} as a blob".encode()),
        ("DELETE FROM part WHERE id = 'old'",),
    )
    assert [row["sent"] for row in listed(box)] == [True, False]
    assert scrub(box).returncode == 0
    assert holders(box.home, KEY) == holders(box.home, deleted) == listed(box) == []
    assert query(path, "SELECT data ->> 'type', typeof(data) FROM part") == [("text", "text")]
    assert query(path, "SELECT typeof(c) FROM todo") == [("blob",)]
    assert len(query(path, "SELECT * FROM words WHERE words MATCH 'find'")) == 1
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert (query(path, "PRAGMA journal_mode") == [("wal",)]) == (journal == "WAL")


@pytest.mark.parametrize("page_size", [512, 4096, 65536])
def test_every_deleted_secret_that_lingers_is_listed(box, page_size):
    chance, keys = random.Random(2), [*map(stripe_key, range(150))]
    rows = [part(key[-9:], "a " * chance.choice([1, 300, 5000]) + key) for key in keys]
    deletion = ("DELETE FROM part WHERE rowid % 3 OR rowid > 100",)
    path = database(box, OPENCODE, f"PRAGMA page_size = {page_size}; {PARTS}", *rows, deletion)
    lingering = "\n".join(key for key in keys if key.encode() in path.read_bytes())
    tags = {mask[-9:-1] for mask in box.run("redact", stdin=lingering).stdout.split()}
    assert len(tags) > 100 and tags <= {row["tag"] for row in listed(box)}


@pytest.mark.parametrize("has_index", [True, False])
def test_a_database_is_left_while_open_and_scrubbed_with_its_log_after_a_crash(box, has_index):
    path = database(box, OPENCODE, f"PRAGMA journal_mode = WAL; {PARTS}")
    code = "db = sqlite3.connect(sys.argv[1]); db.execute(sys.argv[2], sys.argv[3:]); db.commit()"
    with running(box, code, path, *part("a", KEY)):
        done = scrub(box)
        assert done.returncode == 1 and f"In use, so left alone: ~/{OPENCODE}" in done.stdout
    assert [file.name for file in holders(box.home, KEY)] == ["opencode.db-wal"]
    if not has_index:
        os.unlink(f"{path}-shm")
    assert scrub(box).returncode == 0 and not holders(box.home, KEY)
    assert query(path, "SELECT id FROM part") == [("a",)]


@on_linux
@pytest.mark.parametrize("sign", ["open", "noted", "running there"])
def test_a_conversation_in_use_is_left_alone_and_named(box, sign):
    record = said(KEY, cwd=str(box.project))
    path, old = save(box, CLAUDE, record), save(box, ".claude/projects/-shop/old.jsonl", record)
    os.utime(old, (1e9, 1e9))
    code = "file = open(sys.argv[1], 'a')" * (sign == "open")
    with running(box, code, path, name="claude" if sign == "running there" else "x") as process:
        if sign == "noted":
            save(box, f".claude/sessions/{process.pid}.json", {"sessionId": "-shop/one"})
        path.touch()
        done = scrub(box)
    assert done.returncode == 1 and f"In use, so left alone: ~/{CLAUDE}" in done.stdout
    assert holders(box.home, KEY) == [path]
    assert scrub(box).returncode == 0


# Runs the scrub, and dies at its Nth change to a file or statement to a database.
_DYING = """
import os, signal, sqlite3, sys
from secretgate.cli import main
left, connect = int(sys.argv[1]), sqlite3.connect
def step(*_):
    global left
    if (left := left - 1) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
def traced(name, **options):
    connection = connect(name, **options)
    if "mode=rw" in name:
        connection.execute("PRAGMA cache_size = 1")  # so that pages are written before the commit
        connection.set_trace_callback(lambda sql: sql[:3] in ("UPD", "COM", "VAC") and step())
    return connection
sqlite3.connect = traced
sys.addaudithook(lambda event, args: event[:3] == "os." and ".claude" in str(args[:1])
    and event not in ("os.scandir", "os.listdir") and step())
sys.argv[1:] = ["exposure", "--scrub", "--yes"]
sys.exit(main())
"""


@on_linux
@pytest.mark.parametrize("kind", ["lines", "WAL", "DELETE"])
def test_a_kill_at_any_step_damages_nothing(box, tmp_path, kind):
    text = f"{KEY} " + "words " * 9000
    if kind == "lines":
        path = save(box, CLAUDE, said(text), said(text))
    else:
        script = f"PRAGMA journal_mode = {kind}; {PARTS}"
        path = database(box, OPENCODE, script, part("a", text), part("b", text))
    original = shutil.copytree(path.parent, tmp_path / "original")

    def content():
        if kind == "lines":
            return path.read_bytes(), path.stat().st_mtime_ns
        copy = shutil.copytree(path.parent, tmp_path / "copy") / path.name  # opening repairs it
        found = query(copy, "PRAGMA integrity_check"), query(copy, "SELECT * FROM part")
        shutil.rmtree(copy.parent)
        return found

    before, states = content(), []
    for step in range(1, 50):
        shutil.rmtree(path.parent)
        shutil.copytree(original, path.parent)
        command = [sys.executable, "-c", _DYING, str(step)]
        if subprocess.run(command, env=box.env, capture_output=True).returncode != -signal.SIGKILL:
            break
        states.append(content())
        assert scrub(box).returncode == 0 and not holders(box.home, KEY)
        assert not list(path.parent.glob("*.tmp"))
    after = content()
    assert after != before and before in states and after in states
    assert all(state in (before, after) for state in states)
