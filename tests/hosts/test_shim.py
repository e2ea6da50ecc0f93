"""The installed JavaScript modules, run by Node or Bun with a stand-in for their host."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from secretgate.install.selection import SETUPS
from secretgate.system.locations import Locations
from tests.hosts.events import MASK, TOKEN
from tests.support import BIN

HOSTS = os.environ.get("SECRETGATE_TEST_HOSTS")
NODE = shutil.which("node")
pytestmark = pytest.mark.skipif(not NODE, reason="no node")

# A conversation that grows by a message a turn, and is handed over whole each time.
TURNS = """
const { Secretgate, default: extend } = await import(process.argv[1]);
const hooks = await Secretgate?.({ directory: "." }) ?? {};
extend?.({ on: (name, handler) => (hooks[name] = handler) });
const texts = [];
for (let turn = 0; turn < 6; turn++) {
  texts.push(`turn ${turn} ${process.argv[2]}`);
  let messages = texts.map((text) => ({
    role: "user", content: text, info: { role: "user" }, parts: [{ type: "text", text }],
  }));
  const ctx = { cwd: ".", sessionManager: { getSessionId: () => "s" } };
  if (extend) ({ messages } = await hooks.context_with_system({ messages }, ctx));
  else await hooks["experimental.chat.messages.transform"]({}, { messages });
  console.log(messages.map((message) => message.parts[0].text).join());
}
"""


@pytest.fixture(params=["opencode", "pi", "opencode in its own Bun"])
def setup(request, box):
    setup = SETUPS[request.param.split()[0]](Locations())
    setup.js_runtime = NODE
    if "Bun" in request.param:
        setup.js_runtime, variables = setup.runtime(f"{HOSTS}/node_modules/.bin")
        box.env |= variables
        if not setup.js_runtime:
            pytest.skip("no OpenCode")
    return setup


def play(box, setup, *samples, scope="user", env=None):
    """What the model would get of each event."""
    lines = "".join(f"{json.dumps(sample.payload)}\n" for sample in samples)
    command = [setup.js_runtime, *setup.trial_arguments(scope)]
    printed = subprocess.check_output(command, input=lines, text=True, env=box.env | (env or {}))
    return [json.loads(line)["text"] for line in printed.splitlines()]


def install_with_python(box, setup, monkeypatch, script):
    python = box.home / "python"
    if script:
        box.write(python, f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    setup.install("user")


@pytest.mark.parametrize("scope", ["user", "project"])
def test_it_passes_blocks_guards_and_masks(box, setup, scope):
    setup.install(scope)
    clean, leak, guarded, own, output = play(
        box,
        setup,
        setup.write_sample(scope, "app.py", "x = 1\n"),
        setup.write_sample(scope, "app.py", f"x = '{TOKEN}'\n"),
        setup.shell_sample(scope, "git push --force origin main"),
        setup.write_sample(scope, str(setup.path(scope)), ""),
        setup.shell_sample(scope, "make", f"é {TOKEN}\n"),
        scope=scope,
    )
    assert clean == "" and "github-token" in leak and "blocked" in guarded and "own-files" in own
    assert output.startswith(f"é {MASK}") and "secretgate allow" not in leak + output
    assert setup.name in box.run("log").stdout


@pytest.mark.parametrize(
    "script",
    [
        "exit 1",
        "kill -9 $$",
        "echo banner; echo {}",
        """echo '{"log": 1}'""",
        "echo []",
        "true",
        None,
    ],
)
def test_whatever_becomes_of_the_hook_nothing_unchecked_passes(box, setup, monkeypatch, script):
    install_with_python(box, setup, monkeypatch, script)
    samples = (
        setup.shell_sample("user", "ls"),
        setup.shell_sample("user", "ls", "unchecked" * 50_000),
    )
    for text in play(box, setup, *samples):
        assert "secretgate could not run" in text and "unchecked" not in text


def test_a_hook_that_hangs_is_a_refusal(box, setup, monkeypatch):
    install_with_python(box, setup, monkeypatch, "exec sleep 20")
    path = setup.path("user")
    path.write_text(path.read_text().replace("30_000", "100"))
    assert "could not run" in play(box, setup, setup.shell_sample("user", "ls"))[0]


def test_a_project_falls_back_on_the_full_command_and_spares_a_teammate_without_it(box, setup):
    setup.install("project")
    sample, folder = setup.write_sample("project", "app.py", TOKEN), box.home / "bin"
    options = {"scope": "project", "env": {"PATH": str(folder)}}
    box.write(folder / "secretgate-hook", "#!/missing/python\n").chmod(0o755)
    assert play(box, setup, sample, **options) == [""]
    (folder / "secretgate").symlink_to(BIN / "secretgate")
    assert "github-token" in play(box, setup, sample, **options)[0]


def test_the_hook_sees_each_text_of_the_history_once(box, setup, monkeypatch):
    log = box.home / "input"
    install_with_python(box, setup, monkeypatch, f'tee -a {log} | {sys.executable} "$@"')
    module = box.write(box.home / "shim.mjs", setup.path("user").read_text())
    command = [NODE, "--input-type=module", "-e", TURNS, module, TOKEN]
    printed = subprocess.check_output(command, text=True, env=box.env, stderr=subprocess.DEVNULL)
    assert TOKEN not in printed and printed.splitlines()[-1].count(MASK) == 6
    assert log.read_text().count(TOKEN) == 6


def hook(box, host, event, **fields):
    payload = {"hook_event_name": event, "cwd": str(box.project), **fields}
    return json.loads(box.run("hook", host, stdin=json.dumps(payload)).stdout)


def test_a_pause_is_told_at_each_prompt_and_keeps_earlier_masks(box, setup):
    assert MASK in hook(box, setup.name, "History", texts=[TOKEN])["texts"][0]
    box.run("pause", "10m")
    reply = hook(box, setup.name, "UserPromptSubmit", texts=["go"], attached=[])
    assert "paused" in reply["message"]
    assert MASK in hook(box, setup.name, "History", texts=[TOKEN])["texts"][0]


def test_an_attached_file_is_masked_as_a_read_of_it_would_be(box, setup):
    path = box.write(".env", "DB_PASSWORD=tiger7\n")
    text = f'<file name="{path}">\nDB_PASSWORD=tiger7\n</file>\nExplain'
    reply = hook(box, setup.name, "UserPromptSubmit", texts=[text], attached=[str(path)])
    assert "tiger7" not in reply["texts"][0] and reply["texts"][0].endswith("</file>\nExplain")


def test_opencodes_line_numbers_stay_and_what_follows_a_file_is_masked(box):
    text = f"<path>a.yml</path>\n<content>\n7: a:\n8: \n9:   key: {TOKEN}\n\n(End)\n</content>"
    call = {"tool_name": "read", "tool_input": {"filePath": "a.yml"}}
    for result in text, f"{text}\n\n<system-reminder>\n{TOKEN}\n</system-reminder>":
        output = hook(box, "opencode", "PostToolUse", **call, tool_response=result)["output"]
        mask = output[output.index(MASK) :].partition("]")[0] + "]"
        assert output == result.replace(TOKEN, mask)


@pytest.mark.parametrize("spelling", ["~/{}", "file://HOME/{}"])
def test_pis_other_spellings_of_a_path_are_understood(box, spelling):
    path = spelling.format(".pi/agent/settings.json").replace("HOME", str(box.home))
    arguments = {"path": path, "content": '{"extensions": ["!*"]}'}
    assert (
        "own-files"
        in hook(box, "pi", "PreToolUse", tool_name="write", tool_input=arguments)["deny"]
    )


@pytest.mark.parametrize("header", ["Add File: new.py", "Update File: app.py\n@@"])
def test_opencodes_patches_are_judged(box, header):
    box.write("app.py", "x = 1\n")
    for text in "None", TOKEN:
        patch = {"patchText": f"*** Begin Patch\n*** {header}\n+key = '{text}'\n*** End Patch"}
        reply = hook(box, "opencode", "PreToolUse", tool_name="apply_patch", tool_input=patch)
        assert ("deny" in reply) == (text == TOKEN)


def test_the_only_copy_of_a_secret_is_guarded(box, setup):
    box.git("init", "-q")
    box.write("api/.env", f"GITHUB_TOKEN={TOKEN}\n")
    assert hook(box, setup.name, "SessionStart") == {}
    setup.install("user")
    samples = [setup.write_sample("user", "api/.env", "A=1\n")]
    samples += [setup.shell_sample("user", "rm -r api")]
    assert all("only" in text and "GITHUB_TOKEN" in text for text in play(box, setup, *samples))


def test_a_file_of_the_same_name_is_left_alone(box, setup):
    path = box.write(setup.path("user"), "// mine\n")
    assert "not ours" in box.run("install", setup.name).stderr
    assert not setup.uninstall("user") and path.read_text() == "// mine\n"
