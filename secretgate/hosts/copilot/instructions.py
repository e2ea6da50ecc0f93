"""The files that Copilot CLI sends to the model by itself, and shows to no hook."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.hosts import Json
from secretgate.hosts.command_line import host_arguments, option_values
from secretgate.hosts.copilot import DESCRIPTION
from secretgate.hosts.definitions import (
    Definition,
    definitions_in,
    files_below,
    named_in,
    skills_in,
)
from secretgate.hosts.instructions import lineage, with_imports
from secretgate.policy.call import Call
from secretgate.policy.prompt import Sent
from secretgate.system import paths
from secretgate.system.locations import Locations

_IN_EACH_FOLDER = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
_ENDING = ".instructions.md"


def with_prompt(payload: Json, locations: Locations) -> Iterator[Sent]:
    """What goes with this prompt. A subagent's first message comes as a prompt too."""
    user, cwd = DESCRIPTION.user_folder(locations), paths.absolute(payload.get("cwd") or ".")
    project = _project_folders(cwd, locations)
    extra = locations.env.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(",")
    collections = [f"{user}/instructions", *(f"{f}/.github/instructions" for f in project)]
    collections += [paths.absolute(folder.strip(), cwd) for folder in extra if folder.strip()]
    found = [
        f"{user}/copilot-instructions.md",
        *(f"{folder}/{name}" for folder in project for name in _IN_EACH_FOLDER),
        *(path for folder in collections for path in files_below(folder, _ENDING)),
        *(path for folder in project for path in files_below(f"{folder}/.claude/rules", ".md")),
    ]
    yield from with_imports(found, locations.home)

    skills, agents = _skills(cwd, locations), _agents(cwd, locations)
    yield from (definition.listing for definition in (*skills, *agents))
    yield from (skill.body for skill in named_in(str(payload.get("prompt")), skills, "/"))
    chosen = option_values(host_arguments(), "--agent") if agents else []
    running = " ".join([*chosen, str(payload.get("agent_type") or payload.get("agentType") or "")])
    yield from (agent.body for agent in _called(running, agents))


def asked_for(call: Call, locations: Locations) -> list[Sent]:
    """The skill or the subagent that a tool is about to load."""
    if skill := call.arguments.get("skill"):
        wanted = named_in(str(skill), _skills(call.cwd, locations))
    else:
        wanted = _called(str(call.arguments.get("agent_type")), _agents(call.cwd, locations))
    return [definition.body for definition in wanted]


def brought_by(viewed: str, locations: Locations) -> list[str]:
    """A view brings in the instructions of each folder between the file and the project's root."""
    folder = paths.parent(viewed)
    below = lineage(folder, locations.root)[:-1] if paths.within(folder, locations.root) else []
    found = [f"{folder}/{name}" for folder in below for name in _IN_EACH_FOLDER]
    return with_imports(found, locations.home)


def _project_folders(cwd: str, locations: Locations) -> list[str]:
    return lineage(cwd, locations.root) if paths.within(cwd, locations.root) else [cwd]


def _skills(cwd: str, locations: Locations) -> list[Definition]:
    user, project = DESCRIPTION.user_folder(locations), _project_folders(cwd, locations)
    owners = [user, f"{locations.home}/.agents"]
    owners += [f"{folder}/.{name}" for folder in project for name in ("github", "claude", "agents")]
    commands = definitions_in(f"{folder}/.claude/commands" for folder in project)
    return [*skills_in([*(f"{f}/skills" for f in owners), f"{user}/installed-plugins"]), *commands]


def _agents(cwd: str, locations: Locations) -> list[Definition]:
    project = _project_folders(cwd, locations)
    owners = [f"{folder}/.{name}" for folder in project for name in ("github", "claude")]
    return definitions_in(f"{f}/agents" for f in (DESCRIPTION.user_folder(locations), *owners))


def _called(names: str, agents: list[Definition]) -> list[Definition]:
    """An agent's file may be called NAME.agent.md."""
    return named_in(" ".join(f"{name} {name}.agent" for name in names.split()), agents)
