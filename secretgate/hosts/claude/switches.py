"""Claude Code reloads its settings as they change, so a script could turn our hooks off."""

from __future__ import annotations

import json

from secretgate.hosts.claude import DESCRIPTION
from secretgate.policy.host_settings import off_switches
from secretgate.system import files, paths
from secretgate.system.locations import Locations


def turns_us_off(changed: str, locations: Locations) -> bool:
    if not changed.endswith(".json"):  # a skill
        return False
    if off_switches(files.read_text(changed) or "", DESCRIPTION):
        return True
    user = DESCRIPTION.user_folder(locations)
    project = f"{locations.env.get('CLAUDE_PROJECT_DIR') or locations.root}/.claude"
    sources = f"{user}/settings.json", f"{project}/settings.json", f"{project}/settings.local.json"
    return not any(map(_has_our_hooks, filter(paths.exists, (changed, *sources))))


def _has_our_hooks(path: str) -> bool:
    try:
        settings = json.loads(files.read_text(path) or "")
        ours = ["secretgate" in repr(settings["hooks"][e]) for e in ("PreToolUse", "PostToolUse")]
        objects = (settings.get(key, {}) for key in DESCRIPTION.object_settings)
        return all(ours) and all(isinstance(value, dict) for value in objects)
    except (ValueError, LookupError, TypeError):
        return False
