import json
import os
import subprocess
import sys

import pytest

from secretgate.policy.baseline import Baseline, fingerprint
from secretgate.system.locations import Locations
from tests.scan.helpers import commit, found, posix_only, scan
from tests.support import fake, github_token

A, B, C = (github_token(seed) for seed in range(3))


@pytest.fixture
def file(box):
    box.write("a.py", f'a = "{A}"\nb = "{B}"\n')
    assert box.run("baseline").stdout == ".secretgate.baseline: 2 added, 2 in all.\n"
    return box.project / ".secretgate.baseline"


def paths_in(file):
    return [entry["path"] for entry in json.loads(file.read_text())["entries"]]


def test_fingerprints_never_change():
    assert fingerprint("src/caf\xe9.py", "tulip") == "699851ca80de531ec506368da5a4d485"
    assert fingerprint("src/cafe\u0301.py", "tulip") == fingerprint("src/caf\xe9.py", "tulip")


def test_an_entry_excuses_one_value_in_one_file(box, file):
    assert scan(box, "--entropy", "--detect-secrets")[0] == 0
    assert Baseline(Locations()).excuses("a.py", A)
    box.write("a.py", f'\n\nb = "{B}", "{C}"\na = "{A}"\n')
    box.write("b.py", A)
    assert found(box) == [("a.py", 3), ("b.py", 1)]


def test_it_does_not_churn_or_hold_a_secret(box, file):
    before = file.read_text()
    box.write("a.py", f'\r\nb = "{B}"\r\na = "{A}"\r\nc = "{A}"\r\n')
    box.run("baseline")
    assert file.read_text() == before
    assert A[4:] not in before
    assert set(json.loads(before)["entries"][0]) == {"path", "rule", "fingerprint"}


def test_a_secret_in_a_files_name_stays_out_of_it(box, file):
    box.write(f"{C}.txt", f'c = "{C}"\n')
    box.run("baseline")
    assert C not in file.read_text() and box.run("scan").returncode == 0
    box.run("baseline", "--prune")
    assert box.run("scan").returncode == 0


def test_pruning_drops_only_what_is_gone_and_adds_nothing(box, file):
    box.git("init", "-q")
    commit(box, {"past.py": A})
    random = f'x = "{fake("{alnum:44}")}"\n'
    commit(box, {"past.py": "", "ignored.py": A, "gone.py": A, "random.py": random})
    box.run("baseline")
    box.run("baseline", "--history", "--entropy")
    box.write(".secretgate.toml", 'ignore_paths = ["ignored.py"]')
    box.write("a.py", f"{A} {C}")
    (box.project / "gone.py").unlink()
    box.write("new.py", A)
    box.run("baseline", "new.py")
    (box.project / "new.py").unlink()
    for options, removed in (([], 1), (["--history", "--entropy"], 0)):
        assert f": {removed} removed" in box.run("baseline", "--prune", *options).stdout
    assert paths_in(file) == ["a.py", "a.py", "gone.py", "ignored.py", "past.py", "random.py"]
    assert found(box) == [("a.py", 1)]
    assert found(box, "--history") == []


def test_pruning_drops_a_value_that_left_its_file(box, file):
    box.write("a.py", A)
    assert ": 1 removed, 1 in all" in box.run("baseline", "--prune").stdout


@posix_only
@pytest.mark.parametrize("cause", ["unreadable", "sparse", "submodule", "own config"])
def test_pruning_keeps_what_it_cannot_see(box, cause):
    box.git("init", "-q")
    head = commit(box, {"s/a.py": A})
    box.run("baseline")
    if cause == "unreadable":
        (box.project / "s").chmod(0)
    elif cause == "sparse":
        box.git("sparse-checkout", "set", "other")
    elif cause == "submodule":
        box.git("rm", "-qr", "s")
        box.git("update-index", "--add", "--cacheinfo", f"160000,{head},s")
    else:
        box.write("../home/.config/secretgate/config.toml", 'disabled_rules = ["github-token"]')
    humble = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    done = subprocess.run([*humble, "secretgate", "baseline", "--prune"], capture_output=True)
    if cause == "unreadable":
        (box.project / "s").chmod(0o700)
        assert done.stderr == b"secretgate: s/a.py: Permission denied\n"
    assert b": 0 removed, 1 in all" in done.stdout


def test_history_is_clean_once_baselined_wherever_files_moved(box):
    box.git("init", "-q")
    commit(box, {"a.py": A})
    (box.project / "sub").mkdir()
    for old, new in (("a.py", "b.py"), ("b.py", "sub/b.py")):
        box.git("mv", old, new)
        commit(box, {})
    commit(box, {"sub/b.py": ""})
    box.run("baseline", "--history")
    assert scan(box, "--history")[0] == 0


def test_pruning_in_a_shallow_clone_keeps_the_past(box, monkeypatch):
    box.git("init", "-q")
    commit(box, {"a.py": A})
    box.run("baseline", "--history")
    commit(box, {"a.py": ""})
    box.git("clone", "-q", "--depth=1", box.project.as_uri(), str(box.home / "clone"))
    monkeypatch.setattr(box, "project", box.home / "clone")
    assert ": 0 removed, 1 in all" in box.run("baseline", "--prune", "--history").stdout


def test_paths_limit_what_is_added(box, file):
    box.write("x/a", C)
    box.write("y/a", C)
    box.run("baseline", "x")
    assert found(box) == [("y/a", 1)]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"\n\n{json.dumps(json.loads(text), indent=4)}\n\n".encode(),
    ],
)
def test_baselines_as_people_save_them(box, file, resave):
    file.write_bytes(resave(file.read_text()))
    assert scan(box)[0] == 0


def test_a_reviewers_note_survives(box, file):
    file.write_text(file.read_text().replace('{"path"', '{"note": "revoked", "path"', 1))
    box.write("b.py", C)
    box.run("baseline")
    assert '"note": "revoked"' in file.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 1,\n"entries": [', "line 2"),
        ('{\n<<<<<<< HEAD\n"version": 1', "merge conflict"),
        ('{"version": 2, "entries": {}}', "newer secretgate"),
        ('{"version": 1, "entries": [{"path": "a"}]}', 'entry 1 needs a string as "fingerprint"'),
        ('{"version": "1.5.0", "results": {}}', "--import"),
        ("[]", "not a baseline"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=range(7),
)
def test_a_broken_baseline_names_the_cause_and_is_kept(box, text, cause):
    file = box.write(".secretgate.baseline", text)
    for command in ("scan", "baseline"):
        done = box.run(command)
        assert done.returncode == 2
        assert cause in done.stderr
        assert ".secretgate.baseline" in done.stderr
    assert file.read_text() == text


def baseline_after(prelude):
    code = f"{prelude}\nfrom secretgate.cli import main\nraise SystemExit(main())"
    return subprocess.run(
        [sys.executable, "-B", "-c", code, "baseline"], capture_output=True, text=True
    )


@posix_only
def test_a_full_disk_loses_nothing(box, file):
    before = file.read_text()
    box.write("b.py", C)
    done = baseline_after("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))")
    assert done.returncode == 2
    assert "is unchanged" in done.stderr
    assert file.read_text() == before
    assert not list(box.project.glob("*.tmp"))


@pytest.mark.parametrize("event", ["open", "os.chmod", "os.rename"])
def test_a_kill_at_each_step_of_the_write_loses_nothing(box, file, event):
    before = file.read_text()
    box.write("b.py", C)
    dies = f"e == {event!r} and '.baseline.' in str(a[0]) and os._exit(9)"
    assert baseline_after(f"import os, sys; sys.addaudithook(lambda e, a: {dies})").returncode == 9
    assert file.read_text() == before
    box.run("baseline")
    assert paths_in(file) == ["a.py", "a.py", "b.py"]
