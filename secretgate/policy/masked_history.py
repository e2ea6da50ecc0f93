"""Which values must stay masked in the history of a conversation while the hooks do not enforce."""

from __future__ import annotations

from secretgate.policy import audit
from secretgate.policy.verdict import Verdict
from secretgate.system import files
from secretgate.system.locations import Locations


def remember(locations: Locations, verdict: Verdict) -> None:
    """Some hosts keep the raw history and have us mask it on each turn. A pause must go on so."""
    known = _remembered(locations)
    if new := {hit.tag for hit in verdict.hits} - known:
        try:
            files.make_folders(locations.state)
            with open(_history_file(locations), "ab", buffering=0) as file:
                file.write(f"\n{' '.join(new)}".encode())
        except OSError:
            pass  # a read-only home cannot be paused either


def masked_before(locations: Locations) -> set[str]:
    """The tags of the values that were masked while the hooks were enforcing."""
    masks = (r for r in audit.read(locations) if r.get("verdict") == Verdict.MASK)
    return _remembered(locations) | {r["tag"] for r in masks if r.get("enforced", True)}


def _remembered(locations: Locations) -> set[str]:
    return set((files.read_text(_history_file(locations)) or "").split())


def _history_file(locations: Locations) -> str:
    return f"{locations.state}/masked-in-history"
