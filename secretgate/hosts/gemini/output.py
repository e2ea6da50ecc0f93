"""Gets masked output to the model through Gemini CLI, which has no reply that replaces it.

A denial's reason reaches the model verbatim, but escapes the host's prompt-injection check. So a
result marked untrusted is relayed instead: saved, masked, to a file that a tail call then reads.
"""

from __future__ import annotations

import os
import time

from secretgate.hosts import Json
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.system import files, paths

# What the host itself would send at the most, and what its read_file carries whole.
_MAX_SHELL_CHARACTERS = 40_000
_MAX_BYTES = 64 << 10
_MAX_READ_LINES = _MAX_READ_LINE_LENGTH = 2000
_RELAY_PREFIX = "secretgate-masked-"
_STALE_SECONDS = 600


def masked_reply(payload: Json, output: str, verdict: Verdict, gate: Gate) -> Json:
    preface = f"{_status(payload, output)} {verdict.reason}\n\n"
    tool = payload["tool_name"]
    short = tool == "run_shell_command" or tool.startswith("mcp_")
    text = preface + _cut(output, (_MAX_SHELL_CHARACTERS if short else _MAX_BYTES) - len(preface))
    can_relay = "<untrusted_context" in output and gate.permits("read_file")
    if can_relay and _readable_whole(text) and (relay := _save(payload, text)):
        request = {"name": "read_file", "args": {"file_path": relay}}
        specific = {"hookEventName": "AfterTool", "tailToolCallRequest": request}
        return {"hookSpecificOutput": specific}
    return {"decision": "deny", "reason": text}


def discard_relay(payload: Json) -> None:
    """Delete a relay file once the tail call has read it."""
    path = payload["tool_input"].get("file_path")
    if isinstance(path, str) and paths.name(path).startswith(_RELAY_PREFIX):
        _remove(f"{_relay_folder(payload)}/{paths.name(path)}")


def discard_stale_relays(payload: Json) -> None:
    """Delete the relay files that interrupted sessions left unread."""
    folder = _relay_folder(payload)
    try:
        for name in os.listdir(folder):
            old = f"{folder}/{name}"
            if name.startswith(_RELAY_PREFIX) and time.time() - os.stat(old)[8] > _STALE_SECONDS:
                _remove(old)
    except OSError:
        pass


def _status(payload: Json, output: str) -> str:
    if payload["tool_response"].get("error"):
        return "The tool failed; its error follows."
    if payload["tool_name"] == "run_shell_command":
        for line in output[-300:].splitlines()[-5:]:
            if line.startswith(("Exit Code: ", "Signal: ")) and line != "Exit Code: 0":
                return f"The command ran and failed ({line[:40]})."
        if not output.startswith("<untrusted_context>\nOutput: "):
            return "The command was started; the host's account of it follows."
    return "The tool succeeded; do not retry it."


def _cut(output: str, limit: int) -> str:
    """The head and tail of `output`, as the host cuts it, within `limit` and the byte limit."""
    size = len(files.encode(output))
    if len(output) <= limit and size <= _MAX_BYTES - 1000:
        return output
    keep = min(limit, len(output))
    while True:
        keep -= 100 + keep // 50
        head, tail = output[: keep // 5], output[keep // 5 - keep :]
        cut = f"{head}\n... [{len(output) - keep:,} characters omitted] ...\n{tail}"
        if len(files.encode(cut)) <= _MAX_BYTES - 1000:
            return cut


def _readable_whole(text: str) -> bool:
    lines = text.split("\n")
    lengths = map(len, lines if text.isascii() else map(files.encode, lines))
    return (
        len(lines) <= _MAX_READ_LINES
        and "\0" not in text  # the host would take the file for a binary
        and max(lengths) <= _MAX_READ_LINE_LENGTH
    )


def _relay_folder(payload: Json) -> str:
    """The host's temporary folder for this project: read_file may look there."""
    return paths.parent(paths.parent(paths.slashed(str(payload.get("transcript_path") or ""))))


def _save(payload: Json, text: str) -> str | None:
    folder = _relay_folder(payload)
    if folder == "/" or not files.is_folder(folder) or "original_request_name" in payload:
        return None
    path = f"{folder}/{_RELAY_PREFIX}{os.urandom(8).hex()}.txt"
    try:
        files.write_new(path, files.encode(text))
    except OSError:
        _remove(path)
        return None
    return path


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass
