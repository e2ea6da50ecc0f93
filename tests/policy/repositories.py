"""A repository and its remotes. Set SECRETGATE_TEST_OLD_GIT to the folder of an old `git`, and the
tests that use the `each_git` fixture also run the hook on that."""

import os

import pytest

from tests.conftest import ORIGINAL_ENV

OLD_GIT = ORIGINAL_ENV.get("SECRETGATE_TEST_OLD_GIT")
# In place of ssh, git runs this: a remote such as `server:/path` is then a folder beside us.
SETTINGS = """\
[user]
name = Mira
email = mira@example.com
[init]
defaultBranch = main
[core]
sshCommand = sh -c 'eval $2' -
editor = true
[ssh]
variant = simple
[pull]
rebase = false
[gc]
auto = 0
"""


@pytest.fixture(params=["installed", "old"] if OLD_GIT else ["installed"])
def each_git(box, request, monkeypatch):
    (box.home / ".gitconfig").write_text(SETTINGS)
    if request.param == "old":
        monkeypatch.setenv("PATH", OLD_GIT + os.pathsep + box.env["PATH"])


def commit(box, files, message="change"):
    for name, content in files.items():
        box.write(name, content)
    box.git("add", "--", *files)
    box.git("commit", "-qm", message)


def new_remote(box, name, is_local=False):
    """The URL of an empty repository. The hook can look into it only if it `is_local`."""
    folder = box.project.parent / name
    box.git("init", "-q", "--bare", "--template=", str(folder))
    return str(folder) if is_local else f"server:{folder}"


def start(box, files, is_local=False):
    box.git("init", "-q", "--template=")
    commit(box, {".gitignore": ".env\n", "app.py": "x = 1\n", **files}, "start")
    box.git("remote", "add", "origin", new_remote(box, "remote", is_local))
    box.git("push", "-qu", "origin", "main")
