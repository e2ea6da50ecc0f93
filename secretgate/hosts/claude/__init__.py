"""Claude Code. The events of each tool call are here; the rarer ones load when they come."""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.claude.instructions import brought_by
from secretgate.hosts.media import mask_all_but_media
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.startup.process import environment
from secretgate.system import paths

# Our plugin sets this once it runs. It masks what no reply to a hook can: see plugin.js.
PLUGIN_FLAG = "SECRETGATE_PLUGIN"
SILENT_TOOLS = ("Write", "Edit")  # the model is only told that they worked
_SHELLS = ("Bash", "Monitor", "PowerShell")


def start_folder(payload: Json) -> str:
    """The event's own `cwd` follows the agent out of the project."""
    cwd = environment().get("CLAUDE_PROJECT_DIR") or payload.get("cwd")
    return cwd if isinstance(cwd, str) and cwd else "."


def answer(payload: Json, gate: Gate) -> Json:
    event = field(payload, "hook_event_name", str)
    if event == "PreToolUse":
        return _before(payload, gate)
    if event == "PostToolUse":
        return _after(payload, gate)
    from secretgate.hosts.claude.events import answer_rare

    return answer_rare(event, payload, gate)


def refuse(payload: Json, verdict: Verdict) -> tuple[Json, int]:
    if payload.get("hook_event_name") == "PreToolUse":
        return _decision(verdict), 0
    from secretgate.hosts.claude.failure import refuse_other

    return refuse_other(payload, verdict)


def has_plugin(gate: Gate) -> bool:
    return bool(gate.locations.env.get(PLUGIN_FLAG))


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
        call.changes = [Change(field(args, "notebook_path", str), args.get("new_source") or "")]
    elif tool in _SHELLS and "ws" not in args:  # Monitor can listen to a socket instead
        call.command = field(args, "command", str)
    elif tool in ("Read", "Grep", "Glob"):
        call.reads = [args.get("file_path") or args.get("path") or "."]
    return call


def _before(payload: Json, gate: Gate) -> Json:
    call = call_of(payload, gate)
    verdict = gate.before(call)
    if not verdict and call.tool == "Read" and not has_plugin(gate):
        verdict = gate.instructions(brought_by(paths.absolute(call.reads[0], call.cwd), gate))
    return _decision(verdict) if verdict else {}


def _decision(verdict: Verdict) -> Json:
    asks = verdict.kind == Verdict.GUARD
    specific = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "ask" if asks else "deny",
        "permissionDecisionReason": verdict.reason,
    }
    return {"hookSpecificOutput": specific, "systemMessage": verdict.message}


def _after(payload: Json, gate: Gate) -> Json:
    """The host ignores a replacement in any other shape than the tool's own."""
    call, response = call_of(payload, gate), payload["tool_response"]
    if call.tool in SILENT_TOOLS:
        return {}
    if isinstance(response, dict) and (place := _sole_text(call.tool, response)):
        holder, key = place
        if verdict := gate.after(call, holder[key]):
            holder[key] = verdict.output
    else:
        if verdict := mask_all_but_media(call, response, gate):
            response = verdict.output
    if not verdict:
        return {}
    specific = {
        "hookEventName": "PostToolUse",
        "updatedToolOutput": response,
        "additionalContext": verdict.reason,
    }
    return {"hookSpecificOutput": specific, "systemMessage": verdict.message}


def _sole_text(tool: str, response: Json) -> tuple[Json, str] | None:
    """Where the one string is that the model gets of a result, if there is only one."""
    if tool == "Read" and response.get("type") == "text":
        return response["file"], "content"
    if tool == "NotebookEdit" and "error" in response:
        return response, "error"
    more = response.get("stderr") or response.get("isImage") or response.get("structuredContent")
    return (response, "stdout") if tool == "Bash" and "stdout" in response and not more else None
