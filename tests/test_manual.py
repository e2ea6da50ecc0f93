"""Runs what the README and the manual show."""

import re
import shlex
import subprocess
import sys

import pytest

from secretgate.cli import COMMANDS
from secretgate.rules.schema import GUARDS, SETTINGS
from tests.policy.agent import after, rule, shell, write
from tests.support import REPOSITORY, fake, github_token

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def blocks(page, language):
    text = (REPOSITORY / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def normalised(text):
    return [line.rstrip() for line in re.sub(r":[0-9a-f]{8}\]", ":TAG]", text).splitlines()]


def test_the_readmes_transcript(box):
    lines = "".join(blocks("README.md", "console")).splitlines()
    script = "\n".join(line[2:] for line in lines if line.startswith(("$ ", "> ")))
    shown = "\n".join(line for line in lines if not line.startswith(("$ ", "> ")))
    output = subprocess.check_output(["bash", "-c", script], env=box.env, text=True)
    assert normalised(output) == normalised(shown)


def test_the_example_config(box):
    box.write(".secretgate.toml", blocks("docs/configuration.md", "toml")[0])
    assert rule(write("a.txt", "Project-Orca")) == "deny-word"
    assert rule(write("a.txt", fake("acme_{lower:24}"))) == "acme-key"
    assert rule(write("migrations/1.sql", "x")) == "protected-path"
    assert rule(shell("rm x -r --force")) == "denied-command"


def test_the_example_of_move(box):
    path = box.write("app.py", f"T = '{github_token()}'\n")
    line = blocks("docs/configuration.md", "text")[1]
    box.run(*shlex.split(line.replace("TAG", after(github_token()).hits[0].tag))[1:])
    assert path.read_text() == 'import os\nT = os.environ["API_TOKEN"]\n'


def test_the_example_of_the_library(box):
    [code] = blocks("docs/architecture.md", "python")
    assert subprocess.run([sys.executable, "-c", code], env=box.env).returncode == 0


def test_every_key_and_guard_is_in_the_manual():
    page = (REPOSITORY / "docs/configuration.md").read_text("utf-8")
    assert [name for name in (*SETTINGS, *GUARDS) if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([\w./-]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(box, command):
    done = box.run(command, "--help")
    assert done.returncode == 0
    assert done.stdout.startswith(f"usage: secretgate {command}")
