"""Pi."""

from __future__ import annotations

from secretgate.policy.host_description import HostDescription


class Pi(HostDescription):
    name, title = "pi", "Pi"
    home_folder, home_variable = ".pi/agent", ("PI_CODING_AGENT_DIR", "")
    settings_files = ("{user}/settings.json", "{project}/.pi/settings.json")
    own_paths = ("{user}/extensions/secretgate.js", "{project}/.pi/extensions/secretgate.js")
    risky_settings = ("extensions",)  # a pattern in this list can leave ours out
    disabling_commands = ("--no-extensions", "-ne")
    turn_end_events, session_end_events = ("Stop",), ("SessionEnd",)
    rewrites_edits = True
    notice_key = "message"


DESCRIPTION = Pi()
