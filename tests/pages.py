"""Takes the examples and tables out of the README and the manual."""

import os
import re
import subprocess

from tests.support import REPOSITORY

PAGES = [
    "README.md",
    "CHANGELOG.md",
    *sorted(f"docs/{p.name}" for p in REPOSITORY.glob("docs/*.md")),
]


def page(name):
    return (REPOSITORY / name).read_text("utf-8")


def blocks(name, language=r"\w+"):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.M | re.S)


def block(name, words):
    """The one example that holds these words."""
    [found] = [text for text in blocks(name) if words in text]
    return found


def table(name, first_heading):
    """The cells of each row."""
    [rows] = re.findall(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", page(name), re.M)
    return [row[2:-2].split(" | ") for row in rows.splitlines()]


def run_lines(lines, **variables):
    """Run each line as a command, in the test's sandbox."""
    env = os.environ | variables
    return [
        subprocess.run(line, shell=True, input="", capture_output=True, text=True, env=env)
        for line in lines.splitlines()
    ]
