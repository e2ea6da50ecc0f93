"""A plugin stands in for a file that crashes or stalls its worker."""

import json
import os
import signal

import pytest

from secretgate.system.hyperscan_library import load_hyperscan
from tests.scan.helpers import eventually, found, posix_only, scan, start
from tests.support import github_token

pytestmark = posix_only
PLUGIN = """
import os, pathlib, time
from detect_secrets.plugins.base import BasePlugin

class Trouble(BasePlugin):
    secret_type = "Trouble"

    def analyze_string(self, string):
        if string == "die":
            os.kill(os.getpid(), 9)
        if string == "fail":
            raise ValueError(string)
        if string == "stall":
            pathlib.Path.home().joinpath("stalled").touch()
            time.sleep(1)
        yield from ()
"""
NAMES = [f"{n % 7}/{n:03}" for n in range(300)]


@pytest.fixture
def trouble(box):
    for name in NAMES:
        box.write(name, github_token())
    (box.home / "trouble.py").write_text(PLUGIN)
    return "--jobs=3", f"--plugin={box.home}/trouble.py"


def is_gone(group):
    """Whether nothing is left of a process group, but for the dead that nobody has reaped."""
    rows = [row.split() for row in os.popen("ps -A -o pgid= -o stat=")]
    return all(state.startswith("Z") for pgid, state in rows if int(pgid) == group)


def test_the_first_scan_of_a_small_project_compiles_nothing(box):
    del box.env["XDG_CACHE_HOME"]
    for name in NAMES:
        box.write(name, github_token())
    box.write("long.txt", "words\n" * 300_000 + github_token())

    def databases():
        return list(box.home.glob(".cache/secretgate/*/hyperscan/*.0"))

    first = found(box)
    assert len(first) == len(NAMES) + 1
    assert databases() == []
    assert found(box) == first
    assert len(databases()) == (2 if load_hyperscan(str(box.home)) else 0)


def test_the_order_does_not_depend_on_the_workers(box, trouble):
    assert found(box, "-j", "4") == found(box, "-j", "1") == [(x, 1) for x in sorted(NAMES)]


def test_a_dead_worker_is_named_and_loses_no_other_finding(box, trouble):
    for name, content in {"1/bad": "die", "4/bad": "die", "5/odd": "fail"}.items():
        box.write(name, content)
    status, report = scan(box, *trouble)
    assert status == 2
    assert len(report["findings"]) == len(NAMES)
    assert [row["path"] for row in report["skipped"]] == ["1/bad", "4/bad", "5/odd"]
    assert "died (Killed" in report["skipped"][0]["reason"]
    assert "fail" not in json.dumps(report)


@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_ctrl_c_ends_it_quietly(box, trouble, send):
    box.write("3/slow", "stall\n" * 100)
    process = start(box, "scan", *trouble, start_new_session=True)
    eventually((box.home / "stalled").exists)
    send(process.pid, signal.SIGINT)
    assert process.communicate(timeout=30) == (b"", b"")
    assert process.returncode == 130
    assert is_gone(process.pid)


def test_workers_do_not_outlive_a_killed_scan(box, trouble):
    box.write("3/slow", "stall\n" * 100)
    with start(box, "scan", *trouble, start_new_session=True) as process:
        eventually((box.home / "stalled").exists)
        process.kill()
    assert eventually(lambda: is_gone(process.pid))


def test_a_closed_pipe_ends_it_quietly(box, trouble):
    with start(box, "scan", start_new_session=True) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
    assert is_gone(process.pid)


def test_a_long_scan_shows_progress_on_a_terminal_only(box, trouble):
    box.write("3/slow", "stall\n")
    terminal, stderr = os.openpty()
    start(box, "scan", *trouble, stderr=stderr).communicate()
    shown = os.read(terminal, 1 << 16)
    assert b" of 301 files" in shown
    assert shown.endswith(b" \r")
    assert box.run("scan", *trouble).stderr == ""
