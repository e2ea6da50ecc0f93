"""Puts our output filter in the way of Codex's commands, without changing any command.

Codex shows no hook what a command prints while it runs, and a rewritten command would slip past
the user's rules. But an outer shell sources the conversation's shell snapshot and then starts each
command with `exec`, so a function of that name at the snapshot's end can step in between.
"""

from __future__ import annotations

import os

from secretgate.hosts import Json
from secretgate.hosts.codex import DESCRIPTION
from secretgate.hosts.codex.snapshot_text import add_filter
from secretgate.system import files
from secretgate.system.locations import PACKAGE, Locations

LAST_LINE = f"# secretgate ends here: {PACKAGE!a}\n"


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
    found = snapshots(locations, tuple(f"{name}." for name in ids if name))
    for path in found:
        if files.read_tail(path, len(LAST_LINE)) != LAST_LINE.encode():
            add_filter(path, LAST_LINE, locations)
    return bool(found)
