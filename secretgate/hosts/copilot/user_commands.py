"""The commands that the user runs with `!`. They go to the model with the next prompt, and no hook
is shown them, but by then they are in the session's log."""

from __future__ import annotations

from secretgate.hosts import Json
from secretgate.hosts.copilot import DESCRIPTION
from secretgate.policy.flattened import FlattenedJson
from secretgate.startup import fast_json
from secretgate.system import files
from secretgate.system.locations import Locations

_REQUEST = b'{"type":"assistant.turn_start"'
_FIRST_READ = 64 << 10


def unsent(payload: Json, locations: Locations) -> list[str]:
    """Each such command, and each output, that came after the last request to the model."""
    folder = f"{DESCRIPTION.user_folder(locations)}/session-state/{payload.get('session_id')}"
    texts = []
    for line in _since_last_request(f"{folder}/events.jsonl").split(b"\n"):
        if b'"tool.user_requested"' in line or b'"isUserRequested":true' in line:
            data = fast_json.loads(line.decode(errors="replace")).get("data", {})
            sent = [data.get(key) for key in ("arguments", "result", "error")]
            texts.append(FlattenedJson(sent).text)
    return texts


def _since_last_request(log: str) -> bytes:
    """Read from the end, so that a long session costs no more than a short one."""
    size = _FIRST_READ
    while True:
        tail = files.read_tail(log, size) or b""
        _, found, rest = tail.rpartition(b"\n" + _REQUEST)
        if found or len(tail) < size:
            return rest
        size *= 4
