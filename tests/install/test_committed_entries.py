"""A committed entry tries `secretgate-hook`, and falls back only if that could not start."""

import json
import subprocess

import pytest

from secretgate.install.selection import SETUPS
from secretgate.system.locations import Locations
from tests.support import BIN, github_token

TOKEN = github_token()


@pytest.mark.parametrize("host", ["gemini", "claude", "codex"])
@pytest.mark.parametrize(
    ("quick", "is_masked"),
    [(None, True), ("#!/no/such/python\n", True), ("#!/bin/sh\nread a; kill -9 $$\n", False)],
    ids=["missing", "cannot start", "killed"],
)
def test_the_fallback_never_lets_a_secret_by(box, host, quick, is_masked):
    folder = box.home / "bin"
    folder.mkdir()
    (folder / "secretgate").symlink_to(BIN / "secretgate")
    if quick:
        box.write(folder / "secretgate-hook", quick).chmod(0o755)
    setup = SETUPS[host](Locations())
    setup.install("project")
    sample = setup.shell_sample("project", "make", f"{TOKEN}\n")
    env = box.env | {"PATH": f"{folder}:/usr/bin:/bin"}
    stdin = json.dumps(sample.payload)
    done = subprocess.run(sample.argv, input=stdin, env=env, capture_output=True, text=True)
    assert TOKEN not in done.stdout and ("[REDACTED:" in done.stdout) == is_masked
    assert is_masked or done.returncode == 2 or "withheld" in str(json.loads(done.stdout))
