"""Runs what the pages on scanning, CI and migrating show."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.conftest import ORIGINAL_ENV
from tests.pages import block, blocks, run_lines
from tests.scan.helpers import commit, posix_only
from tests.support import BIN, copy_sources, github_token

pytestmark = posix_only
TOKEN = github_token()
_FOR_PIP = re.compile(r"PIP_\w+|(HTTPS?|NO)_PROXY|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE", re.I)


@pytest.fixture(autouse=True)
def project(box):
    box.git("init", "-q")
    box.write(".git/info/exclude", ".env\n")
    commit(box, {"README.md": "An app.\n", "src/app.py": f'import os\n\ntoken = "{TOKEN}"\n'})
    box.write(".env", f"TOKEN={TOKEN}\n")


def test_the_transcript(box):
    shown = re.sub(r":[0-9a-f]{8}\]", ":5c1e09ab]", box.run("scan").stdout)
    assert shown.startswith(block("docs/scanning.md", "1 finding"))


def test_the_commands(box):
    box.write("app.log", f"sent {TOKEN}\n")
    box.write(".secrets.baseline", '{"results": {}}')
    pages = "docs/scanning.md", "docs/migrating.md"
    runs = run_lines("".join(lines for name in pages for lines in blocks(name, "sh")))
    assert [run.returncode for run in runs] == [1, 1, 1, 0, 1, 0, 1, *[0] * 8]
    assert not any(TOKEN in run.stdout + run.stderr for run in runs)


def test_the_ci_recipe(box):
    *_, check = yaml.safe_load(block("docs/ci.md", "jobs:"))["jobs"]["secretgate"]["steps"]
    scan, upload = yaml.safe_load(block("docs/ci.md", "upload-sarif"))
    box.run("baseline")
    commit(box, {})
    variables = {"BASE": box.git("rev-parse", "HEAD").strip(), "RUNNER_TEMP": str(box.home)}

    def statuses(step):
        return [run.returncode for run in run_lines(step["run"], **variables)]

    assert statuses(check) == [0, 0]
    commit(box, {"new.py": f'token = "{github_token(1)}"  # pragma: allowlist secret\n'})
    assert box.run("scan").returncode == 0
    assert statuses(check) + statuses(scan) == [1, 1, 1]
    report = Path(upload["with"]["sarif_file"].replace("${{ runner.temp }}", str(box.home)))
    assert len(json.loads(report.read_text())["runs"][0]["results"]) == 1
    commit(box, {"new.py": "token = None\n"})
    assert statuses(check) == [0, 1]


def test_the_real_pre_commit(box):
    hooks = copy_sources(box.home / "secretgate")
    for command in ("init -q", "add -A", "commit -qm Release"):
        box.git("-C", str(hooks), *command.split())
    revision = box.git("-C", str(hooks), "rev-parse", "HEAD").strip()
    config = block("docs/ci.md", "repos:").replace("SECRETGATE_GIT_URL", hooks.as_uri())
    box.write(".pre-commit-config.yaml", config.replace("SECRETGATE_COMMIT", f'"{revision}"'))

    env = box.env | {k: v for k, v in ORIGINAL_ENV.items() if _FOR_PIP.fullmatch(k)}
    user_config = Path(ORIGINAL_ENV.get("HOME", "/"), ".config/pip/pip.conf")
    if user_config.exists():
        env.setdefault("PIP_CONFIG_FILE", str(user_config))
    subprocess.run([BIN / "pre-commit", "install", "--install-hooks"], env=env, check=True)

    box.write(".secretgate.toml", 'ignore_paths = ["vendor/"]\n')
    commit(box, {"vendor/a.py": TOKEN, "logo.png": b"\0\1" + TOKEN.encode()})
    box.write("new notes", TOKEN.encode("utf-16"))
    box.git("add", "-A")
    [refusal] = run_lines("git -c user.name=Mira -c user.email=mira@example.com commit -m Leak")
    assert refusal.returncode == 1
    assert "new notes:1:1: github-token" in refusal.stderr
    assert TOKEN not in refusal.stderr
