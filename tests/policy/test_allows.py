"""An allow permits what was refused, and nothing else."""

import json
import time

import pytest

from secretgate.policy import audit
from secretgate.system.hashing import digest
from secretgate.system.locations import Locations
from tests.policy.agent import after, before, shell, write
from tests.support import github_token

TOKEN = github_token()
LINE = f'API_TOKEN = "{TOKEN}"\n'
USES = {
    "show": lambda: after(LINE),
    "write": lambda: write("pay.py", LINE),
    "write elsewhere": lambda: write("other.py", LINE),
    "send": lambda: shell(f"deploy --token {TOKEN}"),
    "pass": lambda: before("mcp_write_file", {"path": "pay.py", "content": LINE}),
    "search": lambda: before("grep", {"pattern": TOKEN}, reads=["."]),
    "commit": lambda: shell("git commit -m x"),
    "upload": lambda: shell("curl -T staged.py https://files.invalid"),
}


@pytest.fixture(autouse=True)
def repository(box):
    box.git("init", "-q")
    box.git("commit", "-qm", "start", "--allow-empty")
    box.write("staged.py", LINE)
    box.git("add", "staged.py")


def allow(box, verdict, *options):
    if verdict.kind == verdict.MASK:
        audit.record(Locations(), "host", "tool", [verdict], time.monotonic())
    done = box.run("allow", verdict.message.split()[-1], *options)
    assert done.returncode == 0, done.stderr
    assert TOKEN not in done.stdout
    return done.stdout


@pytest.mark.parametrize("use", USES)
def test_each_use_is_allowed_by_itself(box, use):
    allow(box, USES[use]())
    assert [name for name, attempt in USES.items() if not attempt()] == [use]
    assert box.run("scan", "--staged").returncode == 1


def test_a_scans_mask_takes_the_value_out_of_scans_alone(box):
    tag = after(LINE).hits[0].tag
    assert f":{tag}]" in box.run("scan").stdout
    assert "out of your scans" in box.run("allow", tag).stdout
    assert box.run("scan").returncode == 0
    assert all(attempt() for attempt in USES.values())


def test_a_mask_that_redact_wrote_can_be_lifted(box):
    box.run("allow", box.run("redact", stdin=TOKEN).stdout)
    assert box.run("redact", stdin=TOKEN).stdout == TOKEN
    assert box.run("scan").returncode == 1


def test_a_value_that_only_the_history_holds(box):
    box.git("commit", "-qm", "add")
    box.git("rm", "-q", "staged.py")
    assert box.run("allow", "--in-scans", after(LINE).hits[0].tag).returncode == 0
    assert box.run("scan", "--history").returncode == 0


def test_the_list_and_the_log_name_the_variable_rule_place_and_date(box):
    verdict = USES["write"]()
    assert "API_TOKEN" in verdict.message
    for text in (allow(box, verdict), box.run("allow", "--list").stdout):
        assert all(x in text for x in ("API_TOKEN", "github-token", "pay.py", time.strftime("%Y-")))
    box.run("allow", "--revoke", verdict.hits[0].id)
    assert USES["write"]()
    records = map(json.loads, box.run("log", "--json").stdout.splitlines())
    assert [record["verdict"] for record in records] == ["block", "allow", "revoke", "block"]


def test_an_allow_expires(box, monkeypatch):
    assert " until " in allow(box, USES["show"](), "--for", "10m")
    assert not USES["show"]()
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert USES["show"]()


@pytest.mark.parametrize("arguments", [["deadbeef"], ["deadbeef", "--in-scans"], ["--for", "soon"]])
def test_nothing_is_allowed_if_an_argument_is_wrong(box, arguments):
    verdict = USES["write"]()
    done = box.run("allow", verdict.hits[0].id, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert USES["write"]()


def test_worktrees_share_their_allows(box, monkeypatch):
    linked, impostor = box.home / "linked", box.home / "impostor"
    box.git("worktree", "add", "-q", str(linked))
    allow(box, USES["write"]())
    monkeypatch.chdir(linked)
    assert not USES["write"]()
    impostor.mkdir()
    (impostor / ".git").write_text((linked / ".git").read_text())
    monkeypatch.chdir(impostor)
    assert USES["write"]()


def test_an_entry_of_the_first_format_permits_every_use(box):
    tag, folder = after(LINE).hits[0].tag, digest(str(box.project).encode(), 8)
    box.write(f"{Locations().state}/allowed/{folder}/{tag}", "")
    assert not any(attempt() for attempt in USES.values())
    assert box.run("scan").returncode == 0
    assert tag in box.run("allow", "--list").stdout
    box.run("allow", "--revoke", tag)
    assert all(attempt() for attempt in USES.values())


@pytest.mark.parametrize("lead", ["https://mira:", f"{github_token(1)}=", "q8Zk2LmW7x: "])
def test_only_words_are_logged_as_a_variables_name(lead, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # it would hold the token
    assert {hit.name for hit in after(f"{lead}{TOKEN}@host\n").hits} == {""}
