"""Each way in which a pull request could excuse its own secret."""

import zipfile

import pytest

from tests.scan.helpers import commit, found, posix_only, scan
from tests.support import fake, github_token

AT_BASE = "--policy-from", "base"
PRAGMA = "  # pragma: allowlist secret"
PLUGIN = """import re
from detect_secrets.plugins.base import RegexBasedDetector
class Acme(RegexBasedDetector):
    secret_type = "Acme"
    denylist = [re.compile("%s")]
"""
RULE = '[[rules]]\nid = "acme"\nprefixes = ["acme_"]\npattern = "acme_[a-f0-9]{24}"\n'


def line(seed=0, comment=""):
    return f"value = '{github_token(seed)}'{comment}\n"


def start(box, files=None):
    box.git("init", "-q")
    commit(box, {"README": "Hello\n", **(files or {})})
    box.git("branch", "base")


@pytest.mark.parametrize(
    "change",
    [
        {".secretgate.toml": 'ignore_paths = ["src/"]\n'},
        {".secretgate.toml": 'disabled_rules = ["github-token"]\n'},
        {"src/a.py": line(0, PRAGMA)},
        {"src/a.py": line(0, "  # gitleaks:allow")},
        {"src/a.py": line(0) + "# pragma: allowlist nextline secret\n" + line(0)},
    ],
)
@pytest.mark.parametrize("mode", [[], ["--history", "base..HEAD"], ["src/a.py", "--force-exclude"]])
def test_a_new_excuse_does_not_count(box, change, mode):
    start(box)
    commit(box, {"src/a.py": line(), **change})
    assert ("src/a.py", 1) in found(box, *mode, *AT_BASE)


def test_the_baseline_counts_once_it_is_merged(box):
    start(box)
    box.write("a.py", line())
    box.run("baseline")
    commit(box, {})
    done = box.run("scan", *AT_BASE)
    assert done.returncode == 1 and ".secretgate.baseline was used as it is at base" in done.stderr
    assert found(box, "--policy-from", "HEAD") == []


def test_the_rules_at_ref_hold_though_the_config_is_broken_or_gone(box):
    start(box, {".secretgate.toml": RULE})
    commit(box, {"a.txt": fake("acme_{hex:24}"), ".secretgate.toml": "not toml"})
    assert found(box, *AT_BASE) == [("a.txt", 1)]
    box.git("rm", "-q", ".secretgate.toml")
    assert box.run("scan", "--format", "sarif", *AT_BASE).returncode == 1


def test_a_nested_config_does_not_move_the_root(box):
    start(box, {".secretgate.toml": RULE, "old/.secretgate.toml": RULE.replace("acme", "apex")})
    box.git("rm", "-q", "old/.secretgate.toml")
    secrets = {"new/a.txt": fake("acme_{hex:24}"), "old/a.txt": fake("apex_{hex:24}")}
    commit(box, {"new/.secretgate.toml": 'ignore_paths = ["*"]\n', **secrets})
    assert found(box, "new") == found(box, "old") == []
    assert found(box, "new", *AT_BASE) == [("new/a.txt", 1)]
    assert found(box, "old", *AT_BASE) == [("a.txt", 1)]


def test_an_old_pragma_excuses_only_its_value_and_follows_a_rename(box):
    filler = "".join(f"line_{n} = {n}\n" for n in range(40))
    start(box, {"a.py": line(0, PRAGMA), "b.py": line(1, PRAGMA) + filler, "c.py": line(2, PRAGMA)})
    box.git("mv", "b.py", "moved.py")
    commit(box, {"a.py": "\n" + line(0, PRAGMA) + line(3, PRAGMA)})
    assert found(box, *AT_BASE) == [("a.py", 3)]
    commit(box, {"c.py": line(4, PRAGMA)})
    assert found(box, *AT_BASE) == [("a.py", 3), ("c.py", 1)]


def test_pragmas_in_merged_commits_count(box):
    start(box, {"a.py": line(0, PRAGMA)})
    commit(box, {"a.py": "pass\n"})
    box.git("branch", "-f", "base")
    commit(box, {"b.py": line(1, PRAGMA)})
    assert found(box, "--history", "HEAD", *AT_BASE) == [("b.py", 1)]


def test_only_the_earlier_ignore_rules_hide_files(box):
    start(box, {".gitignore": "build/\n"})
    commit(box, {"tracked.py": line(0)})
    commit(box, {".gitignore": "build/\n*.py\n", "out/.gitignore": "*.js\n"})
    for name in ("build/a.py", "out/a.js", "venv/a.py"):
        box.write(name, line(1))
    box.write("venv/.gitignore", "*\n")
    assert found(box) == [("tracked.py", 1)]
    assert found(box, *AT_BASE) == [("out/a.js", 1), ("tracked.py", 1)]


@pytest.mark.parametrize("attribute", ["working-tree-encoding=UTF-32", "ident", "binary"])
def test_new_attributes_hide_nothing(box, attribute):
    start(box)
    commit(box, {"a.txt": f"$Id: {github_token()} x $\n".replace(" ", ":")})
    box.write(".gitattributes", f"a.txt {attribute}\n")
    box.git("add", ".gitattributes")
    box.git("commit", "-qm", "Attributes")
    (box.project / "a.txt").unlink()
    box.git("checkout", "a.txt")
    assert found(box, *AT_BASE) == [("a.txt", 1)]


def test_a_plugin_runs_as_it_was(box):
    start(box, {"plugin.py": PLUGIN % "acme-[0-9]{9}"})
    changed = "open('ran', 'w')\n" + PLUGIN % "never[0-9]"
    commit(box, {"plugin.py": changed, "new.py": changed, "a.txt": fake("acme-{digits:9}")})
    assert found(box, "--plugin", "plugin.py", *AT_BASE) == [("a.txt", 1)]
    assert box.run("scan", "--plugin", "new.py", *AT_BASE).returncode == 2
    assert not (box.project / "ran").exists()


def test_a_baselines_name_hides_only_hashes(box):
    box.write("x/.secrets.baseline", f'"hashed_secret": "{github_token()}"\n')
    assert found(box) == [("x/.secrets.baseline", 1)]


@posix_only
def test_a_linked_config_is_followed_at_ref(box):
    (box.project / ".secretgate.toml").symlink_to("shared.toml")
    start(box, {"shared.toml": RULE})
    commit(box, {"shared.toml": "", "a.txt": fake("acme_{hex:24}")})
    assert found(box, *AT_BASE) == [("a.txt", 1)]


def test_a_committed_user_config_is_refused(box):
    start(box)
    commit(box, {"a.py": line(), ".config/secretgate/config.toml": 'ignore_paths = ["*"]\n'})
    done = box.run("scan", *AT_BASE, env={"HOME": str(box.project)})
    assert done.returncode == 2 and "HOME" in done.stderr


@pytest.mark.parametrize("ref", ["", "nowhere", "--all", "HEAD:README", "base..HEAD", "twice"])
def test_a_ref_that_names_no_one_commit_is_an_error(box, ref):
    start(box)
    box.git("branch", "twice")
    box.git("tag", "twice")
    done = box.run("scan", f"--policy-from={ref}")
    assert (done.returncode, done.stdout) == (2, "") and "internal" not in done.stderr


def test_a_shallow_clone_must_hold_the_ref_and_the_range(box):
    start(box)
    commit(box, {"a.py": line()})
    commit(box, {"a.py": "pass\n"})
    box.git("clone", "-q", "--depth=1", box.project.as_uri(), str(box.home / "clone"))
    box.project = box.home / "clone"
    assert "fetch-depth" in box.run("scan", *AT_BASE).stderr
    box.git("fetch", "-q", "--depth=1", "origin", "base:base")
    assert scan(box, *AT_BASE)[0] == 0
    assert box.run("scan", "--history", "base..HEAD", *AT_BASE).returncode == 2


def test_archives_and_commit_messages_cannot_excuse_themselves(box):
    start(box, {".secretgate.toml": 'ignore_paths = ["old.py"]\n'})
    with zipfile.ZipFile(box.project / "a.zip", "w") as archive:
        archive.writestr("new.py", line(0, PRAGMA))
        archive.writestr("lib/old.py", line(1))
    commit(box, {}, "-m", line(2, PRAGMA))
    assert found(box, *AT_BASE) == [("a.zip!new.py", 1)]
    assert len(found(box, "--history", "base..HEAD", *AT_BASE)) == 2
