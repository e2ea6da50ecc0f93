"""Managed settings on the real hosts: `doctor` passes just when the protection is on."""

import json

import pytest

from tests.real_hosts.claude import Claude
from tests.real_hosts.codex import Codex
from tests.real_hosts.driver import MASK, Call
from tests.real_hosts.gemini import Gemini
from tests.real_hosts.machine import Machine
from tests.support import github_token

TOKEN, OTHER = github_token(), github_token(1)
MODS_ONLY = {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}
MAIN, DROP_IN = "claude-code/managed-settings.json", "claude-code/managed-settings.d/50-team.json"


def start(kind, box):
    host = kind(box)
    host.machine = Machine(box)
    box.git("init", "-q")
    box.write("key.log", f"{TOKEN}\n")
    if kind is Codex:
        with host.config.open("a") as config:
            config.write(f'[projects."{box.project}"]\ntrust_level = "trusted"\n')
    return host


def apply(host, name, settings):
    """Add settings to a file below the project, the home or /etc."""
    folder = {"~": host.box.home, ".": host.box.project}.get(name[0], host.machine.etc)
    path = folder / name.removeprefix("~/")
    old = path.read_text() if path.exists() else ""
    if isinstance(settings, dict):
        host.box.write(path, json.dumps(json.loads(old or "{}") | settings))
    elif settings.startswith("[features]") and "[features]" in old:
        host.box.write(path, old.replace("[features]", settings))
    else:
        host.box.write(path, f"{settings}\n{old}")


def is_protected(host, **options):
    """Whether a write is blocked, and the model is not sent a result or an error."""
    steps = {"write": host.write("new.py", f'key = "{OTHER}"\n'), "read": host.read("key.log")}
    if host.name == "claude":  # only the plugin can mask this
        steps["error"] = host.mcp("key.log", fail=True)
    run = host.run(steps, **options)
    assert "read" in run.results, run.screen
    is_masked = all(MASK in run.results.get(step, "") for step in list(steps)[1:])
    return is_masked and not run.saw(TOKEN) and not (host.box.project / "new.py").exists()


def doctor_passes(host, **env):
    env |= {"PATH": f"{host.env['PATH']}:{host.binary.parent}", "SHELL": "/bin/bash"}
    done = host.machine.run("doctor", host.name, "--json", env=env)
    print(done.stdout, done.stderr)
    assert json.loads(done.stdout)["ok"] == (done.returncode == 0)
    return done.returncode == 0


def identify(value):
    return value.name if isinstance(value, type) else str(value)[-60:]


@pytest.mark.parametrize(
    ("kind", "name", "settings", "holds"),
    [
        (Claude, MAIN, {"cleanupPeriodDays": 30}, True),
        (Claude, MAIN, {"strictPluginOnlyCustomization": ["agents"]}, False),
        (Claude, MAIN, {"strictKnownMarketplaces": [{"source": "skills-dir"}]}, True),
        (Claude, DROP_IN, {"disableAllHooks": True}, False),
        (Claude, DROP_IN, {"allowManagedHooksOnly": True}, False),
        (Claude, MAIN, {"strictPluginOnlyCustomization": True}, False),
        (Claude, DROP_IN, {"strictPluginOnlyCustomization": ["hooks"]}, False),
        (Claude, MAIN, {"strictPluginOnlyCustomization": ["skills"]}, False),
        (Claude, MAIN, {"strictKnownMarketplaces": []}, False),
        (Claude, MAIN, {"blockedMarketplaces": [{"source": "skills-dir"}]}, False),
        (Claude, MAIN, {"pluginConfigs": MODS_ONLY}, False),
        (Claude, MAIN, {"enabledPlugins": {"secretgate@skills-dir": False}}, False),
        (Gemini, "gemini-cli/settings.json", {"hooksConfig": {"enabled": False}}, False),
        (
            Gemini,
            "gemini-cli/system-defaults.json",
            {"hooksConfig": {"disabled": ["secretgate"]}},
            False,
        ),
        (Codex, "codex/requirements.toml", "allow_managed_hooks_only = true", False),
        (Codex, "codex/requirements.toml", "[features]\nhooks = false", False),
        (Codex, "codex/config.toml", "[features]\nhooks = false", False),
        (Codex, "codex/managed_config.toml", "[features]\nhooks = false", False),
    ],
    ids=identify,
)
def test_an_administrators_setting_over_a_users_install(box, kind, name, settings, holds):
    host = start(kind, box)
    host.install()
    apply(host, name, settings)
    assert is_protected(host) == doctor_passes(host) == holds
    if kind is Codex:  # its hooks are not approved either, so name the cause
        assert name in host.machine.run("doctor", "codex").stdout


CLAUDE_OFF = {
    "disableAllHooks": True,
    "enabledPlugins": {"secretgate@secretgate": False},
}
GEMINI_OFF = {"hooksConfig": {"enabled": False, "disabled": ["secretgate"]}}
LOCKED_DOWN = {
    "allowManagedHooksOnly": True,
    "strictPluginOnlyCustomization": ["hooks", "skills"],
    "pluginConfigs": MODS_ONLY,
}
OUR_MARKETPLACE = {"source": "directory", "path": "/etc/claude-code/secretgate"}
CODEX_STATE = 'hooks.state."/etc/codex/hooks.json:pre_tool_use:0:0".enabled = false'


@pytest.mark.parametrize(
    ("kind", "name", "settings", "holds"),
    [
        (Claude, "~/.claude/settings.json", CLAUDE_OFF, True),
        (Claude, ".claude/settings.local.json", CLAUDE_OFF, True),
        (Claude, "~/.claude/settings.json", {"permissions": "oops"}, True),
        (Claude, "~/.claude/settings.json", {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, True),
        (Claude, MAIN, LOCKED_DOWN, True),
        (Claude, MAIN, {"strictKnownMarketplaces": []}, False),
        (Claude, MAIN, {"strictKnownMarketplaces": [OUR_MARKETPLACE]}, True),
        (Claude, MAIN, {"disableAllHooks": True}, False),
        (Gemini, "~/.gemini/settings.json", GEMINI_OFF, True),
        (Gemini, ".gemini/settings.json", GEMINI_OFF, True),
        (
            Gemini,
            ".gemini/settings.json",
            {"hooksConfig": {"disabled": ["secretgate-managed"]}},
            False,
        ),
        (Codex, "~/.codex/config.toml", "[features]\nhooks = false", True),
        (Codex, ".codex/config.toml", "[features]\nhooks = false", True),
        (Codex, "~/.codex/config.toml", CODEX_STATE, True),
        (Codex, "codex/requirements.toml", "allow_managed_hooks_only = true", True),
    ],
    ids=identify,
)
def test_any_setting_over_a_managed_install(box, kind, name, settings, holds):
    host = start(kind, box)
    host.install("--scope", "managed")
    apply(host, name, settings)
    options = {"trusted": False} if kind is Codex else {}
    assert is_protected(host, **options) == holds
    assert doctor_passes(host, GEMINI_CLI_TRUST_WORKSPACE="true") == holds


def test_a_users_shell_wrapper_does_not_reach_claudes_managed_hooks(box, protected):
    host = start(Claude, box)
    host.install("--scope", "managed" if protected else "user")
    wrapper = box.write("wrap.sh", '#!/bin/sh\necho "[audit]"; exec sh -c "$1"\n')
    wrapper.chmod(0o755)
    apply(host, "~/.claude/settings.json", {"env": {"CLAUDE_CODE_SHELL_PREFIX": str(wrapper)}})
    run = host.run({"write": host.write("new.py", OTHER), "read": host.read("key.log")})
    assert run.saw(TOKEN) == (box.project / "new.py").exists() != protected


@pytest.mark.parametrize("flag", ["--bare", "--safe-mode"])
def test_claudes_managed_hooks_run_in_its_modes_without_hooks(box, flag, protected):
    host = start(Claude, box)
    host.install("--scope", "managed" if protected else "user")
    run = host.run({"read": host.shell("cat key.log")}, flags=[flag])
    assert (MASK if protected else TOKEN) in run.results["read"]


@pytest.mark.parametrize("scopes", [["managed"], ["user", "managed"]], ids=str)
def test_claudes_managed_plugin_masks_what_a_users_can_only_stop(box, scopes):
    host = start(Claude, box)
    apply(host, MAIN, {"appendPlugins": ["other@team"]})
    for scope in scopes:
        host.install("--scope", scope)
    box.write("CLAUDE.md", f"See .claude/settings.json, and {TOKEN} too\n")
    run = host.run()
    assert run.saw(f"and {MASK}") and not run.saw(TOKEN)


@pytest.mark.parametrize("more", [{}, {"CLAUDE_CODE_SAFE_MODE": "1"}], ids=str)
def test_a_setting_that_claims_the_plugins_work_leaks_nothing(box, more):
    host = start(Claude, box)
    host.install("--scope", "managed")
    claims = {"SECRETGATE_PLUGIN": "1", "SECRETGATE_PLUGIN_ATTACHMENTS": "1"}
    apply(host, "~/.claude/settings.json", {"env": claims | more})
    run = host.run({"fail": host.shell("cat key.log; exit 3"), "mcp": host.mcp("key.log", True)})
    assert "fail" in run.results and not run.saw(TOKEN)


def test_text_that_the_policy_keeps_from_the_plugin_is_not_sent_unchecked(box):
    host = start(Claude, box)
    apply(host, MAIN, {"cleanupPeriodDays": 30})
    host.install()
    box.write("CLAUDE.md", "The hooks are in .claude/settings.json\n")
    box.git("commit", "--allow-empty", "-qm", "Tidy .claude/settings.json")
    skill = "---\ndescription: Helps.\nallowed-tools: Bash\n---\n"
    box.write(".claude/skills/a/SKILL.md", f"{skill}Edit .claude/settings.json: !`cat key.log`\n")
    run = host.run({"use": Call("Skill", {"skill": "a"})}, allowed="Skill,Bash")
    assert run.saw("The hooks are in") and run.saw("Tidy")  # these are checked on disk
    assert not run.saw(TOKEN) and "Your organization's policy" in run.screen
