"""Copilot CLI on the Claude Code entries that version 0.1 wrote.

It reads their after-tool matcher as one that matches nothing, so no hook sees any output. Until
they are installed anew, output is dealt with before the tool runs.
"""

from __future__ import annotations

from secretgate.hosts import Json
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Hit, Verdict
from secretgate.system import paths
from secretgate.system.own_command import own_command
from secretgate.system.text import read_searchable

_CAUSE = "secretgate's hooks in this project are too old to mask a tool's output in Copilot CLI."
_FIX = "The user must run: secretgate install copilot"
_WEB_TOOLS = ("WebFetch", "WebSearch")
_LONGEST_COPY = 20_000  # characters


def remind(gate: Gate) -> None:
    text = f"{_CAUSE} So commands are piped through a filter, and some tools are refused. {_FIX}"
    gate.record(Verdict(Verdict.NOTICE, text, text))


def before_tool(call: Call, gate: Gate) -> Json:
    """The reply to a call that the policy lets through."""
    if call.command is not None and not paths.WINDOWS:
        start, end = "(set -o pipefail; {\n", f"\n}} 2>&1 | {own_command()} redact)"
        command = call.command.removeprefix(start).removesuffix(end)  # the model may copy them
        return {"modifiedArgs": call.arguments | {"command": start + command + end}}
    if call.reads and call.tool not in ("Grep", "Glob"):
        verdict = gate.after(call, read_searchable(paths.absolute(call.reads[0], call.cwd)))
        if not verdict:
            return {}
        copy = f"Here is the file, masked. {verdict.reason}\n\n{verdict.output}"
        return _deny(copy if len(copy) < _LONGEST_COPY else "Read this file with a command.")
    is_mcp = "-" in call.tool
    if is_mcp or call.command is not None or call.tool in ("Grep", *_WEB_TOOLS):
        text = f"Use a command instead, if one will do. {_FIX}"
        gate.record(Verdict(Verdict.BLOCK, text, text, [Hit("cannot-mask")]))
        return _deny(text)
    return {}


def _deny(way_on: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": f"{_CAUSE} {way_on}"}
