"""Merges the system's, the user's and the project's config files into one set of settings."""

from __future__ import annotations

from typing import Any

from secretgate.rules.enforcement import AUDIT, ENFORCE
from secretgate.rules.schema import EXEMPTIONS, SETTINGS, Table
from secretgate.system import paths
from secretgate.system.locations import Locations


def merged_settings(locations: Locations, tables: dict[str, Table]) -> dict[str, Any]:
    """`tables` are checked config files by path. `ignored` says what was left out of them."""
    heeded, ignored = {}, dict[tuple[str, str], str]()
    for path, table in tables.items():
        refused = _refused_keys(locations, path, tables)
        heeded[path] = {key: value for key, value in table.items() if key not in refused}
        ignored |= {(key, path): f"{path}: {key} is ignored: {why}" for key, why in refused.items()}
    outer = {
        paths.parent(path): heeded[path].pop("protected_paths")
        for path in locations.outer_configs
        if heeded.get(path, {}).get("protected_paths")
    }
    every = list(heeded.values())
    system, user = (heeded.get(p, {}) for p in (locations.system_config, locations.user_config))

    settings: dict[str, Any] = {key: _joined(every, key) for key in SETTINGS}
    return settings | {
        "deny_words": [word.strip().lower() for word in settings["deny_words"]],
        # One list a file, so that a `!pattern` cannot lift another file's protection.
        "protected_paths": [t["protected_paths"] for t in every if t.get("protected_paths")],
        "outer_protected_paths": outer,
        "secret_files": _secret_files(locations, heeded),
        "user_disabled_rules": _joined([system, user], "disabled_rules"),
        "user_ignore_paths": _joined([system, user], "ignore_paths"),
        "mode": user.get("mode", system.get("mode", ENFORCE)),
        "forbid": system.get("forbid", []),
        "ignored": list(ignored.values()),
        "ignored_mode": "\n".join(text for (key, _), text in ignored.items() if key == "mode"),
    }


def _refused_keys(locations: Locations, path: str, tables: dict[str, Table]) -> dict[str, str]:
    """The keys of one file that would loosen what it may not, each with the cause."""
    if path == locations.system_config:
        return {}
    refused, table, system = {}, tables[path], tables.get(locations.system_config)
    if _forbids_exemptions(system):
        cause = f"{locations.system_config} does not set permit_exemptions"
        refused = {key: cause for key in EXEMPTIONS if table.get(key)}
    if table.get("mode") == AUDIT:
        if path != locations.user_config:
            refused["mode"] = "only your own config or the system's can choose audit mode"
        elif system and (AUDIT in system.get("forbid", []) or system.get("mode") == ENFORCE):
            refused["mode"] = f"{locations.system_config} forbids audit mode"
    return refused


def _secret_files(locations: Locations, tables: dict[str, Table]) -> list[list[str]]:
    """The system's, the user's and the project's. A `!pattern` of the user's is an exemption."""
    owners = locations.system_config, locations.user_config, locations.project_config
    system, user, project = (tables.get(path, {}).get("secret_files", []) for path in owners)
    if _forbids_exemptions(tables.get(locations.system_config)):
        user = [pattern for pattern in user if not pattern.startswith("!")]
    return [system, user, project]


def _forbids_exemptions(system: Table | None) -> bool:
    return system is not None and not system.get("permit_exemptions")


def _joined(tables: list[Table], key: str) -> list[str]:
    return list(dict.fromkeys(item for table in tables for item in table.get(key, [])))
