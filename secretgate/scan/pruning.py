"""Which baseline entries a scan can prove stale. Not seeing a value does not always prove it."""

from __future__ import annotations

import os
from collections.abc import Collection

from secretgate.engine.masks import MASK_START
from secretgate.scan.baseline_writer import HISTORY, needs_of
from secretgate.scan.containers import outer_paths
from secretgate.scan.file_scanner import FileScanner
from secretgate.system import files, paths
from secretgate.system.git import Git
from secretgate.system.locations import is_work_tree, work_tree


def checkable_entries(
    scanner: FileScanner, targets: list[str], options: Collection[str], archives: bool
) -> dict[str, str]:
    """The entries in `targets` that a scan with `options` would find, each with its file."""
    root, given = scanner.locations.root, set(options)
    if HISTORY in given and Git(root).is_shallow():
        given.remove(HISTORY)
    scope = [paths.absolute(target) for target in targets] or [root]
    elsewhere = _not_checked_out(root)
    found = {}
    for key, entry in scanner.baseline.entries.items():
        path, needs = entry["path"], needs_of(entry)
        if MASK_START in path:
            continue  # its real name holds a secret, so we cannot look for the file
        containers = outer_paths(path) if is_gone(f"{root}/{path}") else []
        if containers and not archives:
            continue
        on_disk = [outer for outer in containers if files.is_file(f"{root}/{outer}")]
        location = f"{root}/{on_disk[0] if on_disk else path}"
        if not any(paths.within(location, folder) for folder in scope):
            continue
        is_sought = needs <= given and entry.get("rule") not in scanner.config.user_disabled_rules
        if not is_gone(location):
            can_tell = is_sought
        else:
            parts = path.split("/")
            lineage = {"/".join(parts[: n + 1]) for n in range(len(parts))}.union(containers)
            can_tell = not lineage & elsewhere and (is_sought or HISTORY not in needs)
        if can_tell:
            found[key] = location
    return found


def is_gone(location: str) -> bool:
    """False also where a folder that may not be read hides the answer."""
    try:
        os.stat(location)
    except (OSError, ValueError) as error:
        return not isinstance(error, PermissionError)
    return False


def _not_checked_out(root: str) -> set[str]:
    """The files outside a sparse checkout, and the submodules that were not fetched."""
    if not work_tree(root):
        return set()
    rows = [row.partition("\t") for row in Git(root).fields("ls-files", "-z", "-t", "--stage")]
    return {
        name
        for about, _, name in rows
        if about[0] == "S" or (about[2:8] == "160000" and not is_work_tree(f"{root}/{name}"))
    }
