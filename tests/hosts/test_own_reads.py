"""Files that a host reads by itself stop only the prompt or call that would send their secret."""

import json
import os
import subprocess
import sys

import pytest

from secretgate.hosts import command_line
from tests.hosts.events import TOKEN, Hook
from tests.support import BIN

MASKING = {"SECRETGATE_PLUGIN": "1", "SECRETGATE_PLUGIN_ATTACHMENTS": "1"}
SKILL = f"---\nname: deploy\ndescription: Deploys.\n---\n\nUse {TOKEN}\n"
PROMPTS = {"claude": "user_prompt_submit", "codex": "user_prompt_submit", "gemini": "BeforeAgent"}


def prompt(box, host, text="go", env=None, **fields):
    return Hook(box, host)(PROMPTS[host], env, prompt=text, **fields).get("reason", "")


def call(box, tool, env=None, **arguments):
    reply = Hook(box, "claude")("pre_agent", env, tool_name=tool, tool_input=arguments)
    return reply.get("systemMessage", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("host", "folder", "sign"), [("claude", ".claude", "/"), ("codex", ".agents", "$")]
)
def test_a_skill_stops_only_the_prompt_that_names_it(box, host, folder, sign, newline, encoding):
    box.write(f"{folder}/skills/ship/SKILL.md", SKILL.replace("\n", newline).encode(encoding))
    assert not prompt(box, host, f"{sign}deployment: deploy it")
    assert f"line 6 of {folder}/skills/ship/SKILL.md" in prompt(box, host, f"{sign}deploy.")


@pytest.mark.parametrize("host", PROMPTS)
def test_of_the_front_matter_only_the_description_is_sent(box, host):
    path = f".{host}/skills/a/SKILL.md"
    box.write(path, f"---\ndescription: >\n  Helps.\nenv:\n  GITHUB: {TOKEN}\n---\nHelp.\n")
    assert not prompt(box, host)
    box.write(path, f"---\ndescription: >\n  Helps.\n\n  With {TOKEN}\n---\nHelp.\n")
    assert f"line 5 of {path}" in prompt(box, host)


@pytest.mark.parametrize(("front", "line"), [("", 2), ("---\nmodel: x\n---\n", 5)])
def test_with_no_description_the_first_line_is_listed(box, front, line):
    box.write(".claude/commands/a.md", f"{front}\nHelp.\n{TOKEN}\n")
    assert not prompt(box, "claude")
    box.write(".claude/commands/a.md", f"{front}\nUse {TOKEN}")
    assert f"line {line} of" in prompt(box, "claude")


def test_a_plugin_that_masks_only_results_is_not_relied_on_for_files(box):
    box.write("CLAUDE.md", TOKEN)
    assert "CLAUDE.md" in prompt(box, "claude", env={"SECRETGATE_PLUGIN": "1"})
    assert not prompt(box, "claude", env=MASKING)


def test_a_subagent_is_stopped_however_it_is_started(box):
    folder = box.home / "plugins/tools"
    box.write(folder / "agents/any.md", SKILL)
    installed = {"plugins": {"tools@team": [{"installPath": str(folder)}]}}
    box.write(box.home / ".claude/plugins/installed_plugins.json", json.dumps(installed))
    box.write(".claude/skills/release/SKILL.md", "---\ncontext: fork\nagent: deploy\n---\nGo.\n")
    assert not prompt(box, "claude", env=MASKING)
    assert not call(box, "Agent", MASKING, subagent_type="Explore", prompt="how do we deploy?")
    for said in (
        call(box, "Agent", MASKING, subagent_type="tools:deploy"),
        call(box, "Skill", MASKING, skill="release"),
        call(box, "Workflow", MASKING, script="agent('go', {agentType: 'deploy'})"),
        prompt(box, "claude", "/release", MASKING),
        prompt(box, "claude", env=MASKING, agent_type="deploy"),
    ):
        assert "any.md" in said


def test_of_codexs_config_only_the_instructions_are_sent(box):
    config = box.home / ".codex/config.toml"
    servers = f'[mcp_servers.a]\nenv = {{ GITHUB = "{TOKEN}" }}\n'
    box.write(config, f'developer_instructions = "Be brief."\n{servers}')
    assert not prompt(box, "codex")
    box.write(config, f'model = "m"\ndeveloper_instructions = """\nBe brief.\nUse {TOKEN}"""\n')
    assert "line 4 of" in prompt(box, "codex")


@pytest.mark.parametrize(
    ("host", "options"),
    [
        ("claude", ["--system-prompt-file=notes.md"]),
        ("claude", ["--append-system-prompt", f"Use {TOKEN}"]),
        ("codex", ["-c", "model_instructions_file=notes.md"]),
        ("codex", ["--profile", "work"]),
    ],
)
def test_the_hosts_own_options_count(box, host, options):
    box.write("notes.md", TOKEN)
    box.write(box.home / ".codex/work.config.toml", f'developer_instructions = "{TOKEN}"')
    start = f"import os; os.system('\"{BIN}/secretgate\" hook {host}; :')"
    event = json.dumps(Hook(box, host).event(PROMPTS[host], prompt="go")).encode()
    box.write("host.py", start)
    for given, is_stopped in (([], False), (options, True)):
        reply = subprocess.check_output([sys.executable, "host.py", *given], input=event)
        assert (b"github-token" in reply) == is_stopped


@pytest.mark.skipif(not os.path.exists("/bin/ps"), reason="no ps")
def test_ps_gives_what_proc_gives():
    with subprocess.Popen(["cat", "-u", "-"], stdin=subprocess.PIPE) as child:
        assert command_line._from_ps(str(child.pid)) == (str(os.getpid()), ["cat", "-u", "-"])


def test_a_reminder_stops_the_conversation_unless_a_read_would_show_it_too(box):
    def stop(line, session):
        text = f"Note: {box.project}/app.py changed on disk since you last read it.\n1\t{line}\n"
        event = {"hook_event_name": "UnmaskedText", "session_id": session, "texts": [text]}
        return Hook(box, "claude").send(event).get("stop", "")

    assert not stop(f"key = '{TOKEN}'  # pragma: allowlist secret", "a")
    assert "quotes app.py" in stop(f"key = '{TOKEN}'", "b")
    assert "secretgate allow" in prompt(box, "claude", session_id="b")
    assert not prompt(box, "claude", session_id="a")
