"""Claude Code's tools, as calls that the policy can judge."""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.claude.notebooks import edited_notebook
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.system import paths

SILENT_TOOLS = ("Write", "Edit")  # the model is only told that they worked
_SHELLS = ("Bash", "Monitor", "PowerShell")


def call_of(payload: Json, gate: Gate) -> Call:
    tool, args = field(payload, "tool_name", str), field(payload, "tool_input", dict)
    call = Call(tool, args, paths.absolute(payload.get("cwd") or gate.locations.root))
    if tool == "Write":
        call.changes = [Change(field(args, "file_path", str), field(args, "content", str))]
    elif tool == "Edit":
        old, new = field(args, "old_string", str), field(args, "new_string", str)
        edit = old, new, bool(args.get("replace_all"))
        call.changes = [Change(field(args, "file_path", str), edits=[edit])]
    elif tool == "NotebookEdit":  # one cell, which is judged less what the notebook already holds
        name, text = field(args, "notebook_path", str), args.get("new_source") or ""
        if "[REDACTED:" in text:  # whether a value would be copied depends on the other cells
            text = edited_notebook(paths.absolute(name, call.cwd), args) or text
        call.changes = [Change(name, text)]
    elif tool in _SHELLS and "ws" not in args:  # Monitor can listen to a socket instead
        call.command = field(args, "command", str)
    elif tool in ("Read", "Grep", "Glob"):
        call.reads = [args.get("file_path") or args.get("path") or "."]
    return call
