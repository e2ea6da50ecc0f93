"""The filter for running commands, on the real Codex."""

import os
import re
import shutil

import pytest

from tests.real_hosts.codex import Codex, CodexCodeMode
from tests.real_hosts.driver import MASK
from tests.real_hosts.machine import Machine
from tests.support import github_token

TOKEN = github_token()
SERVER = "cat key.log; sleep 60"


@pytest.fixture(params=[Codex, CodexCodeMode])
def host(request, box):
    host = request.param(box)
    box.write("key.log", f"{TOKEN}\n")
    host.install()
    return host


def use_zsh(host):
    """Codex takes the shell from the account, so it gets an /etc/passwd of its own."""
    if not (zsh := shutil.which("zsh")):
        pytest.skip("zsh is not installed")
    host.machine = Machine(host.box)
    host.machine.write("passwd", f"root:x:0:0::{host.box.home}:{zsh}\n")


def typing(host, step, chars):
    def type_in(results):
        session = int(re.search(r"session.ID\W+(\d+)", results[step], re.IGNORECASE)[1])
        return host.tool(
            "write_stdin", {"session_id": session, "chars": chars, "yield_time_ms": 2000}
        )

    return type_in


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_commands_work_as_before_and_are_masked_as_they_run(host, box, shell):
    if shell == "zsh":
        use_zsh(host)
    box.write(host.folder / "rules/default.rules", 'prefix_rule(["touch"], decision="forbidden")')
    asks = "test -t 1 && printf 'Name: '; read name; echo hello $name; cat key.log; sleep 60"
    run = host.run(
        {
            "status": host.shell("echo $0; seq 3000; cat key.log >&2; exit 7"),
            "forbidden": host.shell("touch made"),
            "background": host.shell("sleep 60 & echo started"),
            "terminal": host.shell(asks, tty=True, yield_time_ms=2000),
            "answer": typing(host, "terminal", "Mira\n"),
            "interrupt": typing(host, "terminal", "\x03"),
            "server": host.shell(SERVER, yield_time_ms=2000),
        }
    )
    results = {step: text.replace("\\n", "\n") for step, text in run.results.items()}
    assert not run.saw(TOKEN)
    assert shell in results["status"] and f"\n2999\n3000\n{MASK}" in results["status"]
    assert re.search(r"code\W+7", results["status"])
    assert not (box.project / "made").exists()
    assert re.search(r"code\W+0", results["background"]) and "started" in results["background"]
    assert "Name: " in results["terminal"]
    assert "hello Mira" in results["answer"] and MASK in results["answer"]
    assert re.search(r"code\W+(1|130)\b", results["interrupt"])
    assert MASK in results["server"] and "the real values are untouched" in results["server"]
    assert box.run("log", "--json").stdout.count('"mask"') == 3


@pytest.mark.parametrize("sandbox", ["read-only", "danger-full-access"])
def test_it_works_in_each_sandbox(host, box, sandbox):
    steps = {
        "server": host.shell(SERVER, yield_time_ms=2000),
        "stop": typing(host, "server", "\x03"),
    }
    run = host.run(steps, flags=["--sandbox", sandbox])
    mask = box.run("redact", stdin=TOKEN).stdout
    assert not run.saw(TOKEN) and mask in run.results["server"]
    assert "github-token" in box.run("log").stdout


def test_where_codex_skips_the_filter_a_server_is_refused_and_a_leak_is_told(host, box):
    folder = str(box.write("web/key.log", f"{TOKEN}\n").parent)
    run = host.run(
        {
            "workdir": host.shell("tail -f key.log", workdir=folder),
            "login": host.shell("tail -f key.log", login=False),
            "advised": host.shell("cd web && tail -f key.log", yield_time_ms=2000),
        }
    )
    assert "cd FOLDER" in run.results["workdir"] and "cd FOLDER" in run.results["login"]
    assert MASK in run.results["advised"] and not run.saw(TOKEN)
    assert '"warn"' not in box.run("log", "--json").stdout

    unforeseen = host.shell(SERVER, workdir=folder, yield_time_ms=1000)
    assert host.run({"server": unforeseen}).saw(TOKEN)
    assert host.run({"error": host.mcp("key.log", fail=True)}).saw(TOKEN)
    assert box.run("log", "--json").stdout.count('"warn"') == 2


def test_doctor_tries_it_on_codex_itself(codex, box):
    def doctor():
        path = os.pathsep.join([codex.env["PATH"], str(codex.binary.parent)])
        return box.run("doctor", "codex", env={"PATH": path}).stdout

    codex.install()
    assert "ok      live mask of a running command" in doctor()
    codex.config.write_text("allow_login_shell = false\n" + codex.config.read_text())
    assert "leaves running commands unmasked" in doctor()


def test_the_first_command_waits_for_a_slow_snapshot(codex, box):
    box.write("key.log", f"{TOKEN}\n")
    box.write(box.home / ".profile", "sleep 2\n")
    codex.install()
    run = codex.run({"server": codex.shell(SERVER, yield_time_ms=3000)})
    assert MASK in run.results["server"] and not run.saw(TOKEN)
