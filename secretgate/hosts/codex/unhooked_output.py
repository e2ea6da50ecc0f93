"""Catches up on output that Codex showed to no hook, by reading the end of its transcript."""

from __future__ import annotations

import os
import time

from secretgate.hosts import Json
from secretgate.hosts.codex.unhooked_findings import report
from secretgate.policy.gate import Gate
from secretgate.startup.process import checksum
from secretgate.system import files, paths
from secretgate.system.atomic_write import write_atomic

# A note of the output filter's, an MCP tool's error, and a command that was still running.
_SIGNS = (b"[secretgate note ", b'"isError":true', b"running with session", b'\\"session_id\\":')
_UNSAVED_BYTES = 64 << 10  # reading this much again costs less than saving the position
_KEPT_SECONDS = 90 * 24 * 3600


def read_transcript(payload: Json, gate: Gate) -> None:
    """Log what was masked there, and tell the user of it and of any secret that got through."""
    transcript, output = payload.get("transcript_path"), payload.get("tool_response")
    transcript = transcript if isinstance(transcript, str) else ""
    output = output if isinstance(output, str) and "[secretgate note " in output else ""
    if not (output or files.is_file(transcript)):
        return
    # The position in the transcript, and then the ids of the latest notes.
    path = f"{gate.locations.cache}/codex-transcripts/{checksum(files.encode(transcript))}"
    position, *seen = (files.read_text(path) or "0").split() or ["0"]
    start, lines = int(position) if position.isdecimal() else 0, b""
    if files.is_file(transcript):
        with open(transcript, "rb", buffering=0) as file:
            file.seek(start)
            lines = file.read()
        lines = lines[: lines.rfind(b"\n") + 1]
    has_news = bool(output) or any(sign in lines for sign in _SIGNS)
    try:
        seen = report(lines, output, seen, gate) if has_news else seen
    finally:  # a line that fails must not fail every later call
        if has_news or len(lines) >= _UNSAVED_BYTES:
            _save(path, start + len(lines), seen)


def _save(path: str, position: int, seen: list[str]) -> None:
    try:
        if not paths.exists(path):
            _forget_old_conversations(paths.parent(path))
        write_atomic(path, " ".join([str(position), *seen]).encode(), durable=False)
    except OSError:
        pass  # then it is reported twice


def _forget_old_conversations(folder: str) -> None:
    for entry in os.scandir(folder) if files.is_folder(folder) else ():
        if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
            os.unlink(entry.path)
