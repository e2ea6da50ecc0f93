"""The trap, under a script shaped like Claude Code's and with output to a file, as there."""

import shlex
import shutil
import subprocess

import pytest

from tests.hosts.events import MASK, TOKEN, Hook
from tests.support import github_token


@pytest.fixture(params=["bash", "zsh"])
def shell(request, box):
    program = shutil.which(request.param) or pytest.skip(f"no {request.param}")
    script, output = box.home / "env.sh", box.home / "task.output"
    for _ in range(2):  # a resumed session starts again
        Hook(box, "claude")("session_start", {"CLAUDE_ENV_FILE": str(script)})
    box.write("key.log", f"{TOKEN}\n")

    def run(command, inline=True):
        start = script.read_text() if inline else f". {script}"
        line = f"true && {start}\n: && eval {shlex.quote(command + ' ')} && pwd -P >| ~/cwd"
        with output.open("w") as file:
            done = subprocess.run([program, "-c", line], stdout=file, stderr=file, env=box.env)
        return done.returncode, output.read_bytes().decode(errors="replace")

    return run


@pytest.mark.parametrize("inline", [True, False], ids=["inline", "sourced"])
@pytest.mark.parametrize(
    "redirect", ["exec >>mine", "exec >>mine 2>&1 3>>mine 9>>mine", "eval 'ex''ec >>mine'"]
)
def test_a_users_file_is_never_rewritten(shell, box, redirect, inline):
    mine = box.write("mine", f"{TOKEN}\n")
    status, output = shell(f"cat key.log; {redirect}; echo more; exit 3", inline)
    assert (status, mine.read_text()) == (3, f"{TOKEN}\nmore\n")
    assert output.startswith(MASK) and TOKEN not in output


def test_clean_output_stays_as_it_is(shell):
    assert shell("printf 'a\\377'; exit 2") == (2, "a\ufffd")
    assert shell("trap 'echo bye' EXIT; echo once") == (0, "once\nbye\n")


def test_a_command_still_knows_its_own_process(shell):
    status, output = shell("echo $$; exec sh -c 'echo $$'")
    assert status == 0 and len(set(output.split())) == 1


def test_output_that_is_all_a_secret_is_known_by_its_command(shell, box):
    box.write("value", "tulip-Orchard-9041\n")
    status, output = shell("gh() { cat value; false; }; gh auth token")
    assert status == 1 and "tulip" not in output


def test_a_failed_check_withholds_the_output(shell, box):
    box.write(".secretgate.toml", "deny_words = [")
    status, output = shell("echo plain; exit 3")
    assert status == 3 and "withheld" in output and "plain" not in output


def test_output_in_utf16_with_utf8_after_it(shell, box):
    other = github_token(1)
    box.write("mixed", f"TOKEN={other}\r\n".encode("utf-16") + f"TOKEN={TOKEN}\n".encode())
    status, output = shell("cat mixed; false")
    assert status == 1 and output.count(MASK) == 2
    assert not any(token in output.replace("\0", "") for token in (TOKEN, other))
