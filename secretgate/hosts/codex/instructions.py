"""The files that Codex sends to the model by itself, and shows to no hook."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator

from secretgate.hosts import Json
from secretgate.hosts.codex import DESCRIPTION
from secretgate.hosts.command_line import host_arguments, option_values
from secretgate.hosts.definitions import files_below, named_in, readable_text, skills_in
from secretgate.hosts.instructions import lineage
from secretgate.policy.prompt import Excerpt, Sent
from secretgate.system import paths
from secretgate.system.locations import Locations

_FALLBACKS = "project_doc_fallback_filenames"
_TEXT_KEYS = ("developer_instructions", "instructions", "compact_prompt")
_FILE_KEYS = ("model_instructions_file", "experimental_compact_prompt_file")
# Parsing TOML costs more than the rest of a call, and most configs have none of these words.
_HINTS = ("instructions", "compact_prompt", _FALLBACKS, "agents", "description")


class _Config:
    """One layer of settings. Its paths are relative to its own folder."""

    def __init__(self, path: str | None, folder: str, text: str) -> None:
        self.path, self.folder, self.text = path, folder, text
        try:
            self.values: Json = tomllib.loads(text) if any(h in text for h in _HINTS) else {}
        except tomllib.TOMLDecodeError:
            self.values = {}  # Codex does not start with it

    def excerpt(self, key: str, value: object) -> Excerpt:
        text = str(value)
        start = self.text.find(text.partition("\n")[0], max(0, self.text.find(key)))
        return Excerpt(self.path, "\n" * self.text.count("\n", 0, max(0, start)) + text)

    def file(self, name: object, locations: Locations) -> str:
        text = str(name)
        return paths.absolute(locations.home + text[1:] if text[:2] == "~/" else text, self.folder)

    def instructions(self, locations: Locations) -> Iterator[Sent]:
        yield from (self.excerpt(key, self.values[key]) for key in _TEXT_KEYS if key in self.values)
        named = (self.values[key] for key in _FILE_KEYS if key in self.values)
        yield from (self.file(name, locations) for name in named)


def with_task(payload: Json, start: str, locations: Locations) -> Iterator[Sent]:
    """What goes with a prompt, or with the call that starts a subagent."""
    task = payload.get("tool_input", payload)
    user, project = DESCRIPTION.user_folder(locations), lineage(start, locations.root)
    folders = [DESCRIPTION.managed_folder, user, *(f"{folder}/.codex" for folder in project)]
    folders = list(dict.fromkeys(folders))
    configs = _configs(folders, user, start)
    for config in configs:
        yield from config.instructions(locations)
    fallbacks = [str(name) for config in configs for name in config.values.get(_FALLBACKS, ())]
    for folder in (user, *project):
        names = ("AGENTS.override.md", "AGENTS.md", *(fallbacks if folder != user else ()))
        found = (f"{folder}/{name}" for name in names)
        yield from [path for path in found if readable_text(path).strip()][:1]
    yield f"{user}/memories/memory_summary.md"

    shared = [f"{folder}/.agents" for folder in dict.fromkeys([locations.home, *project])]
    skills = skills_in([*(f"{f}/skills" for f in folders + shared), f"{user}/plugins/cache"])
    prompt = str(task.get("prompt") or task.get("message") or "")
    wanted = named_in(prompt, skills, "$") if "$" in prompt else []
    yield from (skill.path if skill in wanted else skill.listing for skill in skills)
    yield from _subagents(folders, configs, task.get("agent_type") or "default", locations)


def _read(path: str) -> _Config:
    return _Config(path, paths.parent(path), readable_text(path))


def _configs(folders: list[str], user: str, start: str) -> list[_Config]:
    words = host_arguments()
    profiles = [f"{user}/{name}.config.toml" for name in option_values(words, "-p", "--profile")]
    configs = [*map(_read, [*(f"{folder}/config.toml" for folder in folders), *profiles])]
    for setting in option_values(words, "-c", "--config"):
        configs.append(config := _Config(None, start, setting))
        key, _, value = setting.partition("=")
        config.values = config.values or {key.strip(): value}  # what is not TOML is a string
    return configs


def _subagents(
    folders: list[str], configs: list[_Config], running: object, locations: Locations
) -> Iterator[Sent]:
    for path in (path for folder in folders for path in files_below(f"{folder}/agents", ".toml")):
        agent = _read(path)
        yield agent.excerpt("description", agent.values.get("description", ""))
        if running == agent.values.get("name", paths.name(path).removesuffix(".toml")):
            yield from agent.instructions(locations)
    for config in configs:
        roles = config.values.get("agents")
        for name, role in roles.items() if isinstance(roles, dict) else ():
            if isinstance(role, dict):
                yield config.excerpt(name, role.get("description", ""))
                if running == name and "config_file" in role:
                    agent = _read(config.file(role["config_file"], locations))
                    yield from agent.instructions(locations)
