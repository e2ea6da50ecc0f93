"""The audit log: one JSON line for each block, mask and failure. No secret, no raw command."""

from __future__ import annotations

import os
import time

from secretgate.policy.verdict import Verdict
from secretgate.startup import fast_json
from secretgate.system import files
from secretgate.system.locations import Locations

VERSION = 1
MAX_BYTES = 2 << 20  # for each of the two files
_MAX_LINES_PER_CALL = 200


def record(
    locations: Locations, host: str, tool: str, verdicts: list[Verdict], started: float
) -> None:
    """Append the verdicts of a call that began at `time.monotonic()` = `started`. Never raises."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    duration = round((time.monotonic() - started) * 1000, 1)
    rows = {(v.kind, hit.rule, hit.path, hit.tag): None for v in verdicts for hit in v.hits}
    lines = [
        fast_json.dumps(
            {
                "version": VERSION,
                "time": now,
                "project": locations.root,
                "host": host,
                "tool": tool[:100],
                "verdict": Verdict.BLOCK if kind == Verdict.GUARD else kind,
                "rule": rule,
                "path": path[:500],
                "tag": tag,
                "duration_ms": duration,
            }
        )
        + "\n"
        for kind, rule, path, tag in list(rows)[:_MAX_LINES_PER_CALL]
    ]
    try:
        files.make_folders(locations.state)
        _append("".join(lines).encode(), *locations.audit_logs)
    except OSError:
        pass  # a full disk changes no verdict


def _append(data: bytes, old: str, current: str) -> None:
    # One write in append mode, so that parallel hooks never interleave.
    with open(current, "ab", 0, opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
        log.write(data)
        size = log.tell()
    if size - len(data) <= MAX_BYTES < size or size > 2 * MAX_BYTES:
        os.replace(current, old)  # only the write that crosses the limit rotates
