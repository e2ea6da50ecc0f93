"""What a scan hunts of the user's own secrets."""

from __future__ import annotations

from secretgate.engine.known_index import KnownIndex
from secretgate.engine.known_value import ENTRY
from secretgate.engine.known_verbatim import VerbatimIndex
from secretgate.inventory import Inventory, kinds
from secretgate.system import paths
from secretgate.system.locations import work_tree


def known_elsewhere(inventory: Inventory, root: str) -> KnownIndex:
    """For a scan: the user's own values, whole, outside the files where they belong."""
    sources, values = inventory.sources().items(), inventory.values()
    # Outside a repository, nothing tells the user's configuration from what was unpacked.
    cloned = {
        path
        for path, source in sources
        if source.is_tracked or (source.kind == kinds.CONFIGURATION and not work_tree(path))
    }
    at_home = {paths.relative(path, root): {v.text for v in s.secrets} for path, s in sources}
    return VerbatimIndex([v for v in values if v.hunt != ENTRY and v.path not in cloned], at_home)
