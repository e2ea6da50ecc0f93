"""What Claude Code is told when a check has failed, so that nothing unchecked is sent."""

from __future__ import annotations

from secretgate.hosts import Json
from secretgate.hosts.claude import events, quarantine, trap
from secretgate.hosts.claude.plugin import masks_results
from secretgate.policy.verdict import Verdict
from secretgate.system.locations import Locations

# The host checks these against lists of its own, and none of them is a tool's free text.
_LABELS = ("type", "mode", "status", "edit_mode", "cell_type", "language", "agentId", "agentType")
_COMMON_SHAPES = ("Bash", "Read", "Grep", "Glob", None)


def refuse_other(payload: Json, verdict: Verdict) -> tuple[Json, int]:
    event = payload.get("hook_event_name")
    notice = f"The tool ran, but its output is withheld. {verdict.reason}"
    if event == "PostToolUse":
        reply = withheld(notice)
        tool = payload.get("tool_name")
        if "tool_response" in payload and tool not in _COMMON_SHAPES and "mcp__" not in str(tool):
            reply["hookSpecificOutput"]["updatedToolOutput"] = _blank(payload["tool_response"])
        return {**reply, "systemMessage": verdict.message}, 0
    if event == "UserPromptSubmit":
        return events.block_prompt(verdict.message), 0
    if event == "ModelText" and "texts" in payload:
        texts = [f"This text is withheld. {verdict.reason}" for _ in payload["texts"]]
        return {"texts": texts, "message": verdict.message}, 0
    if event == "UnmaskedText":
        return {"stop": verdict.message}, 0
    if event == "CommandFailed":
        trap.replace_output(notice.encode())
    elif event == "PostToolUseFailure" and not masks_results(locations := Locations()):
        quarantine.place(payload, locations, verdict.hits)
    return events.block(verdict.message), 2


def withheld(notice: str) -> Json:
    """A reply that withholds the output of an MCP tool, Bash, Read, Grep and Glob alike."""
    file = {"filePath": "", "content": notice, "numLines": 1, "startLine": 1, "totalLines": 1}
    output = {
        "stdout": notice,
        "stderr": "",
        "interrupted": False,
        "type": "text",
        "file": file,
        "mode": "content",
        "content": notice,
        "numFiles": 0,
        "filenames": [],
        "durationMs": 0,
        "truncated": False,
    }
    specific = {"updatedToolOutput": output, "additionalContext": notice}
    blocked = {"decision": "block", "reason": notice}  # for Copilot CLI, which runs these hooks too
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", **specific}, **blocked}


def _blank(value: object, key: str = "", depth: int = 0) -> object:
    """The same shape, with no text in it."""
    if isinstance(value, dict) and depth < 20:
        return {name: _blank(item, name, depth + 1) for name, item in value.items()}
    if isinstance(value, list) and depth < 20:
        return [_blank(item, key, depth + 1) for item in value]
    if isinstance(value, str):
        return value if key in _LABELS and len(value) < 20 else "[withheld]"
    return None if isinstance(value, dict | list) else value
