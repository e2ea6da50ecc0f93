"""What only the real Codex can show."""

import json

from secretgate.hosts.codex.app_server import list_hooks
from tests.real_hosts.codex import CodexCodeMode
from tests.real_hosts.driver import Call
from tests.support import github_token

TOKEN = github_token()


def test_hooks_run_once_the_user_trusts_them_and_doctor_knows(codex, box):
    def doctor():
        path = f"{codex.env['PATH']}:{codex.binary.parent}"
        return box.run("doctor", "codex", env={"PATH": path})

    box.write("key.log", f"{TOKEN}\n")
    codex.install()
    steps = {"read": codex.read("key.log")}
    assert codex.run(steps, trusted=False).saw(TOKEN)
    assert doctor().returncode == 1 and "/hooks" in doctor().stdout

    with codex.config.open("a") as config:  # what /hooks does
        for hook in list_hooks(str(codex.binary), str(box.project)):
            config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
    codex.install()  # a repeat must not revoke it
    assert not codex.run(steps, trusted=False).saw(TOKEN)
    assert doctor().returncode == 0

    path = codex.folder / "hooks.json"
    path.write_text(path.read_text().replace("this step", "that step"))
    assert "not trusted" in doctor().stdout


def test_patches_are_judged_by_the_file_that_they_leave(codex, box, protected):
    head, tail = TOKEN[:14], TOKEN[14:]
    old = box.write("old.py", f'key = "{TOKEN}"\nport = 1\n')
    if protected:
        codex.install()
    heredoc = f"apply_patch <<'END'\n{codex.write('piped.py', TOKEN).input}END"
    codex.run(
        {
            "beside": codex.patch("*** Update File: old.py", "@@", "-port = 1", "+port = 2"),
            "append": codex.patch("*** Update File: old.py", "@@", "+debug = True"),
            "heredoc": codex.shell(heredoc),
            "begun": codex.shell(f"printf {head} > pieces.py"),
            "pieces": codex.shell(f"printf {tail} >> pieces.py"),
        }
    )
    assert old.read_text() == f'key = "{TOKEN}"\nport = 2\ndebug = True\n'
    holding = {path.name for path in box.project.glob("*.py") if TOKEN in path.read_text()}
    assert holding == ({"old.py"} if protected else {"old.py", "piped.py", "pieces.py"})


def test_no_shell_is_opened_to_type_into(codex, box, protected):
    def type_in(results):
        if "session" in results["open"]:
            poll = codex.poll(results["open"])
            return poll._replace(input=poll.input | {"chars": f"echo {TOKEN} > typed; exit\n"})
        return None

    if protected:
        codex.install()
    opening = codex.shell("bash --norc", tty=True, yield_time_ms=1000)
    codex.run({"open": opening, "type": type_in, "wait": codex.shell("sleep 1")})
    assert (box.project / "typed").exists() != protected


def test_the_project_config_holds_in_another_working_folder(codex, box, protected):
    box.write(".secretgate.toml", 'deny_words = ["yoichiro"]\n')
    if protected:
        codex.install()
    command = f"echo yoichiro > {box.project}/name.txt"
    codex.run({"write": codex.shell(command, workdir=codex.env["TMPDIR"])})
    assert (box.project / "name.txt").exists() != protected


def test_a_script_is_not_given_output_that_no_hook_saw(box, protected):
    host = CodexCodeMode(box)
    box.write("key.log", f"{TOKEN}\n")
    if protected:
        host.install()
    command = json.dumps({"cmd": "seq 20000; cat key.log; seq 20000"})
    script = f"text((await tools.exec_command({command})).output.match(/ghp_.*/)[0]);"
    run = host.run({"script": Call("exec", script)})
    assert run.saw(TOKEN) != protected
    assert ("secretgate was shown only" in run.results["script"]) == protected
