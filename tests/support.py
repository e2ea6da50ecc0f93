"""What the tests share: fake secrets, built at run time, and a sandbox to run secretgate in."""

import os
import random
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

from secretgate.rules.samples import ALPHABETS, expand

REPOSITORY = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent


def copy_sources(folder):
    """Copy what an install is built from. Other tests write to `__pycache__` meanwhile."""
    without_caches = shutil.ignore_patterns("__pycache__")
    for name in ("secretgate", "patterns"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=without_caches)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


def fake(template, seed=0):
    return expand(template, random.Random(seed))


def github_token(seed=0):
    """A GitHub token with a valid checksum."""
    body = fake("{alnum:30}", seed)
    crc = zlib.crc32(body.encode())
    return "ghp_" + body + "".join(ALPHABETS["alnum"][crc // 62**i % 62] for i in range(5, -1, -1))


def managed_name(host):
    """The name of a host's folder in /etc. Empty if it has none."""
    return host.managed_folders[0].removeprefix("/etc/")


class Sandbox:
    def __init__(self, folder, cache=None):
        self.home = folder / "home"
        self.project = folder / "project"
        self.etc = folder / "etc"
        self.home.mkdir()
        self.project.mkdir()
        self.env = {
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "PATH": os.pathsep.join([str(BIN), "/usr/local/bin", os.defpath]),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            **({"XDG_CACHE_HOME": str(cache)} if cache else {}),
        }

    def write(self, name, content):
        """Write a file, relative to the project."""
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *args, stdin="", env=None):
        """Run the secretgate command. Its output is bytes if `stdin` is."""
        return subprocess.run(
            [BIN / "secretgate", *args],
            input=stdin,
            capture_output=True,
            encoding="utf-8" if isinstance(stdin, str) else None,
            cwd=self.project,
            env=self.env | (env or {}),
            timeout=120,
        )

    def git(self, *args):
        identity = ["-c", "user.name=Mira", "-c", "user.email=mira@example.com"]
        command = ["git", *identity, "-c", "init.defaultBranch=main", *args]
        return subprocess.check_output(command, cwd=self.project, env=self.env, text=True)
