"""Compares two versions of a config. An agent may tighten or repair one, never loosen it."""

from __future__ import annotations

import re

from secretgate.rules.compiler import checked_tables
from secretgate.rules.enforcement import AUDIT, ENFORCE
from secretgate.rules.schema import EXEMPTIONS, PROTECTIONS, ConfigError, Table, parse
from secretgate.system import files, paths
from secretgate.system.locations import Locations
from secretgate.system.virtual_disk import Outcome


def weakens_config(outcome: Outcome, locations: Locations) -> bool:
    if not outcome.exact and not outcome.removed:
        return True
    path, before = outcome.path, outcome.before
    if path == paths.absolute(locations.user_config):
        path = locations.user_config
    elif not paths.exists(path) and paths.within(path, locations.root):
        # A session started in that folder would take this file instead of the project's.
        before = "" if outcome.removed else files.read_text(locations.project_config) or ""
    after = (outcome.after or "").removeprefix("\ufeff")
    old, new = _checked(path, before, locations), _checked(path, after, locations)
    if new is None:
        return old is not None  # a repair may take several steps
    if old is None:
        return _repair_loosens(before, new, path)
    return _loosens(old, new)


def _checked(path: str, text: str, locations: Locations) -> Table | None:
    try:
        return checked_tables(locations, {path: text})[path]
    except ConfigError:
        return None


def _loosens(old: Table, new: Table) -> bool:
    def only_in(one: Table, other: Table, key: str) -> list[object]:
        present = {repr(item) for item in other.get(key, [])}
        return [item for item in one.get(key, []) if repr(item) not in present]

    def negations(items: list[object]) -> bool:
        return any(str(item).startswith("!") for item in items)

    return (
        any(only_in(old, new, key) for key in (*PROTECTIONS, "rules"))
        or any(only_in(new, old, key) for key in EXEMPTIONS)
        or negations(only_in(new, old, "protected_paths"))
        or negations(only_in(old, new, "ignore_paths"))
        or (new.get("mode") != old.get("mode") and new.get("mode") != ENFORCE)
    )


def _repair_loosens(broken: str, new: Table, path: str) -> bool:
    """Of a broken config, hold the repair to as much as can still be read."""
    if any(item not in broken for key in EXEMPTIONS for item in new.get(key, [])):
        return True
    if new.get("mode") == AUDIT and not re.search(r"(?m)^\s*mode\s*=\s*.audit", broken):
        return True
    try:
        old = parse(path, broken)
    except ConfigError:
        return False
    lists = {key: old[key] for key in PROTECTIONS if isinstance(old.get(key), list)}
    sound = {key: [v for v in items if v and isinstance(v, str)] for key, items in lists.items()}
    return _loosens({**new, **sound}, new)
