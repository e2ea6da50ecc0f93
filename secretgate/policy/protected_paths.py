"""Places that an agent may not change: the user's protected paths, credentials, and our own."""

from __future__ import annotations

import os
from collections.abc import Sequence

from secretgate.policy.project import Project
from secretgate.policy.self_protection import weakening
from secretgate.policy.verdict import Objection, Verdict
from secretgate.rules.globs import Globs
from secretgate.system import files, paths
from secretgate.system.virtual_disk import Outcome

_CREDENTIAL_PLACES = (
    ".ssh",
    ".aws",
    ".gnupg",
    ".kube",
    ".azure",
    ".config/gcloud",
    ".config/gh",
    ".docker/config.json",
    ".netrc",
    ".pgpass",
    ".git-credentials",
    ".npmrc",
    ".pypirc",
)
_DISKS = ("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "md", "dm-")
_SETTINGS_TYPES = (".json", ".jsonc", ".toml")
_SETTINGS_WORDS = (
    "settings",
    "hooks",
    "/config.",
    "/etc/",
    "/application support/",
    "/programdata/",
)


def location_objections(outcome: Outcome, project: Project) -> list[Objection]:
    objections = []
    names = {outcome.path, outcome.spelled}
    suspect = any(could_be_ours(name, project.hosts.names) for name in names) or (
        outcome.after is None and (files.is_folder(outcome.path) or outcome.spelled != outcome.path)
    )
    if (suspect or _is_linked_to(outcome, project)) and (action := weakening(outcome, project)):
        objections.append(Objection("own-files", action, outcome.path))
    if outcome.only_attributes:
        return objections
    has_patterns = project.config.protected_paths or project.config.outer_protected_paths
    if has_patterns and _touches_protected(outcome, project):
        action = "change {path}, which protected_paths forbids"
        objections.append(Objection("protected-path", action, outcome.path, is_waivable=True))
    if any(_holds_credentials(name, project.locations.home) for name in names):
        action = "change the user's credentials in {path}"
        objections.append(Objection("credential-files", action, outcome.path, Verdict.GUARD))
    if not outcome.removed and any(is_disk(name) for name in names):
        action = "write to the disk {path}"
        objections.append(Objection("disk-write", action, outcome.spelled, Verdict.GUARD))
    return objections


def could_be_ours(path: str, hosts: Sequence[str]) -> bool:
    """A cheap test by name, which spares most calls the descriptions of all the hosts."""
    path = path.lower()
    if "secretgate" in path or any(f"/.{host}/" in f"{path}/" for host in hosts):
        return True
    names = (f"/{host}{end}" for host in hosts for end in "/.-")
    return path.endswith(_SETTINGS_TYPES) and any(w in path for w in (*_SETTINGS_WORDS, *names))


def _is_linked_to(outcome: Outcome, project: Project) -> bool:
    """Whether a config of ours is a symlink to this file, as it is in many a dotfiles folder."""
    locations = project.locations
    configs = (locations.user_config, locations.project_config)
    return outcome.path.endswith(".toml") and outcome.path in map(locations.resolved, configs)


def is_disk(path: str) -> bool:
    return path.startswith("/dev/") and path[5:].startswith(_DISKS)


def _holds_credentials(path: str, home: str) -> bool:
    inside = paths.relative(path, home).lower()
    return paths.within(path, home) and any(paths.within(inside, p) for p in _CREDENTIAL_PLACES)


def _touches_protected(outcome: Outcome, project: Project) -> bool:
    lists, pending = project.config.protected_paths, list({outcome.path, outcome.spelled})
    fold = paths.ignores_case(outcome.path)
    if fold:
        lists = [[pattern.lower() for pattern in patterns] for patterns in lists]
    outer = [
        Globs(
            [pattern.lower() if fold else pattern for pattern in patterns], project.locations, root
        )
        for root, patterns in project.config.outer_protected_paths.items()
    ]
    while pending:
        path = pending.pop()
        is_folder = files.is_folder(path) or (outcome.removed and not paths.exists(path))
        spellings = (path, path + "/") if is_folder else (path,)
        if any(
            any(project.matches(patterns, name) for patterns in lists)
            or any(globs.match(name) for globs in outer)
            for name in (map(str.lower, spellings) if fold else spellings)
        ):
            return True
        if outcome.removed and files.is_folder(path) and paths.absolute(path) == path:
            pending += [f"{path}/{name}" for name in _names_in(path)]
    return False


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
