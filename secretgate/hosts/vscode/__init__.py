"""VS Code's local agent, which runs the hooks of Claude Code and of Copilot CLI. All that is here
is from its documentation and its source."""

from __future__ import annotations

from typing import Any

from secretgate.policy.host_description import HostDescription

_NOT_FROM_COPILOT_CLI = ("tool_use_id", "tool_response", "transcript_path")
_NOT_FROM_VS_CODE = ("permission_mode", "stop_reason", "tool_result")


class VsCode(HostDescription):
    name, title = "vscode", "VS Code"
    turn_end_events = ("Stop", "SubagentStop")

    def sent(self, payload: dict[str, Any]) -> bool:
        keys = payload.keys()
        is_likely = "timestamp" in keys and not keys.isdisjoint(_NOT_FROM_COPILOT_CLI)
        return is_likely and keys.isdisjoint(_NOT_FROM_VS_CODE)


DESCRIPTION = VsCode()
