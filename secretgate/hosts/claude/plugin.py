"""What the hook knows of our plugin, which masks what no reply to a hook can: see plugin.js."""

from __future__ import annotations

from secretgate.system.locations import Locations

PLUGIN_FLAG = "SECRETGATE_PLUGIN"  # the plugin sets this once it runs


def has_plugin(locations: Locations) -> bool:
    return bool(locations.env.get(PLUGIN_FLAG))
