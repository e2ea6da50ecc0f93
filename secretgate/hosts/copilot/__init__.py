"""GitHub Copilot CLI. It also runs the Claude Code hooks of a project."""

from __future__ import annotations

from typing import Any

from secretgate.policy.host_description import HostDescription
from secretgate.startup import fast_json

CLAUDE_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")  # in a project
# Its own spelling of each field, and the one that it uses for a Claude Code hook.
_FIELDS = {
    "sessionId": "session_id",
    "agentId": "agent_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
}


class CopilotCli(HostDescription):
    name, title = "copilot", "Copilot CLI"
    home_folder, home_variable = ".copilot", ("COPILOT_HOME", "")
    managed_folders = (
        "/etc/github-copilot",
        "/etc/github-copilot",
        "C:/ProgramData/GitHub/Copilot",
    )
    settings_files = (
        "{user}/settings.json",
        "{user}/config.json",
        "{project}/.github/copilot/settings.json",
        "{project}/.github/copilot/settings.local.json",
        "{managed}/managed-settings.json",
    )
    own_paths = (
        "{user}/hooks/secretgate.json",
        "{project}/.github/hooks/secretgate.json",
        "{managed}/policy.d/secretgate.json",
    )
    off_when_true = ("disableAllHooks", "allowManagedHooksOnly")
    risky_settings = ("disabledHooks",)  # it lists them by hash
    turn_end_events, session_end_events = ("Stop",), ("SessionEnd",)
    foreign_keys = ("tool_use_id", "transcript_path")  # VS Code reads the same hook files
    rewrites_edits = True

    def sent(self, payload: dict[str, Any]) -> bool:
        return "timestamp" in payload and "permission_mode" not in payload

    def standardized(self, payload: dict[str, Any]) -> dict[str, Any]:
        return {_FIELDS.get(key, key): value for key, value in payload.items()}

    def written(self, reply: dict[str, Any]) -> str:
        """It shows the user only lines that are progress messages, and cuts them out before it
        parses the rest. In a list they leave valid JSON both with and without them."""
        if not (message := reply.pop(self.notice_key, None)):
            return fast_json.dumps(reply)
        progress = fast_json.dumps({"type": "progress", "message": message})
        return fast_json.dumps(reply | {"notices": []}).removesuffix("]}") + f"\n{progress}\n]}}"


DESCRIPTION = CopilotCli()
