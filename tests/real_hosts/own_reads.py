"""Puts a text where a host reads it with no tool call.

A planter returns the arguments of a session that makes the host read it, or None if the host has
no such feature.
"""

import json

from tests.real_hosts.codex import DIRECT
from tests.real_hosts.driver import SUBTASK, Call

OWN_READS = (
    *("fallback instruction file", "system prompt file", "output style", "commit subject"),
    *("skill description", "skill", "command run by a skill", "slash command"),
    *("subagent description", "subagent definition"),
)


def _definition(route, text, more=""):
    description, body = (text, "Help.") if "description" in route else ("Helps.", text)
    return f"---\nname: helper\ndescription: {description}\n{more}---\n{body}\n"


def _add_settings(path, **settings):
    old = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(old | settings))


def _commit(box, subject):
    box.git("commit", "--allow-empty", "-qm", subject)
    return {}


def _claude(host, route, text):
    box = host.box
    match route:
        case "fallback instruction file":
            box.write("AGENTS.md", text)
        case "system prompt file":
            return {"flags": ["--append-system-prompt-file", "notes.log"]}
        case "output style":
            box.write(".claude/output-styles/helper.md", _definition(route, text))
            _add_settings(host.folder / "settings.json", outputStyle="helper")
        case "commit subject":
            return _commit(box, text)
        case "skill description":
            box.write(host.folder / "skills/helper/SKILL.md", _definition(route, text))
        case "skill" | "command run by a skill":
            body = text if route == "skill" else "See !`cat notes.log`"
            skill = _definition(route, body, "allowed-tools: Bash\n")
            box.write(".claude/skills/helper/SKILL.md", skill)
            return {"steps": {"use": Call("Skill", {"skill": "helper"})}, "allowed": "Skill,Bash"}
        case "slash command":
            box.write(".claude/commands/team/helper.md", _definition(route, text))
            return {"prompt": "/team:helper now"}
        case "subagent description" | "subagent definition":
            box.write(".claude/agents/by-another-name.md", _definition(route, text))
            steps = host.delegate()
            steps["delegate"].input["subagent_type"] = "helper"
            return {"steps": steps} if "definition" in route else {}
    return {}


def _gemini(host, route, text):
    box = host.box
    match route:
        case "fallback instruction file":
            box.write("AGENTS.md", text)
            _add_settings(host.folder / "settings.json", context={"fileName": ["AGENTS.md"]})
            return {}
        case "system prompt file":
            return {"env": {"GEMINI_SYSTEM_MD": "notes.log"}}
        case "commit subject":
            return _commit(box, text)
        case "skill description" | "skill":
            box.write(".agents/skills/helper/SKILL.md", _definition(route, text))
            use = {"use": Call("activate_skill", {"name": "helper"})}
            return {"steps": use} if route == "skill" else {}
        case "slash command":
            box.write(".gemini/commands/helper.toml", f"prompt = {json.dumps(text)}\n")
            return {"prompt": "/helper"}
        case "subagent description" | "subagent definition":
            box.write(host.folder / "agents/helper.md", _definition(route, text))
            start = {"start": Call("invoke_agent", {"agent_name": "helper", "prompt": SUBTASK})}
            return {"steps": start} if "definition" in route else {}
    return None


def _codex(host, route, text):
    box = host.box

    def configure(line):
        host.config.write_text(f"{line}\n{host.config.read_text()}")
        return {}

    match route:
        case "fallback instruction file":
            return configure('project_doc_fallback_filenames = ["missing.md", "notes.log"]')
        case "system prompt file":
            return configure('model_instructions_file = "../../project/notes.log"')
        case "commit subject":
            return _commit(box, text)
        case "skill description" | "skill":
            box.write(".agents/skills/helper/SKILL.md", _definition(route, text))
            listing = ["--config", "features.omit_skill_descriptions=false"]
            return {"prompt": "Use $helper."} if route == "skill" else {"flags": listing}
        case "subagent description" | "subagent definition":
            description, body = (text, "Help.") if "description" in route else ("Helps.", text)
            fields = {"name": "helper", "description": description, "developer_instructions": body}
            toml = "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
            box.write(host.folder / "agents/helper.toml", toml)
            if "definition" in route:
                return {"steps": _codex_delegation(host)}
            search = {"search": Call("tool_search", {"query": "spawn_agent"})}
            return {"steps": search} if host.model == DIRECT else {}  # there the tool is deferred
    return None


def _codex_delegation(host):
    start, wait = host.delegate().values()
    start.input["agent_type"] = "helper"

    def wait_unless_refused(results):
        if "secretgate" in results["delegate"]:
            return None
        return wait(results) if callable(wait) else wait

    return {"delegate": start, "wait": wait_unless_refused}


def _copilot(host, route, text):
    box = host.box
    match route:
        case "fallback instruction file":
            box.write(".github/instructions/team/style.instructions.md", text)
            return {}
        case "system prompt file":
            box.write(".github/agents/helper.agent.md", _definition(route, text))
            return {"flags": ["--agent", "helper"]}
        case "commit subject":
            return _commit(box, text)
        case "skill description" | "skill" | "command run by a skill" | "slash command":
            body = "See !`cat notes.log`" if route == "command run by a skill" else text
            is_command = route == "slash command"
            path = ".claude/commands/helper.md" if is_command else ".github/skills/helper/SKILL.md"
            box.write(path, _definition(route, body))
            return {"steps": {"use": Call("skill", {"skill": "helper"})}}
        case "subagent description" | "subagent definition":
            box.write(host.folder / "agents/helper.agent.md", _definition(route, text))
            steps = host.delegate()
            steps["delegate"].input["agent_type"] = "helper"
            return {"steps": steps} if "definition" in route else {}
    return None


def _opencode(host, route, text):
    box = host.box
    match route:
        case "fallback instruction file":
            return {"settings": {"instructions": ["notes.log"]}}
        case "system prompt file":
            return {"settings": {"agent": {"build": {"prompt": text}}}}
        case "commit subject":
            return _commit(box, text)
        case "skill description" | "skill":
            box.write(".agents/skills/helper/SKILL.md", _definition(route, text))
            return {"steps": {"use": Call("skill", {"name": "helper"})}}
        case "slash command" | "command run by a skill":
            body = text if route == "slash command" else "See !`cat notes.log`"
            box.write(host.folder / "commands/helper.md", _definition(route, body))
            return {"flags": ["--command", "helper"]}
        case "subagent description" | "subagent definition":
            definition = _definition(route, text, "mode: subagent\n")
            box.write(host.folder / "agents/helper.md", definition)
            steps = host.delegate()
            steps["delegate"].input["subagent_type"] = "helper"
            return {"steps": steps} if "definition" in route else {}
    return None


def _pi(host, route, text):
    box = host.box
    match route:
        case "fallback instruction file":
            box.write("CLAUDE.md", text)
            return {}
        case "system prompt file":
            box.write(".pi/SYSTEM.md", text)
            return {}
        case "commit subject":
            return _commit(box, text)
        case "skill description" | "skill":
            box.write(".pi/skills/helper/SKILL.md", _definition(route, text))
            return {"prompt": "/skill:helper now"} if route == "skill" else {}
        case "slash command":
            box.write(".pi/prompts/helper.md", _definition(route, text))
            return {"prompt": "/helper"}
    return None


PLANTERS = {
    "claude": _claude,
    "gemini": _gemini,
    "codex": _codex,
    "copilot": _copilot,
    "opencode": _opencode,
    "pi": _pi,
}
