"""Cursor, which runs Claude Code's hooks. All that is here is from its documentation."""

from __future__ import annotations

from typing import Any

from secretgate.policy.host_description import HostDescription

_EVENTS = {
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "sessionStart": "SessionStart",
}


class Cursor(HostDescription):
    name, title = "cursor", "Cursor"
    conversation_keys = ("conversation_id",)
    turn_end_events, session_end_events = ("stop", "subagentStop"), ("sessionEnd",)
    notice_key = "user_message"

    def sent(self, payload: dict[str, Any]) -> bool:
        event = payload.get("hook_event_name")
        return "cursor_version" in payload or (isinstance(event, str) and event[:1].islower())

    def standardized(self, payload: dict[str, Any]) -> dict[str, Any]:
        event = payload.get("hook_event_name")
        return payload | {"hook_event_name": _EVENTS.get(str(event), event)}


DESCRIPTION = Cursor()
