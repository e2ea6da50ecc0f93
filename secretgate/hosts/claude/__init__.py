"""Claude Code."""

from __future__ import annotations

from secretgate.policy.host_description import HostDescription


class ClaudeCode(HostDescription):
    name, title = "claude", "Claude Code"
    home_folder, home_variable = ".claude", ("CLAUDE_CONFIG_DIR", "")
    managed_folders = (
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        "C:/Program Files/ClaudeCode",
    )
    settings_files = (
        "{user}/settings.json",
        "{user}/settings.local.json",
        "{project}/.claude/settings.json",
        "{project}/.claude/settings.local.json",
        "{managed}/managed-settings.json",
        "{managed}/managed-settings.d/*",
    )
    own_paths = (
        "{user}/session-env",  # holds the trap that masks failing commands
        "{user}/skills/secretgate",
        "{project}/.claude/skills/secretgate",
        "{project}/.claude/skills/secretgate-local",
    )
    off_when_true = ("disableAllHooks", "allowManagedHooksOnly")
    risky_settings = (
        "env.CLAUDE_CODE_SIMPLE*",
        "env.CLAUDE_CODE_SAFE*",
        "env.CLAUDE_ENV*",
        "env.CLAUDE_CODE_SHELL_PREFIX",
        "strictPluginOnlyCustomization",
    )
    off_when_false = ("enabledPlugins.secretgate*",)
    object_settings = ("permissions", "env", "enabledPlugins", "sandbox", "statusLine")
    disabling_commands = ("plugin disable --all",)
    turn_end_events, session_end_events = ("Stop", "SubagentStop"), ("SessionEnd",)
    foreign_keys = ("timestamp", "cursor_version", "conversation_id", "workspace_roots")


DESCRIPTION = ClaudeCode()
