"""Lists the project's possible sources. A folder that has not changed is not listed again."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import TypeAlias

from secretgate.inventory.kinds import DECLARED, is_dependency_folder, kind_by_name
from secretgate.inventory.source import Identity, identity_of, settled_identity
from secretgate.system import paths
from secretgate.system.locations import is_work_tree, work_tree

# A folder's identity, its subfolders, its files' kinds by name, and whether it is a work tree.
Listing: TypeAlias = tuple[Identity, list[str], dict[str, str], bool]

_MOST_FOLDERS = 30_000
_MOST_SECONDS = 5  # on a slow disk; the next walk gets further
_DEPENDENCY_MARKS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}


class Walk:
    """`found` has each file's kind by its path, for each work tree ("" for none)."""

    def __init__(
        self, root: str, earlier: dict[str, Listing], is_declared: Callable[[str], bool] | None
    ) -> None:
        self._root = root
        self._is_declared = is_declared
        self.listings: dict[str, Listing] = {}
        self.found: dict[str, dict[str, str]] = {}
        self.new_names: set[str] = set()  # in the listings that are not `earlier` ones
        self.is_complete = True
        deadline = time.monotonic() + _MOST_SECONDS
        queue = [(root.rstrip("/"), work_tree(root) or "")]
        for folder, top in queue:  # it grows, so the shallowest folders come first
            if len(self.listings) == _MOST_FOLDERS or time.monotonic() > deadline:
                self.is_complete = False
                break
            try:
                status, listing = os.stat(folder or "/"), earlier.get(folder)
                if not listing or listing[0] != identity_of(status):
                    listing = self._list(folder, settled_identity(status))
            except OSError:
                continue
            _, folders, kinds, is_top = self.listings[folder] = listing
            top = folder if is_top else top
            if folders:
                queue += [(f"{folder}/{name}", top) for name in folders]
            if kinds:
                found = self.found.setdefault(top, {})
                for name, kind in kinds.items():
                    found[f"{folder}/{name}"] = kind

    def _list(self, folder: str, identity: Identity) -> Listing:
        with os.scandir(folder or "/") as listed:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listed}
        folders: list[str] = []
        kinds: dict[str, str] = {}
        if folder == self._root or _DEPENDENCY_MARKS.isdisjoint(entries):
            own_name = paths.name(folder)
            for name, is_folder in entries.items():
                if is_folder:
                    folders += [] if is_dependency_folder(name, own_name) else [name]
                elif kind := self._kind(folder, own_name, name):
                    kinds[name] = kind
        self.new_names.update(folders, kinds)
        return identity, sorted(folders), kinds, ".git" in entries and is_work_tree(folder)

    def _kind(self, folder: str, folder_name: str, name: str) -> str | None:
        if self._is_declared and self._is_declared(f"{folder}/{name}"):
            return DECLARED
        return kind_by_name(name, folder_name)
