"""The files that Claude Code sends to the model by itself, with no tool call."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.hosts import Json
from secretgate.hosts.claude import DESCRIPTION
from secretgate.hosts.claude.plugin import masks_attachments
from secretgate.hosts.command_line import host_arguments, option_values
from secretgate.hosts.definitions import (
    Definition,
    definitions_in,
    files_below,
    named_in,
    readable_text,
    skills_in,
)
from secretgate.hosts.instructions import lineage, mentioned, with_imports
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.prompt import Excerpt, Sent
from secretgate.rules.pattern import lazy
from secretgate.startup import fast_json
from secretgate.system import paths
from secretgate.system.git import Git, GitError
from secretgate.system.locations import Locations, work_tree

_INSTALL_PATH = lazy(r'"installPath"\s*+:\s*+("(?:[^"\\]|\\.)*+")')
_STYLE = lazy(r'"outputStyle"\s*+:\s*+"([^"]*+)"')
_SYSTEM_PROMPT_OPTIONS = ("--system-prompt", "--append-system-prompt")


def at_start(payload: Json, gate: Gate) -> list[str]:
    locations = gate.locations
    sessions = paths.parent(paths.slashed(str(payload.get("transcript_path") or "")))
    user = DESCRIPTION.user_folder(locations)
    found = [f"{user}/CLAUDE.md", *_rules(f"{user}/rules"), f"{sessions}/memory/MEMORY.md"]
    for folder in (*lineage(_start(locations, payload.get("cwd"))), DESCRIPTION.managed_folder):
        found += _in_folder(folder)
    return with_imports(found, locations.home)


def with_prompt(payload: Json, gate: Gate) -> Iterator[Sent]:
    """What goes with this prompt, and would not be masked."""
    locations, prompt = gate.locations, payload["prompt"]
    start, words = _start(locations, payload.get("cwd")), host_arguments()
    yield from (Excerpt(None, text) for text in option_values(words, *_SYSTEM_PROMPT_OPTIONS))
    named = option_values(words, *(f"{option}-file" for option in _SYSTEM_PROMPT_OPTIONS))
    yield from (paths.absolute(name, start) for name in named)
    is_masked = masks_attachments(locations)
    agent = payload.get("agent_type") or " ".join(option_values(words, "--agent"))
    if is_masked and not agent and not prompt.startswith("/"):
        return
    library = _Library(start, locations, option_values(words, "--plugin-dir"))
    yield from library.bodies(named_in(prompt, library.skills, "/") if prompt[:1] == "/" else [])
    yield from library.bodies(named_in(agent, library.agents) if agent else [])
    if not is_masked:
        yield from at_start(payload, gate)
        yield from (definition.listing for definition in library.skills + library.agents)
        yield from (style.body for style in library.chosen_styles())
        yield from _recent_commits(start)


def asked_for(call: Call, locations: Locations) -> Iterator[Sent]:
    """The skill or the subagents that a call names, as far as they would not be masked."""
    plugins = option_values(host_arguments(), "--plugin-dir")
    library = _Library(_start(locations, call.cwd), locations, plugins)
    if call.tool == "Skill":
        return library.bodies(named_in(str(call.arguments.get("skill")), library.skills))
    wanted = call.arguments if call.tool == "Workflow" else call.arguments.get("subagent_type")
    return library.bodies(named_in(str(wanted or "general-purpose"), library.agents))


class _Library:
    """The skills, commands, subagents and output styles that a session can use."""

    def __init__(self, start: str, locations: Locations, plugins: list[str]) -> None:
        self._start, self._locations = start, locations
        user = DESCRIPTION.user_folder(locations)
        above = [*lineage(start, locations.root), DESCRIPTION.managed_folder]
        installed = _INSTALL_PATH.finditer(readable_text(f"{user}/plugins/installed_plugins.json"))
        folders = [user, *(f"{folder}/.claude" for folder in above)]
        folders += [paths.absolute(name, start) for name in plugins]
        folders += [paths.slashed(fast_json.loads(match[1])) for match in installed]
        self._folders = list(dict.fromkeys(folders))
        self.skills = skills_in(self._each("skills")) + definitions_in(self._each("commands"))
        self.agents = definitions_in(self._each("agents"))

    def bodies(self, wanted: list[Definition]) -> Iterator[Sent]:
        """A skill can name the subagent that runs it, and a subagent the skills it starts with."""
        agents = [agent for d in wanted for agent in named_in(d.value("agent"), self.agents)]
        agents += [definition for definition in wanted if definition in self.agents]
        yield from (agent.body for agent in agents)  # a system prompt, which no plugin is shown
        if not masks_attachments(self._locations):
            skills = [skill for a in agents for skill in named_in(a.value("skills"), self.skills)]
            for skill in skills + [definition for definition in wanted if definition not in agents]:
                yield skill.body
                yield from mentioned(skill.body.text, self._start, self._locations.home)

    def chosen_styles(self) -> list[Definition]:
        settings = map(
            readable_text, DESCRIPTION.paths(DESCRIPTION.settings_files, self._locations)
        )
        chosen = [m[1].lower() for text in settings for m in _STYLE.finditer(text)]
        styles = definitions_in(self._each("output-styles")) if chosen else []
        return [s for s in styles if any(name.rpartition(":")[2] in s.names for name in chosen)]

    def _each(self, name: str) -> list[str]:
        return [f"{folder}/{name}" for folder in self._folders]


def _start(locations: Locations, cwd: str | None) -> str:
    return paths.absolute(locations.env.get("CLAUDE_PROJECT_DIR") or cwd or ".")


def _recent_commits(start: str) -> Iterator[Excerpt]:
    try:
        if work_tree(start):
            yield Excerpt(None, Git(start).text("log", "-5", "--format=%s"))
    except GitError:
        pass  # then the host cannot list them either


def brought_by(path: str, gate: Gate) -> list[str]:
    """Reading a file also sends the instructions of the subfolders that it lies in."""
    root = gate.locations.root
    folders = [f for f in lineage(paths.parent(path)) if paths.within(f, root) and f != root]
    found = [name for folder in folders for name in _in_folder(folder)]
    return with_imports(found, gate.locations.home)


def _in_folder(folder: str) -> list[str]:
    folder = folder.rstrip("/")
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    found = [path for name in names if paths.exists(path := f"{folder}/{name}")]
    return (found or [f"{folder}/AGENTS.md"]) + _rules(f"{folder}/.claude/rules")


def _rules(folder: str) -> list[str]:
    return list(files_below(folder, ".md"))
