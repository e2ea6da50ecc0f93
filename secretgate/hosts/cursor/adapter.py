"""Cursor's events. It can be told to deny, but to replace only an MCP tool's output."""

from __future__ import annotations

from secretgate.hosts import Json, field, uncovered
from secretgate.hosts.cursor import DESCRIPTION
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict


def start_folder(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    folder = roots[0] if isinstance(roots, list) and roots else payload.get("cwd")
    return folder if isinstance(folder, str) and folder else "."


def answer(payload: Json, gate: Gate) -> Json:
    event = field(payload, "hook_event_name", str)
    if verdict := uncovered.judge(event, payload, gate):
        return refuse(payload, verdict)[0]
    if not (notice := uncovered.first_notice(DESCRIPTION, gate)):
        return {}
    # It may show a message only with a refusal, so the agent is asked to pass this on as well.
    return {"user_message": notice, "additional_context": f"Tell the user: {notice}"}


def refuse(payload: Json, verdict: Verdict) -> tuple[Json, int]:
    event, told = payload.get("hook_event_name"), {"user_message": verdict.message}
    if event == "UserPromptSubmit":
        return {"continue": False, **told}, 0
    if event == "PreToolUse":
        return {"permission": "deny", "agent_message": verdict.reason, **told}, 0
    return told, 0 if isinstance(event, str) else 2
