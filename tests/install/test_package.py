"""The package, installed as a user would, runs its hooks with no checkout in sight."""

import shutil
import subprocess
import sys

import pytest

from tests.conftest import ORIGINAL_ENV
from tests.support import REPOSITORY, copy_sources

FOR_PIP = ("PIP_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_", "REQUESTS_CA_BUNDLE")


@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_hooks_run_from_a_fresh_environment(box, origin):
    def run(*command, env=box.env):
        done = subprocess.run(command, env=env, cwd=box.home, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    copy_sources(box.project)
    venv = box.home / "my tools" / "it's here"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    index = {name: text for name, text in ORIGINAL_ENV.items() if name.upper().startswith(FOR_PIP)}
    pip, env = [sys.executable, "-m", "pip", "--disable-pip-version-check"], box.env | index
    if origin == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", box.home, box.project, env=env)
        (requirement,) = box.home.glob("*.whl")
    else:
        box.git("init", "-q")
        box.git("add", ".")
        box.git("commit", "-qm", "Start")
        requirement = f"git+{box.project.as_uri()}"
    run(*pip, "--python", venv / "bin/python", "install", "--no-compile", requirement, env=env)
    shutil.rmtree(box.project)

    secretgate, env = venv / "bin/secretgate", box.env | {"PATH": "/usr/bin:/bin"}
    assert "Warning" not in run(secretgate, "install", "gemini", "claude", "codex", env=env)
    assert run(secretgate, "doctor", "gemini", "claude", env=env).count("ok      live") == 8
    settings = (box.home / ".claude/settings.json").read_text()
    assert "my tools" in settings and f"{REPOSITORY}/secretgate" not in settings
    assert list(venv.glob("lib/*/site-packages/secretgate/hosts/claude/trap.sh"))
