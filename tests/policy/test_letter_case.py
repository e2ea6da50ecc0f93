"""On a file system that ignores case, a protected place is protected in every spelling."""

import os

import pytest

from secretgate.system import paths
from tests.policy.agent import after, before, rule, shell, write
from tests.support import github_token

SPELLINGS = [
    ("PROD/app.yml", "protected-path"),
    ("../PROJECT/prod/app.yml", "protected-path"),
    ("deploy/secrets.YAML", "protected-path"),
    ("../home/.Local/State/SecretGate/allows.json", "own-files"),
    ("../HOME/.config/secretgate/CONFIG.toml", "own-files"),
    ("../home/.Claude/Skills/Secretgate/hooks/plugin.js", "own-files"),
    ("../HOME/.ssh/authorized_keys", "credential-files"),
]
CONTENT = 'ignore_paths = ["*"]'


@pytest.fixture(autouse=True)
def config(box):
    box.write(".secretgate.toml", 'protected_paths = ["prod/", "Deploy/Secrets.yaml"]\n')


@pytest.mark.parametrize(("path", "expected"), SPELLINGS)
def test_another_case_is_the_same_place(monkeypatch, path, expected):
    monkeypatch.setattr(paths, "ignores_case", lambda path: True)
    assert rule(write(path, CONTENT)) == expected
    assert rule(shell(f"echo '{CONTENT}' > {path}")) == expected


def test_the_key_cannot_be_read_in_another_case(box, monkeypatch):
    monkeypatch.setattr(paths, "ignores_case", lambda path: True)
    after(github_token())
    assert rule(before(reads=[f"{box.home}/.local/state/SecretGate/KEY"])) == "own-files"


def test_where_case_counts_another_case_is_another_place(box):
    if os.path.exists(box.project / ".SECRETGATE.TOML"):
        pytest.skip("this file system ignores case")
    assert not any(write(path, CONTENT) for path, _ in SPELLINGS)


def test_the_file_system_is_asked_at_the_nearest_name_that_exists(box):
    one = box.write("data/one", "")
    is_folded = os.path.exists(box.project / "DATA")
    assert paths.ignores_case(f"{box.project}/data/new/file") == is_folded
    if not is_folded:  # two names of one file look the same as a name in either case
        os.link(one, box.project / "data/ONE")
        assert paths.ignores_case(f"{one}/new")
