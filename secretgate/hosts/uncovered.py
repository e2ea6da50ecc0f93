"""Hosts that run another's hooks, and whose replies we could never try out.

What can be denied is checked. Nothing is masked, and the user is told so.
"""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.instructions import mentioned
from secretgate.hosts.patch import changes_of
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.policy.host_description import HostDescription
from secretgate.policy.verdict import Hit, Verdict
from secretgate.system import paths
from secretgate.system.atomic_write import write_atomic

_SHELLS = ("Shell", "Bash", "run_in_terminal")
_READERS = ("Read", "Grep", "Glob", "read_file", "grep_search", "file_search", "list_dir")
_WRITERS = ("Write", "create_file")
_EDITORS = ("Edit", "StrReplace", "replace_string_in_file")


def judge(event: str, payload: Json, gate: Gate) -> Verdict | None:
    cwd = paths.absolute(payload.get("cwd") or gate.locations.root)
    if event == "PreToolUse":
        return gate.before(_call(field(payload, "tool_name", str), payload["tool_input"], cwd))
    if event == "UserPromptSubmit":
        text = field(payload, "prompt", str)
        return gate.prompt(text, mentioned(text, cwd, gate.locations.home))
    return None


def first_notice(host: HostDescription, gate: Gate) -> str | None:
    """What the user must know of this host, unless they have been told."""
    told = f"{gate.locations.state}/told-not-covered/{host.name}"
    if paths.exists(told):
        return None
    try:
        write_atomic(told, b"", durable=False)
    except OSError:
        return None  # it would be every time
    text = (
        f"secretgate does not cover {host.title}: secrets in files and command output reach the "
        "model unmasked. It tries to stop prompts, writes and commands that hold one, untested."
    )
    gate.record(Verdict(Verdict.WARN, text, text, [Hit("host-not-covered")]))
    return text


def _call(tool: str, arguments: object, cwd: str) -> Call:
    """A tool or a shape that we do not know has all its arguments searched instead."""
    call = Call(tool, arguments, cwd)

    def text(*keys: str) -> str | None:
        found = [arguments.get(key) for key in keys] if isinstance(arguments, dict) else []
        return next((value for value in found if isinstance(value, str)), None)

    path, content = text("file_path", "filePath", "path"), text("content", "contents")
    old, new = text("old_string", "oldString"), text("new_string", "newString")
    if tool in _SHELLS:
        call.command = text("command")
    elif tool in _READERS:
        call.reads = [path or "."]
    elif tool == "apply_patch":
        call.changes = changes_of(text("input") or "", cwd)
    elif path and tool in _WRITERS and content is not None:
        call.changes = [Change(path, content)]
    elif path and tool in _EDITORS and old is not None and new is not None:
        call.changes = [Change(path, edits=[(old, new, False)])]
    return call
