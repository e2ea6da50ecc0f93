"""Reads a host's settings, in JSON or TOML, for what they do to our hooks."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from secretgate.policy.host_description import HostDescription
from secretgate.system import jsonc
from secretgate.system.virtual_disk import Outcome

Settings: TypeAlias = dict[str, Any]

# With these a session would look for our config and state elsewhere.
_OUR_VARIABLES = ("env.HOME*", "env.SECRETGATE_*", "env.USERPROFILE", "env.XDG_*")


def off_switches(text: str, host: HostDescription) -> list[str]:
    """The settings in this file that turn our hooks off."""
    return list(_off_switches(_parse(text) or {}, host))


def weakens_hooks(outcome: Outcome, host: HostDescription) -> bool:
    old = _parse(outcome.before) or {}
    needed = set(_needed(old, host))
    has_entries = "secretgate" in outcome.before or bool(needed)
    if outcome.removed:
        return has_entries
    if not outcome.exact:
        return True
    new = _parse(outcome.after or "")
    objects = (*host.object_settings, "hooks")
    if new is None or any(not isinstance(new.get(key, {}), dict) for key in objects):
        return has_entries  # a host drops the hooks of a file that it cannot load
    risky = (*_OUR_VARIABLES, *host.risky_settings)
    return bool(
        needed - set(_needed(new, host))
        or set(_off_switches(new, host)) - set(_off_switches(old, host))
        or set(map(repr, _select(new, risky))) - set(map(repr, _select(old, risky)))
    )


def _parse(text: str) -> Settings | None:
    is_json = jsonc.blank_comments(text).lstrip("\ufeff \t\r\n").startswith("{")
    try:
        settings: Settings = jsonc.loads(text) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError):
        return None
    return settings


def _select(settings: Settings, patterns: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """The dotted name and the value of each setting that one of the patterns matches."""
    for pattern in patterns:
        found: list[tuple[str, Any]] = [("", settings)]
        for wanted in pattern.split("."):
            found = [
                (f"{name}.{key}", value)
                for name, table in found
                if isinstance(table, dict)
                for key, value in table.items()
                if matches(wanted, key)
            ]
        yield from ((name[1:], value) for name, value in found)


def matches(pattern: str, name: str) -> bool:
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _needed(settings: Settings, host: HostDescription) -> Iterator[str]:
    """Each of our handlers with its event and matcher, and each setting that they depend on."""
    for event, groups in _select(settings, ["hooks.*"]):
        for group in (item for item in _items(groups) if isinstance(item, dict)):
            for handler in _items(group.get("hooks", [group])):
                if isinstance(handler, dict) and "secretgate" in repr(handler):
                    yield repr((event, group.get("matcher"), sorted(handler.items())))
    yield from map(repr, _select(settings, host.needed_settings))
    yield from (repr(pair) for pair in _select(settings, ["env.*"]) if "secretgate" in str(pair[1]))


def _off_switches(settings: Settings, host: HostDescription) -> Iterator[str]:
    yield from (name for name, value in _select(settings, host.off_when_true) if value)
    yield from (name for name, value in _select(settings, host.off_when_false) if not value)
    for name, listed in _select(settings, host.off_when_listed):
        yield from (f'"{item}" in {name}' for item in _items(listed) if "secretgate" in str(item))
