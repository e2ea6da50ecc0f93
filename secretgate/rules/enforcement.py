"""The words by which a config says how strictly the hooks act."""

from __future__ import annotations

ENFORCE, AUDIT = MODES = "enforce", "audit"
PAUSE, ALLOW = "pause", "allow"
FORBIDDABLE = PAUSE, AUDIT, ALLOW  # by the system's config
