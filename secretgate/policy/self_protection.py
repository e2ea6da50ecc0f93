"""The agent cannot excuse itself: no change may weaken our config, state or hook entries."""

from __future__ import annotations

from secretgate.policy.config_change import weakens_config
from secretgate.policy.host_description import HostDescription
from secretgate.policy.host_settings import matches, weakens_hooks
from secretgate.policy.project import Project
from secretgate.system import files, paths
from secretgate.system.locations import BASELINE, PACKAGE, PROJECT_CONFIG, Locations
from secretgate.system.virtual_disk import Outcome


def weakening(outcome: Outcome, project: Project) -> str | None:
    """How the outcome would weaken secretgate, if it would."""
    locations, path = project.locations, outcome.path
    if any(paths.within(path, folder) for folder in _private_folders(project)):
        return "change secretgate's own files at {path}"
    if outcome.after is None and _holds_ours(outcome, project):
        return "remove or replace {path}, which holds secretgate's own files"
    baseline = locations.resolved(locations.baseline)
    if paths.name(outcome.spelled).lower() == BASELINE or paths.same(path, baseline):
        fewer = outcome.removed or (outcome.exact and _only_drops_lines(outcome))
        return None if fewer else "add to the baseline {path}"
    if _is_config(outcome, locations):
        return "weaken secretgate's config {path}" if weakens_config(outcome, locations) else None
    if any(weakens_hooks(outcome, host) for host in _hosts_that_read(outcome, project)):
        return "change or switch off secretgate's hooks in {path}"
    return None


def _private_folders(project: Project) -> list[str]:
    locations = project.locations
    folders = [
        locations.cache,
        f"{locations.home}/.cache/secretgate",  # holds the bundle of a read-only install
        locations.state,
        paths.parent(locations.system_config),
        *(path for host in project.hosts for path in host.paths(host.own_paths, locations)),
    ]
    if paths.parent(PACKAGE).endswith("-packages"):  # a checkout is there to be worked on
        folders.append(PACKAGE)
    return [locations.resolved(folder) for folder in folders]


def _holds_ours(outcome: Outcome, project: Project) -> bool:
    """Whether something of ours lies below a folder that is removed, moved or replaced."""
    locations, folder = project.locations, outcome.path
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
        *(path for path in _private_folders(project) if path not in caches),
    ]
    settings = (p for host in project.hosts for p in host.paths(host.settings_files, locations))
    entries = (files.read_text(path) or "" for path in settings if below(path))
    return any(map(below, own)) or any("secretgate" in text for text in entries)


def _is_config(outcome: Outcome, locations: Locations) -> bool:
    configs = (
        locations.resolved(locations.user_config),
        locations.resolved(locations.project_config),
    )
    is_in_use = any(paths.same(outcome.path, config) for config in configs)
    return is_in_use or paths.name(outcome.spelled).lower() == PROJECT_CONFIG


def _hosts_that_read(outcome: Outcome, project: Project) -> list[HostDescription]:
    """The hosts that take this file for their settings, here or when started in another folder."""
    locations, spelled = project.locations, outcome.spelled.lower()
    folder, name = paths.parent(outcome.path), paths.name(outcome.path)

    def is_it(path: str) -> bool:
        if path.endswith("*"):
            is_beside = paths.same(locations.resolved(paths.parent(path)), folder)
            return is_beside and matches(paths.name(path), name.lower())
        return paths.same(locations.resolved(path), outcome.path)

    return [
        host
        for host in project.hosts
        if any(spelled.endswith(file.removeprefix("{project}")) for file in host.settings_files)
        or any(map(is_it, host.paths(host.settings_files, locations)))
    ]


def _only_drops_lines(outcome: Outcome) -> bool:
    def lines(text: str) -> list[str]:
        return [line.strip().rstrip(",") for line in text.splitlines()]

    remaining = iter(lines(outcome.before))
    return all(line in remaining for line in lines(outcome.after or ""))


def reveals_key(project: Project, path: str) -> bool:
    own = map(paths.absolute, (project.locations.key, project.locations.state))
    return "secretgate" in path.lower() and (
        any(paths.same(path, place) for place in own)
        or paths.within(path, paths.absolute(project.locations.pending))
    )
