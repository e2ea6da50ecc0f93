"""OpenCode."""

from __future__ import annotations

from secretgate.policy.host_description import HostDescription


class OpenCode(HostDescription):
    name, title = "opencode", "OpenCode"
    home_folder, home_variable = ".config/opencode", ("XDG_CONFIG_HOME", "/opencode")
    managed_folders = (
        "/etc/opencode",
        "/Library/Application Support/opencode",
        "C:/ProgramData/opencode",
    )
    own_paths = (
        "{user}/plugins/secretgate.js",
        "{project}/.opencode/plugins/secretgate.js",
        "{managed}/plugins/secretgate.js",
    )
    settings_files, needed_settings = ("{managed}/opencode.json",), ("plugin",)
    expanded_files = ("opencode.json", "opencode.jsonc")
    disabling_commands = ("--pure",)
    turn_end_events = ("Stop",)
    rewrites_edits = True
    notice_key = "message"


DESCRIPTION = OpenCode()
