"""OpenCode and Pi: loading the module, compaction, and the routes that only they have."""

import json
import sys

import pytest

from tests.real_hosts.driver import MASK, Call
from tests.real_hosts.machine import Machine
from tests.real_hosts.opencode import OpenCode
from tests.real_hosts.pi import Pi
from tests.support import github_token

TOKEN = github_token()


@pytest.fixture(autouse=True)
def project(box):
    box.git("init", "-q")
    box.write("key.log", f"key {TOKEN}\n")


@pytest.fixture(params=[OpenCode, Pi], ids=lambda host: host.name)
def host(request, box):
    return request.param(box)


def doctor(host, **env):
    env["PATH"] = f"{host.env['PATH']}:{host.binary.parent}"
    return (host.machine or host.box).run("doctor", host.name, env=env)


def test_a_project_install_is_loaded_and_doctor_proves_it(host):
    host.install("--scope", "project")
    run = host.run({"read": host.read("key.log")})
    assert MASK in run.results["read"] and not run.saw(TOKEN)
    assert "secretgate allow" in run.screen and not run.saw("secretgate allow")
    report = doctor(host)
    assert report.returncode == 0 and "the module loads and masks" in report.stdout


def test_without_its_python_nothing_is_sent(host):
    host.install()
    module = next(host.folder.rglob("secretgate.js"))
    module.write_text(module.read_text().replace(sys.executable, f"{sys.executable}-deleted"))
    run = host.run()
    assert not run.requests and "secretgate could not run" in run.screen


def test_a_summary_of_a_history_from_before_the_install(host, box, protected):
    box.write(host.folder / "settings.json", '{"compaction": {"keepRecentTokens": 1}}')
    assert host.run({"read": host.read("key.log")}).saw(TOKEN)
    if protected:
        host.install()
    host.used_tokens = 99_000
    run = host.run({"next": host.shell("true")}, resume=True)
    summaries = [body for body in run.requests if not json.loads(body).get("tools")]
    assert any((MASK if protected else TOKEN) in body for body in summaries)
    assert run.saw(TOKEN) != protected


def test_a_command_that_times_out(host, protected):
    if protected:
        host.install()
    limit = {"opencode": 1000, "pi": 1}[host.name]
    run = host.run({"slow": host.shell("cat key.log; sleep 9", timeout=limit)})
    assert (MASK if protected else TOKEN) in run.results["slow"] and run.saw(TOKEN) != protected


def test_a_script_in_pi_gets_masked_results_in_their_own_shape(box):
    pi = Pi(box)
    pi.install()
    code = "const r = await tools.bash({command: 'cat key.log'}); return r.output.slice(0, 20)"
    run = pi.run({"script": Call("codemode", {"code": code})})
    assert f"key {MASK}" in run.results["script"] and not run.saw(TOKEN[:16])


def test_another_extensions_system_prompt_in_pi(box, protected):
    pi = Pi(box)
    if protected:
        pi.install()
    handler = "(event) => ({ systemPrompt: `${event.systemPrompt} Be brief.` })"
    extension = f'export default (pi) => pi.on("before_agent_start", {handler});'
    box.write(pi.folder / "extensions/terse.js", extension)
    box.write("AGENTS.md", f"Use {TOKEN}\n")
    run = pi.run()
    assert run.saw("Be brief.") and run.saw(TOKEN) != protected


@pytest.mark.parametrize("pattern", ["-extensions/secretgate.js", "!*.js", "!other.js"])
def test_doctor_agrees_with_pi_on_what_is_left_out(box, pattern):
    pi = Pi(box)
    pi.install()
    box.write(pi.folder / "settings.json", json.dumps({"extensions": [pattern]}))
    leaks = pi.run({"read": pi.read("key.log")}).saw(TOKEN)
    assert leaks == bool(doctor(pi).returncode) == ("other" not in pattern)


def test_opencodes_managed_install_joins_an_administrators_settings(box):
    host = OpenCode(box)
    host.machine = Machine(box)
    original = '{\n  // ours\n  "$schema": "https://opencode.ai/config.json"\n}\n'
    config = host.machine.write("opencode/opencode.json", original)
    host.install("--scope", "managed")
    run = host.run({"read": host.read("key.log")}, settings={"plugin": []})
    assert MASK in run.results["read"] and not run.saw(TOKEN)
    assert doctor(host).returncode == 0 and doctor(host, OPENCODE_PURE="1").returncode == 1
    assert host.machine.run("uninstall", "opencode", "--scope", "managed").returncode == 0
    assert [*config.parent.iterdir()] == [config] and config.read_text() == original
