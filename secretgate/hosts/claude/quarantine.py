"""The last resort: a conversation that holds a secret that we could not mask is stopped.

The turn ends before the text is sent. That stays in the conversation, so each later prompt is
refused as well.
"""

from __future__ import annotations

import os
import time
from collections.abc import Sequence

from secretgate.hosts import Json
from secretgate.policy.allows import Allows
from secretgate.policy.verdict import Hit
from secretgate.system import files
from secretgate.system.hashing import digest
from secretgate.system.locations import Locations
from secretgate.system.own_command import runnable

UNCHECKED = "unchecked"  # in place of a tag: nobody can allow it
_CLOCK_SLACK = 60  # seconds: a tool can start, and fail, before its response has ended


def place(payload: Json, locations: Locations, hits: Sequence[Hit]) -> None:
    _append(payload, locations, " ".join([hit.tag or UNCHECKED for hit in hits]))


def inherit(payload: Json, locations: Locations) -> None:
    """A fork is not told of its parent, so it takes on each stop since its last response."""
    folder = f"{locations.state}/held"
    since = time.time() - payload.get("seconds_since_last_response", time.time()) - _CLOCK_SLACK
    for name in os.listdir(folder) if files.is_folder(folder) else ():
        if os.stat(f"{folder}/{name}").st_mtime >= since:
            _append(payload, locations, files.read_text(f"{folder}/{name}") or "")


def _append(payload: Json, locations: Locations, tags: str) -> None:
    files.make_folders(f"{locations.state}/held")
    with open(_path(payload, locations), "ab", buffering=0) as record:  # tools fail in parallel
        record.write(f"{tags}\n".encode())


def objection(payload: Json, locations: Locations, source: str = "text in it") -> str | None:
    """Why this conversation must not be sent, if it must not."""
    held = (files.read_text(_path(payload, locations)) or "").split()
    if not held:
        return None
    allowed = Allows(locations).shown()
    tags = [tag for tag in dict.fromkeys(held) if tag not in allowed]
    if not tags:
        return None
    stop = f"secretgate stopped this conversation: {source}"
    way_on = "Nothing was sent. Go on in a new conversation (/clear)"
    if UNCHECKED in tags:
        return runnable(f"{stop} could not be checked. {way_on}, after running: secretgate doctor")
    return runnable(
        f"{stop} holds a secret that Claude Code lets no hook mask. {way_on} or, to send it as it "
        f"is, run: secretgate allow {' '.join(tags)}"
    )


def _path(payload: Json, locations: Locations) -> str:
    conversation = repr([payload.get("session_id"), payload.get("agent_id")])
    return f"{locations.state}/held/{digest(files.encode(conversation), 12)}"
