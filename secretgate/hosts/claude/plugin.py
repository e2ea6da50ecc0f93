"""What the hook knows of our plugin, which masks what no reply to a hook can: see plugin.js."""

from __future__ import annotations

from secretgate.system.locations import Locations

# The plugin sets each of these once the host has shown it text of that kind. With managed settings,
# and in a Team or Enterprise account, a user's plugin is shown tool results but no attachment.
PLUGIN_FLAG = "SECRETGATE_PLUGIN"
_ATTACHMENTS_FLAG = "SECRETGATE_PLUGIN_ATTACHMENTS"


def masks_results(locations: Locations) -> bool:
    """Tool errors, and the output of background tasks."""
    return bool(locations.env.get(PLUGIN_FLAG))


def masks_attachments(locations: Locations) -> bool:
    """Instruction files, skills, commands, reminders and the state of the repository."""
    return bool(locations.env.get(_ATTACHMENTS_FLAG))
