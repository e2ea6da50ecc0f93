"""Puts our output filter in the way of Codex's commands, without changing any command.

Codex shows no hook what a command prints while it runs, and a rewritten command would slip past
the user's rules. But an outer shell sources the conversation's shell snapshot and then starts each
command with `exec`, so a function of that name at the snapshot's end can step in between.
"""

from __future__ import annotations

import os
import time

from secretgate.hosts import Json
from secretgate.hosts.codex import DESCRIPTION
from secretgate.hosts.codex.snapshot_text import add_filter
from secretgate.system import files, paths
from secretgate.system.locations import PACKAGE, Locations

LAST_LINE = f"# secretgate ends here: {PACKAGE!a}\n"
SNAPSHOT_SECONDS = 11  # Codex gives the user's start-up files ten


def snapshots(locations: Locations, start: str | tuple[str, ...] = "") -> list[str]:
    """A snapshot's name starts with its conversation's id."""
    folder = f"{DESCRIPTION.user_folder(locations)}/shell_snapshots"
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    return [f"{folder}/{name}" for name in names if name.startswith(start) and name.endswith(".sh")]


def attach_filter(payload: Json, locations: Locations) -> bool:
    """Return whether this conversation has a snapshot."""
    ids = [payload.get(key) for key in ("session_id", "agent_id")]
    starts = tuple(f"{name}." for name in ids if name)
    while not (found := snapshots(locations, starts)) and _is_on_its_way(payload, locations):
        time.sleep(0.02)
    for path in found:
        if files.read_tail(path, len(LAST_LINE)) != LAST_LINE.encode():
            add_filter(path, LAST_LINE, locations)
    return bool(found)


def _is_on_its_way(payload: Json, locations: Locations) -> bool:
    """Behind slow start-up files, the snapshot can come later than the first command."""
    if paths.WINDOWS or "tool_name" not in payload:
        return False
    try:
        began = int(str(payload.get("session_id")).replace("-", "")[:12], 16) / 1000  # a UUIDv7
    except ValueError:
        return False
    if not 0 <= time.time() - began < SNAPSHOT_SECONDS:
        return False
    config = files.read_text(f"{DESCRIPTION.user_folder(locations)}/config.toml") or ""
    return "shell_snapshot" not in config
