import os
import random
import subprocess

import pytest

from tests.scan.helpers import commit, found, posix_only, scan, skipped
from tests.support import github_token

TOKEN = github_token()
LINE = f'key = "{TOKEN}"\n'


def test_exit_status_and_json_shape(box):
    box.write("clean.py", "x = 1\n")
    assert scan(box) == (0, {"version": 1, "findings": [], "skipped": []})
    box.write("src/.hidden", "\n" + LINE)
    status, report = scan(box)
    assert status == 1
    assert len(report["findings"][0].pop("fingerprint")) == 32
    assert report["findings"][0].pop("revoke").startswith("https://github.com/")
    assert report["findings"] == [
        {
            "path": "src/.hidden",
            "line": 2,
            "column": 8,
            "end_line": 2,
            "end_column": 48,
            "rule": "github-token",
            "confidence": "high",
        }
    ]


def test_stdin_takes_its_kind_from_path(box):
    assert found(box, "-", stdin="\n" + LINE) == [("-", 2)]
    assert found(box, "-", "--path", "a/b.py", stdin=LINE) == [("a/b.py", 1)]


@pytest.mark.parametrize("in_repository", [True, False])
def test_ignored_files_are_counted_and_can_be_scanned(box, in_repository):
    if in_repository:
        box.git("init", "-q")
    box.write(".gitignore", "build/\n*.log\n!keep.log\n")
    for name in ("build/a", "sub/b.log", "sub/keep.log"):
        box.write(name, LINE)
    assert found(box) == found(box, "sub") == [("sub/keep.log", 1)]
    assert skipped(box) == {"build/": "ignored by git", "sub/b.log": "ignored by git"}
    assert len(found(box, "--no-ignore")) == 3
    assert found(box, "sub/b.log") == [("sub/b.log", 1)]
    assert found(box, "build") == [("build/a", 1)]


def test_a_tracked_file_is_never_ignored(box):
    box.git("init", "-q")
    commit(box, {"build/a": LINE})
    box.write(".gitignore", "build/\n")
    box.write("build/b", LINE)
    assert found(box) == [("build/a", 1)]


def test_a_nested_repository_has_its_own_rules(box):
    box.git("init", "-q")
    box.git("init", "-q", "inner")
    box.write(".gitignore", "a\n")
    box.write("inner/.git/info/exclude", "b\n")
    box.write("inner/a", LINE)
    box.write("inner/b", LINE)
    assert found(box) == [("inner/a", 1)]


@pytest.mark.parametrize("seed", range(4))
def test_the_walk_agrees_with_git(box, seed):
    rng = random.Random(seed)
    box.git("init", "-q")
    folders = ["/".join(rng.choices("abc", k=rng.randrange(4))) for _ in range(25)]
    for folder in folders:
        box.write(os.path.join(folder, rng.choice(["x.log", "y.py", "z"])), LINE)
    patterns = ["a/", "/b", "*.log", "!x.log", "c/*", "!c/a", "**/b/z", "z", "!z", "b/**/*.py"]
    for folder in rng.sample(folders, 5):
        box.write(os.path.join(folder, ".gitignore"), "\n".join(rng.sample(patterns, 3)))
    listed = box.git("ls-files", "--others", "--exclude-standard").split()
    assert [path for path, _ in found(box)] == sorted(x for x in listed if ".git" not in x)


def test_without_git_nothing_is_ignored_and_the_user_is_told(box):
    box.write(".gitignore", "a\n")
    box.write("a", LINE)
    done = box.run("scan", env={"PATH": str(box.home)})
    assert done.returncode == 1
    assert "git is not installed" in done.stderr


@posix_only
def test_a_repository_cannot_make_the_scan_run_a_program(box):
    box.git("init", "-q")
    commit(box, {"a": LINE})
    box.git("config", "core.fsmonitor", f"touch {box.home}/ran; false")
    assert found(box) == [("a", 1)]
    assert found(box, "--staged") == []
    assert not (box.home / "ran").exists()


def test_exclusions_spare_named_files_unless_forced(box):
    box.write(".secretgate.toml", 'ignore_paths = ["vendor/"]\n')
    for name in ("vendor/a", "b.snap", "c"):
        box.write(name, LINE)
    assert found(box, "--exclude", "*.snap") == [("c", 1)]
    assert skipped(box, "--exclude", "*.snap") == {"b.snap": "excluded", "vendor/": "excluded"}
    assert found(box, "vendor/a") == [("vendor/a", 1)]
    assert found(box, "vendor/a", "c", "--force-exclude") == [("c", 1)]


def test_overlapping_targets_report_once(box):
    box.write("a/b", LINE)
    assert found(box, ".", "a", "a/b", "./a/b") == [("a/b", 1)]


def test_another_project_is_scanned_by_its_own_config(box):
    box.git("init", "-q")
    other = box.home / "other"
    other.mkdir()
    (other / ".secretgate.toml").write_text('deny_words = ["Bluebird"]\n')
    (other / "a.txt").write_text("BLUEBIRD\n")
    assert found(box, str(other)) == found(box, str(other / "a.txt")) == [("a.txt", 1)]
    assert f"{other}/a.txt:1:1" in box.run("scan", str(other)).stdout


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_findings(box, codec, newline):
    text = f"{TOKEN} # d\xe9j\xe0\n\ncaf\xe9 = '{github_token(1)}'\n"
    box.write("a.txt", text)
    expected = scan(box)
    bom = "\ufeff" if "16" in codec else ""
    box.write("a.txt", (bom + text.replace("\n", newline)).encode(codec))
    assert scan(box) == expected
    assert [(f["line"], f["column"]) for f in expected[1]["findings"]] == [(1, 1), (3, 9)]


@pytest.mark.parametrize("lines", [0, 100_000])  # enough for the bulk engine
def test_deny_words_with_accents_in_windows_1252(box, lines):
    box.write(".secretgate.toml", 'deny_words = ["m\xfcller", "\u65e5\u672c"]')
    box.write("a.txt", ("M\xfcller\nM\xdcLLER\n" + "ordinary words\n" * lines).encode("cp1252"))
    assert found(box) == [("a.txt", 1), ("a.txt", 2)]


def test_a_very_long_line(box):
    box.write("a.js", "\n" + "\xe9, " * 3_000_000 + TOKEN + " " + "b, " * 100_000)
    (finding,) = scan(box)[1]["findings"]
    assert (finding["line"], finding["column"]) == (2, 9_000_001)


def test_binaries_are_counted_unless_named_or_merely_flawed(box):
    box.write("a.bin", b"\0\1" + LINE.encode())
    box.write("b.js", "// text\n" * 100 + "'\0'\n" + LINE)
    box.write("c.png", b"\x89PNG\0" + b"<metadata/>\n" * 1000 + LINE.encode())
    assert found(box) == [("b.js", 102)]
    assert skipped(box) == {"a.bin": "binary", "c.png": "binary"}
    assert found(box, "a.bin") == [("a.bin", 1)]


@posix_only
def test_loops_and_fifos_never_hang(box):
    os.mkfifo(box.project / "fifo")
    (box.project / "loop").symlink_to("loop")
    (box.project / "up").symlink_to(".")
    box.write("a", LINE)
    assert skipped(box) == {"fifo": "not a regular file", "loop": "symlink", "up": "symlink"}
    for name in ("fifo", "loop", "missing"):
        done = box.run("scan", name, "a")
        assert done.returncode == 2
        assert f"secretgate: {name}: " in done.stderr
        assert "a:1:8" in done.stdout


@posix_only
def test_unreadable_paths_are_named_beside_the_findings(box):
    box.write("a", LINE)
    box.write("b", LINE).chmod(0)
    box.write("c/d", LINE).parent.chmod(0)
    # Root reads anything, unless it gives up that power.
    humble = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    done = subprocess.run([*humble, "secretgate", "scan"], capture_output=True, text=True)
    (box.project / "c").chmod(0o700)
    assert done.returncode == 2
    assert done.stderr == "secretgate: b: Permission denied\nsecretgate: c/: Permission denied\n"
    assert "a:1:8" in done.stdout


@posix_only
def test_odd_names(box):
    names = ["-x", "a b", "caf\xe9", "line\nbreak", "q\"'\\", "\x1b[31m", "\udcff"]
    for name in names:
        box.write(name, LINE)
    expected = [(name, 1) for name in sorted(names)]
    assert found(box) == found(box, *[f"./{name}" for name in names]) == expected
    box.git("init", "-q")
    box.git("add", ".")
    assert found(box, "--staged") == expected
    commit(box, {name: f"{LINE}{number}" for number, name in enumerate(names)})
    assert found(box, "--history") == expected


def test_other_targets_do_not_change_which_config_applies(box):
    box.write(".secretgate.toml", 'deny_words = ["orca"]')
    box.write("pkg/.secretgate.toml", "")
    box.write("pkg/a", "orca\n")
    box.write("b", "")
    box.write("../home/z", "")
    for others in ([], ["b"], ["../home/z"]):
        assert found(box, "pkg/a", *others) == [("pkg/a", 1)]
    assert found(box, "pkg") == []
    box.run("baseline", "pkg/a", "../home/z")
    assert list(box.home.parent.rglob("*.baseline")) == [box.project / ".secretgate.baseline"]


def test_an_exclusion_may_be_spelled_as_a_path(box, monkeypatch):
    box.write("[x]/sub/a", LINE)
    box.write("[x]/b", LINE)
    box.write("rec/c", LINE)
    box.write(".secretgate.toml", 'ignore_paths = ["./rec"]')
    monkeypatch.setattr(box, "project", box.project / "[x]")
    for pattern in ("./sub", "./sub/", "../[x]/sub", str(box.project / "sub")):
        assert found(box, "..", "--exclude", pattern) == [("[x]/b", 1)]


@pytest.mark.parametrize("pattern", ["sub\\", "!", "[z-a]"])
def test_a_bad_exclusion_is_named(box, pattern):
    done = box.run("scan", "--exclude", pattern)
    assert done.returncode == 2 and f"'{pattern}' is not a valid" in done.stderr


@posix_only
@pytest.mark.parametrize("in_repository", [True, False])
@pytest.mark.parametrize(("folder", "target"), [(".", "."), ("sub", "."), (".", "sub")])
def test_a_fifo_named_gitignore_never_hangs(box, in_repository, folder, target):
    if in_repository:
        box.git("init", "-q")
    box.write("sub/a", LINE)
    if folder != ".":
        box.write(".gitignore", "")
    os.mkfifo(box.project / folder / ".gitignore")
    done = box.run("scan", target)
    assert done.returncode == 1 and "FIFO" in done.stderr


@posix_only
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("scan >/dev/full", "No space left on device"),
        ("--help >/dev/full", "No space left on device"),
        ("scan >&-", "stdout is closed"),
        ("scan - <&-", "stdin is closed"),
        ("redact <&-", "stdin is closed"),
        ("scan /nope/x.py", "secretgate: /nope/x.py: No such file"),
        ("scan <(true)", "secretgate: /dev/fd/"),
    ],
)
def test_an_error_names_its_cause_in_one_line(command, message):
    if "/dev/full" in command and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    done = subprocess.run(["bash", "-c", f"secretgate {command}"], capture_output=True, text=True)
    assert done.returncode == 2 and message in done.stderr and done.stderr.count("\n") == 1
