"""The filter for Codex's running commands, started as Codex's outer shell starts a command."""

import json
import os
import pty
import random
import select
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from tests.scan.helpers import private_key
from tests.support import fake, github_token

TOKEN = github_token()
MASK = "[REDACTED:github-token:"
ORIGINAL = "export FROM_SNAPSHOT=yes\n"


def hook(box, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(box.project), **fields}
    return json.loads(box.run("hook", "codex", stdin=json.dumps(payload)).stdout)


def before(box, command, **fields):
    return hook(box, "PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)


@pytest.fixture
def snapshot(box):
    path = box.write(box.home / ".codex/shell_snapshots/s.1.sh", ORIGINAL)
    box.write("key.log", f"{TOKEN}\n")
    assert before(box, "ls") == {}
    return path


class Command:
    def __init__(self, box, snapshot, shell, script, terminal):
        self.reader, writer = pty.openpty() if terminal else os.pipe()
        outer = f". {snapshot} >/dev/null 2>&1\nexec {shell} -c {shlex.quote(script)}"
        self.process = subprocess.Popen(
            [shell, "-c", outer],
            stdin=writer if terminal else subprocess.DEVNULL,
            stdout=writer,
            stderr=writer,
            cwd=box.project,
            env=box.env,
            start_new_session=True,
        )
        os.close(writer)
        self.output = b""

    def until(self, text):
        """Read until the output has this text or, given None, to its end."""
        while text is None or text.encode() not in self.output:
            assert select.select([self.reader], [], [], 20)[0], self.output
            data = b""
            with suppress(OSError):
                data = os.read(self.reader, 1 << 16)
            if not data:
                assert text is None, self.output
                break
            self.output += data
        assert TOKEN[8:20].encode() not in self.output
        return self.output.decode(errors="replace")

    def filters(self):
        listed = subprocess.check_output(["ps", "-Aww", "-o", "pid=,pgid=,args="], text=True)
        rows = [row.split(None, 2) for row in listed.splitlines()]
        ours = [row for row in rows if int(row[1]) == self.process.pid]
        return [int(pid) for pid, _, words in ours if " mask " in words]


@pytest.fixture(params=["bash", "zsh"])
def start(request, box, snapshot):
    if not (shell := shutil.which(request.param)):
        pytest.skip(f"{request.param} is not installed")
    started = []

    def start(script, terminal=False):
        started.append(Command(box, snapshot, shell, script, terminal))
        return started[-1]

    yield start
    for command in started:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(command.process.pid, signal.SIGKILL)  # the group that was started above
        command.process.wait()
        os.close(command.reader)


WAIT = "until [ -e go ]; do sleep 0.02; done"


@pytest.mark.parametrize("terminal", [False, True], ids=["pipe", "terminal"])
def test_both_streams_are_masked_while_it_runs_and_the_status_is_kept(box, start, terminal):
    command = start(f"cat key.log; {WAIT}; cat key.log >&2; printf end; exit 7", terminal)
    assert MASK in command.until("[secretgate note")
    box.write("go", "")
    assert command.until(None).count(MASK) == 2 and "end" in command.output.decode()
    assert command.process.wait() == 7


def test_clean_output_and_the_environment_are_untouched(box, start):
    noise = random.Random(0).randbytes(200_000).replace(b"\xff", b"")
    data = noise + b"\n".join(b"%d" % n for n in range(300_000))
    box.write("data", data)
    command = start("cat data")
    command.until(None)
    assert command.output == data
    variables = start("env").until(None)
    assert "FROM_SNAPSHOT=yes" in variables and "SECRETGATE_S" not in variables


def test_a_secret_that_comes_in_halves_or_lines_is_masked(box, start):
    key = private_key(1)
    box.write("id", key)
    slowly = "while read -r line; do echo $line; sleep 0.03; done <id"
    script = f"printf 'got '; head -c 24 key.log; sleep 0.4; tail -c +25 key.log; {slowly}"
    output = start(script).until(None)
    assert f"got {MASK}" in output and not any(line in output for line in key.split("\n")[1:-2])


def test_known_values_and_excuses_count_as_they_do_in_the_hook(box, start):
    value = fake("{alnum:24}")
    box.write(".env", f"DB_PASSWORD={value}\n")
    box.write("sample.py", f'KEY = "{github_token(1)}"  # pragma: allowlist secret\n')
    assert value not in start("cut -d= -f2 .env").until(None)
    assert github_token(1) in start("cat sample.py").until(None)


def test_a_terminal_command_prompts_reads_and_is_interrupted(start):
    script = "test -t 0 -a -t 1 -a -t 2 && printf 'Name:'; read name; echo hi $name >/dev/tty; "
    command = start(script + "cat key.log >/dev/tty; sleep 60", terminal=True)
    command.until("Name:")
    os.write(command.reader, b"Mira\n")
    assert "Name:Mira\r\nhi Mira\r\n" in command.until(MASK)
    os.write(command.reader, b"\x03")
    assert command.process.wait(20) == 130


def test_a_background_job_does_not_hold_the_command_and_stays_masked(box, start):
    command = start(f"({WAIT}; cat key.log) & echo started")
    assert command.process.wait(20) == 0
    box.write("go", "")
    assert MASK in command.until(None)


@pytest.mark.parametrize("terminal", [False, True], ids=["pipe", "terminal"])
def test_a_killed_filter_is_replaced(box, start, terminal):
    command = start(f"echo first; {WAIT}; cat key.log; exit 5", terminal)
    command.until("first")
    [first] = command.filters()
    os.kill(first, signal.SIGKILL)
    box.write("go", "")
    assert MASK in command.until(None) and command.process.wait() == 5


def test_last_words_get_out_after_a_signal_to_the_group(start):
    command = start("trap 'echo bye; exit 9' TERM; echo up; while :; do sleep 0.02; done")
    command.until("up")
    os.killpg(command.process.pid, signal.SIGTERM)
    assert "bye" in command.until(None) and command.process.wait() == 9


def test_without_a_filter_output_is_held_for_the_hook(box, snapshot, start):
    snapshot.write_text(snapshot.read_text().replace("launch.py", "gone.py"))
    command = start(f"echo early; {WAIT}; echo late; exit 4")
    command.until("held until it ends")
    time.sleep(0.1)
    assert not select.select([command.reader], [], [], 0)[0]
    box.write("go", "")
    assert command.until(None).endswith("early\nlate\n") and command.process.wait() == 4


@pytest.mark.parametrize("shell", [["sh"], ["bash", "--posix"]])
def test_a_posix_shell_is_left_alone(snapshot, shell):
    assert subprocess.check_output([*shell, "-c", f". {snapshot}; exec sh -c 'echo a'"]) == b"a\n"


def test_a_note_is_logged_and_shown_once(box, start):
    output = start("cat key.log").until(None)
    transcript = box.write(box.home / "t.jsonl", "")
    fields = {"tool_name": "Bash", "tool_input": {"command": "cat key.log"}}
    fields["transcript_path"] = str(transcript)
    reply = hook(box, "PostToolUse", tool_response=output, **fields)
    assert "decision" not in reply and "secretgate allow" in reply["systemMessage"]
    assert "leave out its note" in json.dumps(before(box, f": '{output.splitlines()[1][:72]}'"))
    transcript.write_text(json.dumps({"output": output + start("cat key.log").until(None)}) + "\n")
    for _ in range(2):
        hook(box, "Stop", transcript_path=str(transcript))
    assert box.run("log", "--json").stdout.count('"github-token"') == 2


@pytest.mark.parametrize("script", ["cat .env", "cat token.txt", "printenv API_KEY"])
def test_the_hook_finds_nothing_more_in_what_the_filter_gave(box, start, script):
    box.write(".env", "".join(f"KEY{n}_TOKEN={github_token(n)}\n" for n in range(30)))
    box.write("token.txt", fake("{alnum:30}\n"))
    box.env["API_KEY"] = fake("{alnum:30}", 1)
    output = start(script).until(None)
    fields = {"tool_name": "Bash", "tool_input": {"command": script}, "tool_response": output}
    assert "[REDACTED:" in output and "decision" not in hook(box, "PostToolUse", **fields)


def test_it_is_added_once_protected_and_removed_by_uninstall(box, snapshot):
    armed = snapshot.read_text()
    assert before(box, "ls") == {} and snapshot.read_text() == armed != ORIGINAL
    for command in (f"echo > {snapshot}", "codex features disable shell_snapshot"):
        assert "deny" in json.dumps(before(box, command))
    assert "deny" in json.dumps(
        before(box, "echo 'allow_login_shell = false' > ~/.codex/config.toml")
    )
    assert box.run("uninstall", "codex").returncode == 0
    assert snapshot.read_text() == ORIGINAL


@pytest.mark.parametrize(
    ("command", "is_refused"),
    [
        *[(c, True) for c in ("npm run dev", "PORT=1 uv run uvicorn a:b", "tail -n 5 -f a.log")],
        *[(c, True) for c in ("python manage.py runserver", "docker compose up", "tsc --watch")],
        *[(c, False) for c in ("npm test", "npm install --save-dev a", "docker compose up -d")],
        *[(c, False) for c in ("rg serve", "npx vite build", "tail -n 5 a.log", "python dev.py")],
    ],
)
def test_a_server_is_not_started_where_codex_would_skip_the_filter(
    box, snapshot, command, is_refused
):
    fields = {"transcript_path": str(box.write(box.home / "t.jsonl", ""))}
    assert before(box, command, **fields) == {}
    reply = before(box, command, cwd=str(box.write("web/a", "").parent), **fields)
    assert ("cd FOLDER" in json.dumps(reply)) == is_refused
