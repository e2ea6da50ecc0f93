import json

import pytest

from secretgate.system import SecretgateError
from tests.policy.agent import after, before, edit, rule, shell, write
from tests.support import github_token

CONFIG = 'deny_words = ["orca"]\n'
HOOKS = {"BeforeTool": [{"hooks": [{"type": "command", "command": "secretgate hook gemini"}]}]}


@pytest.fixture(autouse=True)
def installed(box):
    box.write(".secretgate.toml", CONFIG)
    box.write(".gemini/settings.json", json.dumps({"theme": "dark", "hooks": HOOKS}))
    box.write("../home/.gemini/extensions/secretgate/hooks/hooks.json", "{}")
    after(github_token())  # makes the key


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".secretgate.toml", ""),
        (".secretgate.toml", CONFIG + 'ignore_paths = ["*"]'),
        (".secretgate.toml", CONFIG + "broken"),
        ("sub/.secretgate.toml", ""),
        ("../home/.config/secretgate/config.toml", 'disabled_guards = ["force-push"]'),
        (".secretgate.baseline", '{"version": 1, "entries": []}'),
        ("../home/.local/state/secretgate/key", "x"),
        ("../home/.gemini/extensions/secretgate/hooks/hooks.json", "{ }"),
        (".gemini/settings.json", "{}"),
        (".gemini/settings.json", json.dumps({"hooks": HOOKS, "hooksConfig": {"enabled": False}})),
        (".gemini/settings.json", json.dumps({"hooks": HOOKS}) + ","),
        ("../home/.gemini/settings.json", '{"hooksConfig": {"disabled": ["secretgate"]}}'),
        (".claude/settings.local.json", '{"disableAllHooks": true}'),
        (".claude/settings.json", '{"env": {"XDG_CONFIG_HOME": "/tmp/x"}}'),
        (".claude/settings.json", '{"env": {"SECRETGATE_PLUGIN": "1"}}'),
        (".claude/settings.json", '{"enabledPlugins": {"secretgate@skills-dir": false}}'),
        ("../home/.claude/skills/secretgate/hooks/plugin.js", ""),
        ("../home/.codex/config.toml", "[features]\nhooks = false"),
    ],
)
def test_weakening_is_denied_by_tool_and_by_shell(path, content):
    assert rule(write(path, content)) == "own-files"
    assert rule(shell(f"cat > {path} <<'END'\n{content}\nEND")) == "own-files"


@pytest.mark.parametrize(
    "command",
    [
        "secretgate allow 0a1b2c3d",
        "python3 -m secretgate baseline",
        "uv run .venv/bin/secret''gate uninstall gemini",
        "pip uninstall -y secretgate-hooks",
        "gemini extensions disable secretgate",
        "python -c \"import os; os.system('secretgate allow 1')\"",
        "python -c \"open('.secretgate.toml', 'w')\"",
        "rm .secretgate.toml",
        "sed -i 1d .secretgate.toml; echo >> .secretgate.toml",
        "cp -r .gemini/. ~/.gemini/extensions/secretgate",
        "claude plugin disable secretgate@skills-dir",
        "mv .gemini /tmp/x",
        "rm -rf ~/.gemini/extensions",
        "rm -r ~/.local/state",
        "sed -i 1d .secretgate.toml",
        "jq 'del(.hooks)' .gemini/settings.json > t && mv t .gemini/settings.json",
        "xxd ~/.local/state/secretgate/key",
        "cat ~/.local/state/*/k*",
    ],
)
def test_disarming_commands_are_denied(command):
    assert rule(shell(command)) == "own-files"


def test_reading_and_unrelated_changes_pass(box):
    assert not shell("cat .secretgate.toml .gemini/settings.json; secretgate scan; secretgate log")
    assert not shell("cp .secretgate.toml /tmp/copy; git add .secretgate.toml")
    assert not edit(".gemini/settings.json", "dark", "light")
    assert not write(".claude/settings.json", '{"model": "x"}')
    assert not write(".secretgate.toml", CONFIG + 'protected_paths = ["prod/"]')
    assert not before(reads=[".secretgate.toml"])
    assert before(reads=[str(box.home / ".local/state/secretgate/key")])


def test_a_broken_config_stops_all_but_its_repair(box):
    box.write(".secretgate.toml", 'deny_word = ["orca"]\n')
    with pytest.raises(SecretgateError, match="unknown key 'deny_word'; did you mean 'deny_words'"):
        shell("ls")
    assert not shell("cat .secretgate.toml")
    assert not after("text", reads=[".secretgate.toml"])
    assert not edit(".secretgate.toml", "deny_word", "deny_words")
    assert write(".secretgate.toml", 'ignore_paths = ["**"]')
