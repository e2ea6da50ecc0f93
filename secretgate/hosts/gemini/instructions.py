"""The instruction files that Gemini CLI sends, and which of them BeforeModel cannot mask."""

from __future__ import annotations

from secretgate.hosts import Json
from secretgate.hosts.command_line import host_arguments, option_values
from secretgate.hosts.definitions import (
    Definition,
    definitions_in,
    named_in,
    names_in,
    readable_text,
    skills_in,
)
from secretgate.hosts.gemini import DESCRIPTION
from secretgate.hosts.instructions import lineage, with_imports
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.system import jsonc, paths
from secretgate.system.locations import Locations


def judge(payload: Json, gate: Gate, *, unmaskable_only: bool) -> Verdict | None:
    """The user's files are in the system instruction, which no hook sees. The project's are in the
    first message, which is masked for the model but not for the router that picks a model."""
    locations, start = gate.locations, paths.absolute(payload.get("cwd") or ".")
    user = DESCRIPTION.user_folder(locations)
    layers = (DESCRIPTION.managed_folder, f"{locations.root}/.gemini", user)
    settings = [_settings(folder) for folder in layers]
    names = ["GEMINI.md"]
    for layer in settings:
        names += _names(layer.get("context", {}).get("fileName", []))
    chats = paths.parent(paths.slashed(str(payload.get("transcript_path") or "")))
    found = [f"{paths.parent(chats)}/memory/MEMORY.md", *(f"{user}/{name}" for name in names)]
    if not unmaskable_only or _uses_router(locations, settings):
        found += [f"{folder}/{name}" for folder in lineage(start, locations.root) for name in names]
        found += [path for extension in _extensions(user) for path in _context_of(extension)]
    # A skill's body comes as the result of a tool, and is masked.
    folders = [
        *_definition_folders(start, locations),
        f"{locations.home}/.agents",
        f"{start}/.agents",
    ]
    listed = skills_in(f"{folder}/skills" for folder in folders) + _subagents(start, locations)
    return gate.instructions(
        [
            *with_imports(found, locations.home),
            *_system_prompt(start, locations),
            *(definition.listing for definition in listed),
        ]
    )


def judge_subagent(call: Call, gate: Gate) -> Verdict | None:
    """A subagent's body is its system instruction."""
    wanted = named_in(str(call.arguments.get("agent_name")), _subagents(call.cwd, gate.locations))
    return gate.instructions([agent.body for agent in wanted])


def _definition_folders(start: str, locations: Locations) -> list[str]:
    user = DESCRIPTION.user_folder(locations)
    return list(dict.fromkeys([user, f"{start}/.gemini", *_extensions(user)]))


def _subagents(start: str, locations: Locations) -> list[Definition]:
    return definitions_in(f"{folder}/agents" for folder in _definition_folders(start, locations))


def _settings(folder: str) -> Json:
    settings = _json(f"{folder}/settings.json", '"fileName"', '"model"')
    return {key: item for key, item in settings.items() if isinstance(item, dict)}


def _json(path: str, *hints: str) -> Json:
    """Empty unless the file has one of these words: the parser is slow to load."""
    text = readable_text(path)
    try:
        return dict(jsonc.loads(text)) if any(hint in text for hint in hints) else {}
    except (ValueError, TypeError):
        return {}  # the user may be half way through an edit


def _uses_router(locations: Locations, settings: list[Json]) -> bool:
    """No event names the model in time, so this follows the host's own order of precedence."""
    configured = (layer.get("model", {}).get("name") for layer in settings)
    given = option_values(host_arguments(), "-m", "--model")
    choices = *given[:1], locations.env.get("GEMINI_MODEL"), *configured
    return str(next(filter(None, choices), "auto")).startswith("auto")


def _system_prompt(start: str, locations: Locations) -> list[str]:
    chosen = locations.env.get("GEMINI_SYSTEM_MD", "").strip()
    if chosen.lower() in ("", "0", "false"):
        return []
    name = ".gemini/system.md" if chosen.lower() in ("1", "true") else chosen
    return [paths.absolute(locations.home + name[1:] if name[:2] == "~/" else name, start)]


def _extensions(user: str) -> list[str]:
    """A linked extension has only a note of its real folder here."""
    folders = [f"{user}/extensions/{name}" for name in names_in(f"{user}/extensions")]
    notes = ((f, _json(f"{f}/.gemini-extension-install.json", '"link"')) for f in folders)
    return [str(note["source"]) if note.get("type") == "link" else f for f, note in notes]


def _context_of(extension: str) -> list[str]:
    manifest = _json(f"{extension}/gemini-extension.json", '"contextFileName"')
    return [f"{extension}/{name}" for name in _names(manifest.get("contextFileName", "GEMINI.md"))]


def _names(setting: object) -> list[str]:
    return [str(name) for name in (setting if isinstance(setting, list) else [setting])]
