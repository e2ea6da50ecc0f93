"""Set SECRETGATE_TEST_OLD_GIT to the folder of an old `git`, and each test also runs on that."""

import hashlib
import os

import pytest

from secretgate.system import git_objects
from secretgate.system.git import Git, GitError, is_ignored
from secretgate.system.git_objects import ObjectReader
from tests.conftest import ORIGINAL_ENV
from tests.scan.helpers import commit

OLD_GIT = ORIGINAL_ENV.get("SECRETGATE_TEST_OLD_GIT")


@pytest.fixture(params=["installed", "old"] if OLD_GIT else ["installed"])
def git(box, request, monkeypatch):
    box.git("init", "-q")
    if request.param == "old":
        monkeypatch.setenv("PATH", OLD_GIT + os.pathsep + box.env["PATH"])
    return Git(box.project.as_posix())


def contents(git, changes):
    with ObjectReader(git) as reader:
        return {change.path: reader.read(change.blob) for change in changes}


def test_a_failure_names_its_cause(git, box, monkeypatch):
    with pytest.raises(GitError, match="bad revision 'nowhere'"):
        list(git_objects.commits(git, ["nowhere"]))
    with pytest.raises(GitError, match="not a git repository"):
        ObjectReader(Git(box.home.as_posix())).read("1" * 40)
    monkeypatch.setenv("PATH", str(box.home))
    with pytest.raises(GitError, match="not installed"):
        is_ignored(f"{git.folder}/.env")
    assert is_ignored(f"{box.home.as_posix()}/.env") is None


def test_much_input_and_output_do_not_block(git, box):
    box.write(".gitignore", "*\n")
    names = [f"folder/file-{n}" for n in range(20_000)]
    stdin = "\0".join(names).encode()
    assert list(git.fields("check-ignore", "-z", "--stdin", stdin=stdin)) == names


def test_the_index_whatever_the_settings(git, box):
    box.write(".gitattributes", "* binary\n")
    box.write("sub/a", "one\n" * 20)
    box.git("add", ".")
    for setting in ("diff.relative=true", "diff.orderFile=gone", "color.ui=always"):
        box.git("config", *setting.split("="))
    below = Git(f"{git.folder}/sub")
    assert set(contents(below, git_objects.staged_changes(below))) == {".gitattributes", "sub/a"}
    box.git("config", "--unset", "diff.orderFile")
    commit(box, {})
    box.git("mv", "sub/a", "b")
    [moved] = git_objects.staged_changes(git, renames=True)
    assert (moved.path, moved.earlier) == ("b", [moved.blob])


def test_roots_merges_and_messages(git, box):
    box.git("config", "log.showRoot", "false")
    commit(box, {"a": "root\n"})
    box.git("checkout", "-qb", "side")
    commit(box, {"b": "side\n"})
    box.git("checkout", "-q", "main")
    box.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "")
    box.git("merge", "-q", "--no-commit", "side")
    commit(box, {"a": "resolved\n"}, "-m", ":body")
    log = list(git_objects.commits(git, ["HEAD", "--not", "side"]))
    assert [(c.message, contents(git, c.changes)) for c in log] == [
        ("", {}),
        ("Change\n\n:body\n", {"a": b"resolved\n"}),
    ]
    assert contents(git, next(git_objects.commits(git, ["HEAD"])).changes) == {"a": b"root\n"}


def test_tags_of_commits_tags_files_and_folders(git, box):
    commit(box, {"a": "text\n"})
    box.git("tag", "-m", "Inner", "inner")
    box.git("-c", "advice.nestedTag=false", "tag", "-m", "Outer", "outer", "inner")
    box.git("tag", "-m", "File", "file", "HEAD:a")
    box.git("tag", "folder", "HEAD^{tree}")
    assert [tag.message for tag in git_objects.tags(git, ["outer"])] == ["Outer\n", "Inner\n"]
    assert [tag.name for tag in git_objects.tags(git, ["outer", "--not", "inner"])] == ["outer"]
    file, folder = git_objects.tags(git, ["file", "folder", "HEAD"])
    assert contents(git, file.changes + folder.changes) == {"file": b"text\n", "a": b"text\n"}
    assert file.date[:19] == git.text("tag", "-l", "file", "--format=%(taggerdate:iso-strict)")[:19]


def test_lfs_content_is_read_where_it_is_at_hand(git, box):
    digest = hashlib.sha256(b"stored\n").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 7\n"
    box.write("a", pointer)
    box.git("add", "a")
    assert git_objects.is_lfs_pointer(contents(git, git_objects.staged_changes(git))["a"])
    box.write(f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}", "stored\n")
    assert contents(git, git_objects.staged_changes(git)) == {"a": b"stored\n"}


def test_the_reader_outlives_missing_and_abandoned_blobs(git, box):
    commit(box, {"big": "x" * 3_000_000, "small": "y"})
    big, small = box.git("rev-parse", "HEAD:big", "HEAD:small").split()
    with ObjectReader(git) as reader:
        each = reader.contents([big, "1" * 40, *[small] * 200])
        next(next(each))
        with pytest.raises(GitError, match="partial or a damaged"):
            next(next(each))
        assert [b"".join(pieces) for pieces in each] == [b"y"] * 200
        next(reader.contents([big, big]))
        assert reader.read(small) == b"y"
