"""Gemini CLI."""

from __future__ import annotations

from secretgate.policy.host_description import HostDescription


class GeminiCli(HostDescription):
    name, title = "gemini", "Gemini CLI"
    home_folder, home_variable = ".gemini", ("GEMINI_CLI_HOME", "/.gemini")
    managed_folders = (
        "/etc/gemini-cli",
        "/Library/Application Support/GeminiCli",
        "C:/ProgramData/gemini-cli",
    )
    settings_files = (
        "{user}/settings.json",
        "{project}/.gemini/settings.json",
        "{managed}/settings.json",
        "{managed}/system-defaults.json",
    )
    own_paths = ("{user}/extensions/secretgate", "{user}/extensions/extension-enablement.json")
    expanded_files = ("/.gemini/settings.json", "/gemini-extension.json")
    off_when_false = (
        "hooksConfig.enabled",
        "hooks.enabled",
        "tools.enableHooks",
        "admin.extensions.enabled",
    )
    off_when_listed = ("hooksConfig.disabled", "hooks.disabled", "extensions.disabled")
    object_settings = ("hooksConfig",)
    disabling_commands = ("hooks disable-all",)
    prompt_events = ("BeforeAgent",)
    turn_end_events, session_end_events = ("AfterAgent",), ("SessionEnd",)
    rewrites_edits = True


DESCRIPTION = GeminiCli()
