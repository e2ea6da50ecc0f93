"""Compares two versions of a host's settings for what they do to our hooks."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator
from typing import Any

from secretgate.system import jsonc
from secretgate.system.virtual_disk import Outcome

Settings = dict[str, Any]

# A host skips a whole file in which one of these is not an object.
TABLES = ("permissions", "env", "enabledPlugins", "sandbox", "statusLine")
# With these a session would look for our config and state elsewhere, or start without hooks.
_VARIABLES = (
    "HOME",
    "SECRETGATE_",
    "USERPROFILE",
    "XDG_",
    "CLAUDE_CODE_SIMPLE",
    "CLAUDE_CODE_SAFE",
    "CLAUDE_ENV",
)


def switches_off(text: str) -> bool:
    """Whether settings, in JSON or TOML, turn our hooks off."""
    return bool(set(_switches(_parse(text) or {})))


def weakens_hooks(outcome: Outcome) -> bool:
    has_entries = "secretgate" in outcome.before or "trusted_hash" in outcome.before
    if outcome.removed:
        return has_entries
    if not outcome.exact:
        return True
    old, new = _parse(outcome.before) or {}, _parse(outcome.after or "")
    if new is None or any(not isinstance(new.get(key, {}), dict) for key in (*TABLES, "hooks")):
        return has_entries  # a host drops the hooks of a file that it cannot load
    return bool(
        set(_entries(old)) - set(_entries(new))
        or set(_switches(new)) - set(_switches(old))
        or set(_diversions(new)) - set(_diversions(old))
    )


def _parse(text: str) -> Settings | None:
    is_json = jsonc.blank_comments(text).lstrip("\ufeff \t\r\n").startswith("{")
    try:
        settings: Settings = jsonc.loads(text) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError):
        return None
    return settings


def _table(settings: object, *keys: str) -> Settings:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, dict) else {}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _entries(settings: Settings) -> Iterator[str]:
    """Each of our handlers with its event and matcher, and each approval that Codex holds."""
    for event, groups in _table(settings, "hooks").items():
        for group in map(_table, _items(groups)):
            for handler in map(_table, _items(group.get("hooks"))):
                if "secretgate" in repr(handler):
                    yield repr((event, group.get("matcher"), sorted(handler.items())))
    for key, state in _table(settings, "hooks", "state").items():
        yield repr((key, _table(state).get("trusted_hash")))
    for name, value in _table(settings, "env").items():
        if "secretgate" in str(value):
            yield repr((name, value))


def _switches(settings: Settings) -> Iterator[str]:
    yield from (key for key in ("disableAllHooks", "allowManagedHooksOnly") if settings.get(key))
    for table, key in (
        ("hooksConfig", "enabled"),
        ("hooks", "enabled"),
        ("tools", "enableHooks"),
        ("features", "hooks"),
        ("features", "codex_hooks"),
    ):
        if not _table(settings, table).get(key, True):
            yield f"{table}.{key}"
    if not _table(settings, "admin", "extensions").get("enabled", True):
        yield "admin.extensions"
    for table in ("hooksConfig", "hooks", "extensions"):
        names = _items(_table(settings, table).get("disabled"))
        yield from (f"{table}: {name}" for name in names if "secretgate" in str(name))
    states = _table(settings, "hooks", "state")
    yield from (key for key, state in states.items() if not _table(state).get("enabled", True))


def _diversions(settings: Settings) -> Iterator[str]:
    variables = _table(settings, "env").items()
    yield from (f"{name}={value}" for name, value in variables if name.startswith(_VARIABLES))
    plugins = _table(settings, "enabledPlugins").items()
    yield from (name for name, enabled in plugins if name.startswith("secretgate") and not enabled)
