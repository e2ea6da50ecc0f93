"""The hook as a process: what bad input and bad surroundings do to it."""

import json
import os
import random
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import pytest

from secretgate.hook import entry
from secretgate.hosts import HOSTS
from secretgate.policy import audit
from secretgate.policy.verdict import Hit, Verdict
from secretgate.system.locations import PACKAGE, Locations
from tests.support import github_token

TOKEN = github_token()
PYTHON = [sys.executable, "-I", "-S"]
LAUNCH = [f"{PACKAGE}/hook/launch.py", sysconfig.get_path("platlib")]


def event(content):
    tool_input = {"file_path": "a.py", "content": content}
    fields = {"hook_event_name": "BeforeTool", "tool_name": "write_file", "tool_input": tool_input}
    return json.dumps(fields).encode()


def hook(box, stdin, host="gemini", flags=(), **options):
    command = [*PYTHON, *flags, *LAUNCH, host]
    return subprocess.run(command, input=stdin, env=box.env, capture_output=True, **options)


def reason(done):
    assert (done.returncode, done.stderr) == (0, b"")
    assert TOKEN.encode() not in done.stdout
    reply = json.loads(done.stdout)
    assert reply == {} or reply["decision"] == "deny"
    return reply.get("reason")


def patched(box, code, **options):
    """Run the hook after `code` has changed something in it."""
    script = f"from secretgate.hook import entry\n{code}\nentry.main('gemini')"
    return subprocess.Popen([sys.executable, "-c", script], env=box.env, stdout=-1, **options)


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        (b"", "is empty"),
        (event(TOKEN)[:-3], "cut short"),
        (b"[1]", "not a JSON object"),
        (b"{}", "hook_event_name"),
        (event(7), "'content'"),
        (b"[" * 200_000, "nested too deeply"),
        (b" " * (entry.MAX_PAYLOAD_BYTES + 1), "limit of 64 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_denied_with_its_cause(box, stdin, cause):
    assert cause in reason(hook(box, stdin))


@pytest.mark.parametrize("host", HOSTS)
def test_mangled_input_never_passes_a_secret(box, host):
    rng = random.Random(host)
    name, tool = ("BeforeTool", "run_shell_command") if host == "gemini" else ("PreToolUse", "Bash")
    for _ in range(25):
        tool_input = {"command": f"echo {TOKEN}", "dir_path": "."}
        fields = {"hook_event_name": name, "tool_name": tool, "cwd": ".", "tool_input": tool_input}
        table, key = rng.choice([(fields, "cwd"), (fields, "tool_name"), (tool_input, "dir_path")])
        table[key] = rng.choice([None, 1, [], {}, "", "\0", "\ud800", "x" * 5000, [[TOKEN]]])
        stdin = json.dumps(fields).encode()
        done = hook(box, stdin[: rng.choice([None, None, rng.randrange(len(stdin))])], host)
        assert done.returncode == 2 or b'"deny"' in done.stdout or b'"block"' in done.stdout
        assert TOKEN.encode() not in done.stdout + done.stderr
        assert b"Traceback" not in done.stderr
        assert not done.stdout.strip() or isinstance(json.loads(done.stdout), dict)


def test_a_bom_is_fine(box):
    assert reason(hook(box, b"\xef\xbb\xbf" + event("x"))) is None
    assert "github-token" in reason(hook(box, b"\xef\xbb\xbf" + event(TOKEN)))


def test_a_broken_config_is_named(box):
    box.write(".secretgate.toml", "deny_words = [")
    assert ".secretgate.toml: not valid TOML" in reason(hook(box, event("x")))


def test_an_exception_denies_without_its_text(box):
    code = "entry.Gate.before = lambda self, call: int(call.arguments['content'])"
    output = patched(box, code, stdin=-1).communicate(event(TOKEN))[0]
    assert "internal error (ValueError" in json.loads(output)["reason"]
    assert TOKEN.encode() not in output


def test_the_deadline_denies(box):
    with patched(box, "entry.DEADLINE_SECONDS = 0.1", stdin=-1) as process:  # stdin never ends
        assert "took longer" in json.loads(process.stdout.read())["reason"]


def test_twenty_first_calls_at_once_agree(box):
    del box.env["XDG_CACHE_HOME"]
    with ThreadPoolExecutor(20) as pool:
        replies = set(pool.map(lambda _: hook(box, event(TOKEN)).stdout, range(20)))
    assert len(replies) == 1
    assert b"github-token" in replies.pop()
    assert len(box.run("log", "--json").stdout.splitlines()) == 20


def test_a_damaged_cache_is_rebuilt_and_holds_no_secret(box):
    del box.env["XDG_CACHE_HOME"]
    box.write(".env", f"API_TOKEN={TOKEN}\n")
    expected, rng = reason(hook(box, event(TOKEN))), random.Random(0)
    for path in [path for path in (box.home / ".cache").rglob("*") if path.is_file()]:
        data = bytearray(path.read_bytes())
        data[rng.randrange(len(data))] ^= 1
        path.write_bytes(data[: rng.choice([None, 10])])
    assert reason(hook(box, event(TOKEN))) == expected
    stored = [path.read_bytes() for path in box.home.rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in data for data in stored)


def test_an_unwritable_home_changes_no_verdict(box):
    del box.env["XDG_CACHE_HOME"]
    box.env["HOME"] = str(box.write("a-file", ""))
    assert reason(hook(box, event("x"))) is None
    assert "github-token" in reason(hook(box, event(TOKEN)))


def test_the_log_is_private_and_summarised(box):
    hook(box, event(TOKEN))
    hook(box, b"")
    assert os.stat(Locations().audit_logs[1]).st_mode & 0o777 == 0o600
    record = json.loads(box.run("log", "--json").stdout.splitlines()[0])
    expected = {"host": "gemini", "tool": "write_file", "verdict": "block", "path": "a.py"}
    assert record.items() >= expected.items()
    assert record["duration_ms"] > 0
    shown = box.run("log").stdout
    assert record["id"] in shown
    assert "1  failure" in shown


def test_the_log_is_bounded(box, monkeypatch):
    monkeypatch.setattr(audit, "MAX_BYTES", 2000)
    for number in range(100):
        audit.record(Locations(), "h", "t", [Verdict("mask", "", "", [Hit("r", str(number))])], 0)
    assert sum(path.stat().st_size for path in box.home.rglob("audit*")) < 5000
    assert '"tag": "99"' in box.run("log", "--json").stdout


def test_allow_holds_for_one_value_in_one_project_until_revoked(box):
    tag = json.loads(hook(box, event(TOKEN)).stdout)["systemMessage"].split()[-1]
    box.run("allow", tag)
    assert tag in box.run("allow", "--list").stdout
    assert reason(hook(box, event(TOKEN))) is None
    assert reason(hook(box, event(github_token(1))))
    assert reason(hook(box, event(TOKEN), cwd=box.home))
    box.run("allow", "--revoke", tag)
    assert reason(hook(box, event(TOKEN)))


def test_a_new_session_clears_old_relay_files(box):
    old, new = (box.write(f"../tmp/secretgate-masked-{name}.txt", "") for name in "ab")
    os.utime(old, (0, 0))
    start = {"hook_event_name": "SessionStart", "transcript_path": f"{old.parent}/chats/a.jsonl"}
    hook(box, json.dumps(start).encode())
    assert (old.exists(), new.exists()) == (False, True)
