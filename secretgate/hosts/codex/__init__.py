"""Codex."""

from __future__ import annotations

from secretgate.policy.host_description import HostDescription


class Codex(HostDescription):
    name, title = "codex", "Codex"
    home_folder, home_variable = ".codex", ("CODEX_HOME", "")
    managed_folders = ("/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex")
    settings_files = (
        "{user}/hooks.json",
        "{user}/config.toml",
        "{project}/.codex/hooks.json",
        "{project}/.codex/config.toml",
        "{managed}/*",
    )
    # The filter for running commands is started from shell snapshots. See snapshots.py.
    own_paths = ("{user}/shell_snapshots",)
    risky_settings = ("features.shell_snapshot*", "allow_login_shell")
    off_when_false = ("features.hooks", "features.codex_hooks", "hooks.state.*.enabled")
    needed_settings = ("hooks.state.*.trusted_hash",)
    disabling_commands = (
        *("features disable hooks", "features disable codex_hooks"),
        *("features disable shell_snapshot", "features enable shell_snapshot_v2"),
    )
    turn_end_events, session_end_events = ("Stop", "SubagentStop", "Interrupt"), ("SessionEnd",)
    rewrites_edits = True


DESCRIPTION = Codex()
