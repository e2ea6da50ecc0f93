import os
import subprocess

import pytest

from tests.scan.helpers import commit, found, posix_only, scan, skipped
from tests.support import github_token

A, B, C = (f'key = "{github_token(seed)}"\n' for seed in range(3))


@pytest.fixture(autouse=True)
def repository(box):
    box.git("init", "-q")


def origins(box, *args):
    return [(f["path"], f["line"], f["commit"]) for f in scan(box, *args)[1]["findings"]]


def test_staged_reads_the_index_before_any_commit(box):
    box.write("staged", A)
    box.write("unstaged", "clean\n")
    box.git("add", ".")
    box.write("staged", "clean\n")
    box.write("unstaged", B)
    assert found(box, "--staged") == [("staged", 1)]


def test_staged_covers_changes_and_renames_from_any_folder(box, monkeypatch):
    commit(box, {"old": A, "gone": B, "same": C, "sub/x": "x\n"})
    box.git("mv", "old", "new")
    box.git("rm", "-q", "gone")
    box.git("config", "diff.relative", "true")
    assert found(box, "--staged") == [("new", 1)]
    assert found(box, "--staged", "sub") == []
    monkeypatch.setattr(box, "project", box.project / "sub")
    assert found(box, "--staged") == [("new", 1)]
    assert "../new:1:8" in box.run("scan", "--staged").stdout


@posix_only
def test_as_a_git_hook_it_sees_what_commit_all_would_add(box):
    commit(box, {"a": "clean\n"})
    box.write(".git/hooks/pre-commit", "#!/bin/sh\nexec secretgate scan --staged\n").chmod(0o755)
    box.write("a", A)
    with pytest.raises(subprocess.CalledProcessError):
        box.git("commit", "-qam", "Leak")
    box.git("worktree", "add", "-q", str(box.home / "tree"))
    (box.home / "tree/a").write_text(B)
    with pytest.raises(subprocess.CalledProcessError):
        box.git("-C", str(box.home / "tree"), "commit", "-qam", "Leak")
    box.write("a", "still clean\n")
    box.git("commit", "-qam", "Fine")


def test_history_names_the_commit_that_brought_each_value_in(box):
    first = commit(box, {"a": A}, "--date", "2024-03-01T10:00:00+02:00")
    second = commit(box, {"a": "moved\n" + A + B})
    box.git("mv", "a", "b.txt")
    commit(box, {})
    commit(box, {"b.txt": "clean\n"})
    assert origins(box, "--history") == [("a", 1, first), ("a", 3, second)]
    finding = scan(box, "--history")[1]["findings"][0]
    assert (finding["author"], finding["date"]) == ("Mira", "2024-03-01T10:00:00+02:00")
    assert f"added in {first[:12]} by Mira on 2024-03-01" in box.run("scan", "--history").stdout
    assert found(box) == found(box, "--history", "HEAD~1..HEAD") == []


def test_a_range_reports_only_what_it_brought_in(box):
    commit(box, {"a": A})
    second = commit(box, {"a": A + B})
    assert origins(box, "--history", "HEAD~1..HEAD") == [("a", 2, second)]


def test_history_covers_branches_stashes_and_what_a_merge_adds(box):
    commit(box, {"base": "x\n"})
    box.git("checkout", "-qb", "side")
    side = commit(box, {"side": A})
    box.git("checkout", "-q", "main")
    commit(box, {"base": "y\n"})
    assert origins(box, "--history") == [("side", 1, side)]
    box.git("merge", "-q", "--no-commit", "side")
    merge = commit(box, {"base": B})
    assert origins(box, "--history") == [("base", 1, merge), ("side", 1, side)]
    box.write("side", C)
    box.git("stash", "-q")
    assert len(found(box, "--history")) == 3


def test_git_settings_hide_nothing(box):
    first = commit(box, {"a": A, ".gitattributes": "* -diff\n"})
    settings = "log.showRoot=false color.ui=always log.decorate=full i18n.logOutputEncoding=utf-16"
    for setting in [*settings.split(), "core.abbrev=5", "log.showSignature=true"]:
        box.git("config", *setting.split("="))
    assert origins(box, "--history") == [("a", 1, first)]


def test_many_versions_in_workers(box):
    filler = [f"line {n} of a long and quite ordinary file\n" for n in range(600)]
    names = [f"f{n:02}" for n in range(90)]
    commit(box, {name: name + "".join(filler) for name in names} | {"b.bin": b"\0" * 9_000_000})
    filler[300] = A
    second = commit(box, {name: name + "".join(filler) for name in names})
    filler[2] = "changed\n"
    commit(box, {name: name + "".join(filler) for name in names})
    assert origins(box, "--history", "-j", "3") == [(name, 301, second) for name in names]
    assert skipped(box, "--history") == {"b.bin": "binary"}


def test_bare_and_shallow_clones(box):
    commit(box, {"a": A})
    commit(box, {"a": "clean\n"})
    box.git("clone", "-q", "--bare", ".", str(box.home / "bare"))
    box.git("clone", "-q", "--depth=1", box.project.as_uri(), str(box.home / "shallow"))
    assert found(box, str(box.home / "bare"), "--history") == [("a", 1)]
    assert "shallow" in box.run("scan", "--history", str(box.home / "shallow")).stderr


def test_a_missing_blob_is_an_error_that_loses_no_finding(box):
    commit(box, {"a": "lost\n", "b": A})
    blob = box.git("rev-parse", "HEAD:a").strip()
    os.unlink(box.project / ".git/objects" / blob[:2] / blob[2:])
    status, report = scan(box, "--history")
    assert (status, len(report["findings"]), report["skipped"][0]["path"]) == (2, 1, "a")


def test_bad_requests(box, monkeypatch):
    assert scan(box, "--history")[0] == 0  # no commits yet
    for revisions in ("--history=nowhere", "--history=--output=x"):
        done = box.run("scan", revisions)
        assert done.returncode == 2
        assert "revision" in done.stderr
    monkeypatch.setattr(box, "project", box.home)
    for option in ("--staged", "--history"):
        done = box.run("scan", option)
        assert done.returncode == 2
        assert "git repository" in done.stderr


def test_history_reads_every_stash(box):
    commit(box, {"a": "x\n"})
    for content in (A, B, "clean\n"):
        box.write("a", content)
        box.git("stash", "-q")
    assert found(box, "--history") == [("a", 1), ("a", 1)]


@pytest.mark.parametrize("mode", ["--staged", "--history"])
def test_a_path_that_git_would_pass_over_is_an_error(box, mode):
    commit(box, {"past/a": "x\n", "same": "y\n"})
    box.git("rm", "-qr", "past")
    commit(box, {})
    box.write("untracked", "z\n")
    assert scan(box, "past", "past/a", "same", "untracked", mode)[0] == 0
    box.git("init", "-q", "inner")
    box.write("inner/a", A)
    status, report = scan(box, "typo", "inner/a", mode)
    assert (status, [row["path"] for row in report["skipped"]]) == (2, ["inner/a", "typo"])


def test_history_advice_has_no_pragma_and_no_token_for_an_author(box):
    commit(box, {"a": A}, "--author", f"{github_token(5)} <a@example.com>")
    assert "pragma" not in box.run("scan", "--history").stdout
    for form in ("text", "json", "sarif"):
        assert github_token(5) not in box.run("scan", "--history", "--format", form).stdout


def test_history_reads_the_messages_of_commits_and_tags(box):
    first = commit(box, {"a": "x\n"}, "-m", A)
    commit(box, {"a": "y\n"}, "-m", A)
    box.git("tag", "-m", B, "v1")
    commit(box, {"a": "z\n"})
    tag = ("(tag message)", 1, box.git("rev-parse", "v1").strip())
    assert origins(box, "--history") == [("(commit message)", 3, first), tag]
    assert origins(box, "--history", "HEAD~2..HEAD")[1:] == [tag]
    assert origins(box, "--history", "v1..HEAD") == []
    box.run("baseline", "--history")
    box.run("baseline", "--prune")
    box.run("baseline", "--prune", "--history")
    assert found(box, "--history") == []


def test_an_lfs_file_that_was_not_fetched_is_listed(box):
    commit(box, {"a": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\n"})
    assert skipped(box, "--history") == {"a": "in Git LFS, and not fetched"}


def test_a_file_that_is_moved_and_then_changed_reports_only_what_is_new(box):
    filler = "".join(f"line {n} of an ordinary file\n" for n in range(300))
    first = commit(box, {"one/a": A + filler})
    commit(box, {"one/a": A + filler + "more\n"})
    box.git("mv", "one", "two")
    commit(box, {})
    last = commit(box, {"two/a": A + filler + "more\n" + B, "other/a": "clean\n" + filler})
    assert origins(box, "--history") == [("one/a", 1, first), ("two/a", 303, last)]
