"""VS Code's events. It can be told to deny, but not to replace a tool's output."""

from __future__ import annotations

from secretgate.hosts import Json, field, uncovered
from secretgate.hosts.vscode import DESCRIPTION
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict


def start_folder(payload: Json) -> str:
    cwd = payload.get("cwd")
    return cwd if isinstance(cwd, str) and cwd else "."


def answer(payload: Json, gate: Gate) -> Json:
    event = field(payload, "hook_event_name", str)
    if verdict := uncovered.judge(event, payload, gate):
        return refuse(payload, verdict)[0]
    notice = uncovered.first_notice(DESCRIPTION, gate)
    return {"systemMessage": notice} if notice else {}


def refuse(payload: Json, verdict: Verdict) -> tuple[Json, int]:
    event, told = payload.get("hook_event_name"), {"systemMessage": verdict.message}
    if event == "UserPromptSubmit":
        return {"decision": "block", "reason": verdict.message, **told}, 0
    if event == "PreToolUse":
        specific = {
            "hookEventName": event,
            "permissionDecision": "ask" if verdict.kind == Verdict.GUARD else "deny",
            "permissionDecisionReason": verdict.reason,
        }
        return {"hookSpecificOutput": specific, **told}, 0
    return told, 0 if isinstance(event, str) else 2
