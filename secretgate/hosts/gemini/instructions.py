"""The instruction files that Gemini CLI sends, and which of them BeforeModel cannot mask."""

from __future__ import annotations

import os

from secretgate.hosts import Json
from secretgate.hosts.gemini import DESCRIPTION
from secretgate.hosts.instructions import lineage, with_imports
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.system import files, jsonc, paths
from secretgate.system.locations import Locations

_PROGRAMS = ("gemini", "gemini.js")
_MAX_ANCESTORS = 4


def judge(payload: Json, gate: Gate, *, unmaskable_only: bool) -> Verdict | None:
    """The user's files are in the system instruction, which no hook sees. The project's are in the
    first message, which is masked for the model but not for the router that picks a model."""
    locations = gate.locations
    user = DESCRIPTION.user_folder(locations)
    settings = [_settings(folder) for folder in (f"{locations.root}/.gemini", user)]
    names = ["GEMINI.md"]
    for chosen in (layer.get("context", {}).get("fileName", []) for layer in settings):
        names += [chosen] if isinstance(chosen, str) else chosen
    chats = paths.parent(paths.slashed(str(payload.get("transcript_path") or "")))
    found = [f"{paths.parent(chats)}/memory/MEMORY.md", *(f"{user}/{name}" for name in names)]
    if not unmaskable_only or _uses_router(locations, settings):
        folders = lineage(paths.absolute(payload.get("cwd") or "."), locations.root)
        found += [f"{folder}/{name}" for folder in folders for name in names]
    return gate.instructions(with_imports(found, locations.home))


def _settings(folder: str) -> Json:
    text = files.read_text(f"{folder}/settings.json") or ""
    if '"fileName"' not in text and '"model"' not in text:
        return {}
    try:
        return {key: item for key, item in jsonc.loads(text).items() if isinstance(item, dict)}
    except (ValueError, AttributeError):
        return {}  # the user may be half way through an edit


def _uses_router(locations: Locations, settings: list[Json]) -> bool:
    """No event names the model in time, so this follows the host's own order of precedence."""
    configured = (layer.get("model", {}).get("name") for layer in settings)
    choices = _model_option(), locations.env.get("GEMINI_MODEL"), *configured
    return str(next(filter(None, choices), "auto")).startswith("auto")


def _model_option() -> str | None:
    """The host's `--model`, on a system that shows a process's arguments in /proc."""
    process = str(os.getppid())
    for _ in range(_MAX_ANCESTORS):
        words = (files.read_text(f"/proc/{process}/cmdline") or "").split("\0")
        if any("/" in word and paths.name(word) in _PROGRAMS for word in words):
            for index, word in enumerate(words[:-1]):
                option, _, value = word.partition("=")
                if option in ("-m", "--model"):
                    return value or words[index + 1]
            return None
        status = (files.read_text(f"/proc/{process}/stat") or "").rpartition(")")[2].split()
        process = status[1] if status else "0"
    return None
