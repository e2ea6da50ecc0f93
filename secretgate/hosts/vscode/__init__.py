"""VS Code's local agent, which runs the hooks of Claude Code and of Copilot CLI. All that is here
is from its documentation and its source."""

from __future__ import annotations

from typing import Any

from secretgate.policy.host_description import HostDescription

_OWN_KEYS = ("tool_use_id", "tool_response", "transcript_path")
_KEYS_OF_OTHERS = ("permission_mode", "tool_result")  # of Claude Code, and of Copilot CLI
_COPILOT_TRANSCRIPT = "events.jsonl"  # which it names at a few events


class VsCode(HostDescription):
    name, title = "vscode", "VS Code"
    turn_end_events = ("Stop", "SubagentStop")

    def sent(self, payload: dict[str, Any]) -> bool:
        keys = payload.keys()
        if str(payload.get("transcript_path")).endswith(_COPILOT_TRANSCRIPT):
            return False
        is_likely = "timestamp" in keys and not keys.isdisjoint(_OWN_KEYS)
        return is_likely and keys.isdisjoint(_KEYS_OF_OTHERS)


DESCRIPTION = VsCode()
