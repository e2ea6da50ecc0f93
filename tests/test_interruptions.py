"""A kill or a full disk, at any step of a write, leaves no file lost or half written."""

import itertools
import subprocess
import sys

import pytest

from tests.policy.agent import after
from tests.support import github_token

TOKEN = github_token()
SOURCE = f"T = '{TOKEN}'\n"
# Runs a command, and stops it at the Nth step that opens a file for writing or changes one.
SABOTEUR = """
import os, sys
from secretgate.cli import main
how, left = sys.argv.pop(1), [int(sys.argv.pop(1))]
def step(event, args):
    writes = event == "open" and isinstance(args[1], str) and args[1][0] in "wxa"
    if writes or event in ("os.rename", "os.chmod", "os.link"):
        left[0] -= 1
        if left[0] == 0:
            os.write(2, b"SABOTAGED")
            if how == "kill":
                os._exit(9)
        if left[0] <= 0:
            raise OSError(28, "No space left on device")
sys.addaudithook(step)
sys.exit(main())
"""


def sabotaged_runs(box, how, prepare, *args):
    for step in itertools.count(1):
        prepare()
        command = [sys.executable, "-B", "-c", SABOTEUR, how, str(step), *args]
        done = subprocess.run(command, env=box.env, input="x", capture_output=True, text=True)
        if "SABOTAGED" not in done.stderr:
            assert step > 2
            return
        assert "Traceback" not in done.stderr
        yield done


@pytest.mark.parametrize("how", ["kill", "full disk"])
def test_move_never_loses_the_value(box, how):
    def prepare():
        box.write("app.py", SOURCE)
        box.write(".env", "A=1\n")
        box.write(".gitignore", "")

    args = "move", "app.py", after(TOKEN).hits[0].tag, "--name", "T", "--expression", "get()"
    for _ in sabotaged_runs(box, how, prepare, *args):
        state = [(box.project / name).read_text() for name in ("app.py", ".env")]
        saved = f"A=1\nT={TOKEN}\n"
        assert state in ([SOURCE, "A=1\n"], [SOURCE, saved], ["T = get()\n", saved])
    assert (box.project / "app.py").read_text() == "T = get()\n"
    assert not list(box.project.glob("*.tmp"))


@pytest.mark.parametrize("how", ["kill", "full disk"])
def test_a_cache_rebuild_leaves_a_usable_cache(box, how):
    counter = itertools.count()

    def prepare():
        box.write(".secretgate.toml", f'deny_words = ["word{next(counter)}"]')

    box.run("redact", stdin=SOURCE)
    for _ in sabotaged_runs(box, how, prepare, "redact"):
        assert "[REDACTED:github-token:" in box.run("redact", stdin=SOURCE).stdout
