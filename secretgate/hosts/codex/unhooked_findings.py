"""Reports on the parts of a transcript that no hook saw. See unhooked_output.py."""

from __future__ import annotations

from secretgate.hosts.codex.notes import hits_by_note
from secretgate.policy import messages
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.startup import fast_json
from secretgate.system import files

_REMEMBERED_NOTES = 200


def report(lines: bytes, output: str, seen: list[str], gate: Gate) -> list[str]:
    """Return `seen` with the ids of the new notes."""
    notes = hits_by_note(files.decode(lines) + output)
    new = [name for name in notes if name not in seen]
    if hits := [hit for name in new for hit in notes[name]]:
        masked = messages.masked(hits, None)
        gate.record(masked)
        gate.record(Verdict(Verdict.NOTICE, masked.message, masked.message))
    for line in lines.split(b"\n"):
        if route := _open_route(line):
            _warn_of_secrets(line, route, gate)
    return (seen + new)[-_REMEMBERED_NOTES:]


def _open_route(line: bytes) -> str | None:
    if b'"type":"McpToolCall"' in line and b'"isError":true' in line:
        return "an MCP tool's error"
    is_running = b"running with session" in line or b'\\"session_id\\":' in line
    if is_running and b'_call_output"' in line[:200]:
        return "the output of a running command"
    return None


def _warn_of_secrets(line: bytes, route: str, gate: Gate) -> None:
    try:
        entry = fast_json.loads(files.decode(line))["payload"]
        sent = entry["item"]["result"] if "item" in entry else entry["output"]
    except (ValueError, LookupError, TypeError):
        return
    if verdict := Gate(gate.locations).mask(sent):
        rules = ", ".join(dict.fromkeys(hit.rule for hit in verdict.hits))
        text = (
            f"secretgate could not mask a secret ({rules}) in {route}, which Codex shows to no "
            "hook. The model may have been sent it: replace that secret."
        )
        gate.record(Verdict(Verdict.WARN, text, text, verdict.hits))
        gate.record(Verdict(Verdict.NOTICE, text, text))
