"""The audit log: one JSON line for each block, mask and failure. No secret, no raw command."""

from __future__ import annotations

import os
import time
from typing import Any, TypeAlias

from secretgate.policy.verdict import MOST_DESCRIBED, Verdict
from secretgate.startup import fast_json
from secretgate.system import files
from secretgate.system.locations import Locations

VERSION = 1
MAX_BYTES = 2 << 20  # for each of the two files

Record: TypeAlias = dict[str, Any]


def record(
    locations: Locations, host: str, tool: str, verdicts: list[Verdict], started: float
) -> None:
    """Append the verdicts of a call that began at `time.monotonic()` = `started`. Never raises."""
    duration = round((time.monotonic() - started) * 1000, 1)
    hits = ((verdict, hit) for verdict in verdicts for hit in verdict.hits[:MOST_DESCRIBED])
    distinct = {(v.kind, hit.rule, hit.path, hit.tag, hit.id): (v, hit) for v, hit in hits}
    records = [
        {
            "host": host,
            "tool": tool[:100],
            "verdict": Verdict.BLOCK if verdict.kind == Verdict.GUARD else verdict.kind,
            "rule": hit.rule,
            "path": hit.path[:500],
            "tag": hit.tag,
            "name": hit.name,
            "permission": hit.permission,
            "id": hit.id,
            "enforced": verdict.is_enforced,
            "duration_ms": duration,
        }
        for verdict, hit in list(distinct.values())[:MOST_DESCRIBED]
    ]
    _write(locations, records)


def record_command(locations: Locations, verdict: str, about: Record) -> None:
    """Append something that the user did, such as `allow`. Never raises."""
    fields = dict.fromkeys(("host", "tool", "rule", "path", "tag"), "") | {"duration_ms": 0}
    _write(locations, [{**fields, **about, "verdict": verdict}])


def read(locations: Locations) -> list[Record]:
    """Every project's records, oldest first."""
    records = []
    for path in locations.audit_logs:
        for line in (files.read_text(path) or "").splitlines():
            try:  # a full disk can cut a record short, and the next then shares its line
                record = fast_json.loads(line[max(0, line.rfind('{"version"')) :])
            except ValueError:
                continue
            records += [record] if isinstance(record, dict) else []
    return records


def _write(locations: Locations, records: list[Record]) -> None:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    common = {"version": VERSION, "time": now, "project": locations.root}
    lines = [fast_json.dumps(common | record) + "\n" for record in records]
    try:
        files.make_folders(locations.state)
        _append("".join(lines).encode(), *locations.audit_logs)
    except OSError:
        pass  # a full disk changes no verdict


def _append(data: bytes, old: str, current: str) -> None:
    # One write in append mode, so that parallel hooks never interleave.
    with open(current, "ab", 0, opener=files.open_private) as log:
        log.write(data)
        size = log.tell()
    if size - len(data) <= MAX_BYTES < size or size > 2 * MAX_BYTES:
        os.replace(current, old)  # only the write that crosses the limit rotates
