"""Conversations as the hosts write them, in a sandbox's home."""

import json
import sqlite3
from contextlib import closing

from tests.support import fake

MONDAY, FRIDAY = "2026-03-02T09:00:00Z", "2026-03-06T17:30:00Z"
CLAUDE = ".claude/projects/-shop/one.jsonl"
CODEX = ".codex/sessions/2026/03/02/rollout-one.jsonl"
OPENCODE = ".local/share/opencode/opencode.db"


def stripe_key(seed=0):
    return fake("sk_live_{alnum:40}", seed)


def save(box, name, *records):
    lines = [json.dumps(record, separators=(",", ":"), ensure_ascii=False) for record in records]
    return box.write(box.home / name, "".join(line + "\n" for line in lines))


def said(content, time=MONDAY, **more):
    """A line of Claude Code's."""
    message = {"role": "user", "content": content}
    return {"type": "user", "message": message, "timestamp": time, **more}


def database(box, name, script, *inserts):
    path = box.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript("PRAGMA secure_delete = OFF;" + script)
        for statement, *values in inserts:
            connection.execute(statement, values)
    return path


def listed(box):
    done = box.run("exposure", "--json")
    secrets = json.loads(done.stdout)["secrets"]
    assert (done.returncode, done.stderr) == (int(bool(secrets)), "")
    return secrets


def scrub(box):
    return box.run("exposure", "--scrub", "--yes")


def holders(folder, secret):
    """The files that have some 12 characters of the secret's end, in any letter case."""
    pieces = [secret[at : at + 12].lower().encode() for at in range(8, len(secret) - 11)]
    contents = {path: path.read_bytes().lower() for path in folder.rglob("*") if path.is_file()}
    return [path for path, data in contents.items() if any(piece in data for piece in pieces)]
