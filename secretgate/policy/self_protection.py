"""The agent cannot excuse itself: no change may weaken our config, state or hook entries."""

from __future__ import annotations

from secretgate.policy.config_change import weakens_config
from secretgate.policy.host_settings import weakens_hooks
from secretgate.policy.project import Project
from secretgate.system import files, paths
from secretgate.system.locations import BASELINE, PACKAGE, PROJECT_CONFIG, Locations
from secretgate.system.virtual_disk import Outcome

_HOST_FILES = {
    ".gemini": ("settings.json",),
    ".claude": ("settings.json", "settings.local.json"),
    ".codex": ("hooks.json", "config.toml"),
}


def weakening(outcome: Outcome, project: Project) -> str | None:
    """How the outcome would weaken secretgate, if it would."""
    locations, path = project.locations, outcome.path
    if any(paths.within(path, folder) for folder in _private_folders(locations)):
        return "change secretgate's own files at {path}"
    if outcome.after is None and _holds_ours(outcome, locations):
        return "remove or replace {path}, which holds secretgate's own files"
    if paths.name(outcome.spelled).lower() == BASELINE or path == locations.resolved(
        locations.baseline
    ):
        fewer = outcome.removed or (outcome.exact and _only_drops_lines(outcome))
        return None if fewer else "add to the baseline {path}"
    if _is_config(outcome, locations):
        return "weaken secretgate's config {path}" if weakens_config(outcome, locations) else None
    if _is_host_file(outcome, locations):
        return (
            "change or switch off secretgate's hooks in {path}" if weakens_hooks(outcome) else None
        )
    return None


def _private_folders(locations: Locations) -> list[str]:
    gemini, claude = locations.host_folder("gemini"), locations.host_folder("claude")
    folders = [
        locations.cache,
        f"{locations.home}/.cache/secretgate",  # holds the bundle of a read-only install
        locations.state,
        f"{gemini}/extensions/secretgate",
        f"{gemini}/extensions/extension-enablement.json",
        f"{claude}/session-env",  # holds the trap that masks failing commands
        f"{claude}/skills/secretgate",
        f"{locations.root}/.claude/skills/secretgate",
        f"{locations.root}/.claude/skills/secretgate-local",
    ]
    if paths.parent(PACKAGE).endswith("-packages"):  # a checkout is there to be worked on
        folders.append(PACKAGE)
    return [locations.resolved(folder) for folder in folders]


def _host_files(locations: Locations) -> list[str]:
    return [
        f"{folder}/{name}"
        for dotted, names in _HOST_FILES.items()
        for folder in (locations.host_folder(dotted[1:]), f"{locations.root}/{dotted}")
        for name in names
    ]


def _holds_ours(outcome: Outcome, locations: Locations) -> bool:
    """Whether something of ours lies below a folder that is removed, moved or replaced."""
    folder = outcome.path
    # Whoever removes the whole project or home answers to the guard.
    spared = paths.within(locations.root, folder) or paths.within(locations.home, folder)
    if spared or outcome.only_attributes or not files.is_folder(folder):
        return False

    def below(path: str) -> bool:
        return paths.within(locations.resolved(path), folder) and paths.exists(path)

    # Clearing every cache at once weakens nothing.
    caches = [
        locations.resolved(p) for p in (locations.cache, f"{locations.home}/.cache/secretgate")
    ]
    own = [
        locations.user_config,
        *(path for path in _private_folders(locations) if path not in caches),
    ]
    entries = (files.read_text(path) or "" for path in _host_files(locations) if below(path))
    return any(map(below, own)) or any("secretgate" in text for text in entries)


def _is_config(outcome: Outcome, locations: Locations) -> bool:
    configs = (
        locations.resolved(locations.user_config),
        locations.resolved(locations.project_config),
    )
    return outcome.path in configs or paths.name(outcome.spelled).lower() == PROJECT_CONFIG


def _is_host_file(outcome: Outcome, locations: Locations) -> bool:
    folder, name = ("", *outcome.spelled.lower().split("/"))[-2:]
    return name in _HOST_FILES.get(folder, ()) or any(
        paths.name(path) in (name, paths.name(outcome.path))
        and locations.resolved(path) == outcome.path
        for path in _host_files(locations)
    )


def _only_drops_lines(outcome: Outcome) -> bool:
    def lines(text: str) -> list[str]:
        return [line.strip().rstrip(",") for line in text.splitlines()]

    remaining = iter(lines(outcome.before))
    return all(line in remaining for line in lines(outcome.after or ""))
