import json
import os
import subprocess
import time

import pytest

from tests.support import BIN, fake

posix_only = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX")


def scan(box, *args, **options):
    """The exit status and the JSON report."""
    done = box.run("scan", "--format", "json", *args, **options)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def found(box, *args, **options):
    """The (path, line) of each finding."""
    return [(f["path"], f["line"]) for f in scan(box, *args, **options)[1]["findings"]]


def skipped(box, *args):
    return {row["path"]: row["reason"] for row in scan(box, *args)[1]["skipped"]}


def commit(box, files, *options):
    for name, content in files.items():
        box.write(name, content)
    box.git("add", "-A")
    box.git("commit", "-q", "-m", "Change", *options)
    return box.git("rev-parse", "HEAD").strip()


def private_key(seed=0, lines=8, last="{alnum:22}=="):
    body = [fake("{alnum:64}", seed * 10_000 + n) for n in range(lines)] + [fake(last, seed)]
    armour = "-----{} RSA PRIVATE KEY-----"
    return "\n".join([armour.format("BEGIN"), *body, armour.format("END"), ""])


def start(box, *args, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [BIN / "secretgate", *args]
    return subprocess.Popen(command, cwd=box.project, env=box.env, **pipes | options)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result
