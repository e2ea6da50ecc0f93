"""Claude Code's events. Those of each tool call are here; the rarer ones load when they come."""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.claude.calls import SILENT_TOOLS, call_of
from secretgate.hosts.claude.events import answer_rare
from secretgate.hosts.claude.failure import refuse_other
from secretgate.hosts.claude.instructions import asked_for, brought_by
from secretgate.hosts.claude.plugin import masks_attachments
from secretgate.hosts.claude.trap import expect_skill
from secretgate.hosts.media import mask_all_but_media
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.startup.process import environment
from secretgate.system import paths

_DEFINITION_TOOLS = ("Agent", "Task", "Skill", "Workflow")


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
    return answer_rare(event, payload, gate)


def refuse(payload: Json, verdict: Verdict) -> tuple[Json, int]:
    if payload.get("hook_event_name") == "PreToolUse":
        return _decision(verdict), 0
    return refuse_other(payload, verdict)


def _before(payload: Json, gate: Gate) -> Json:
    call = call_of(payload, gate)
    verdict = gate.before(call)
    if not verdict and call.tool in _DEFINITION_TOOLS:
        verdict = gate.instructions(asked_for(call, gate.locations))
    if call.tool in ("Skill", "Bash") and not masks_attachments(gate.locations):
        expect_skill(payload, gate.locations, call.tool == "Skill")
    if not verdict and call.tool == "Read" and not masks_attachments(gate.locations):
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
