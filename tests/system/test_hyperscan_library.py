"""Where hyperscan is missing or would kill the process, a scan finds the same without it."""

import platform
import shutil
import subprocess
import sys

import pytest

from secretgate.startup import extensions
from secretgate.system.hyperscan_library import load_hyperscan
from tests.support import github_token


def test_a_missing_library(box, monkeypatch):
    def missing(*_):
        raise ImportError

    monkeypatch.setattr(extensions, "find", lambda *_: None)
    monkeypatch.setattr(extensions, "load", missing)
    assert load_hyperscan(str(box.home)) is None


@pytest.mark.skipif(
    not shutil.which("qemu-x86_64") or platform.machine() != "x86_64", reason="needs qemu-user"
)
def test_a_processor_that_lacks_its_instructions(box):
    box.write("big.txt", "some text\n" * 200_000 + github_token())
    native = box.run("scan", "--format", "json")  # it also caches that hyperscan runs here
    emulator = ["qemu-x86_64", "-cpu", "qemu64", sys.executable]
    command = [*emulator, "-m", "secretgate", "scan", "--format", "json"]
    emulated = subprocess.run(command, env=box.env, capture_output=True, text=True)
    assert (emulated.returncode, emulated.stderr) == (1, "")
    assert "github-token" in emulated.stdout and emulated.stdout == native.stdout
    assert [path.name for path in box.project.iterdir()] == ["big.txt"]  # no core file
