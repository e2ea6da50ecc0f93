"""What the user has let through in one project: a file for each allow, named by its id.

`ID.json` permits one use of one value, or one call. A file that is named by a bare tag permits
every use of that value; secretgate 0.1 wrote those.
"""

from __future__ import annotations

import os
import time
from typing import Any, TypeAlias

from secretgate.policy.confidence import REPORT, SHOW
from secretgate.rules.config import system_forbids
from secretgate.rules.enforcement import ALLOW
from secretgate.startup import fast_json
from secretgate.system import files, paths
from secretgate.system.atomic_write import write_atomic
from secretgate.system.hashing import digest
from secretgate.system.locations import Locations
from secretgate.system.worktrees import main_checkout

Allow: TypeAlias = dict[str, Any]

VERSION = 1
ONCE = "once"  # the permission to make one refused call
_SUFFIX = ".json"


def allow_id(permission: str, tag: str, path: str = "") -> str:
    """Names one use of one value. `path` is project-relative."""
    if permission in (SHOW, ONCE):
        return tag  # so a mask names the allow that lifts it
    return digest(files.encode(f"{permission}\0{tag}\0{'' if permission == REPORT else path}"), 4)


class Allows:
    """The worktrees of a repository share their allows."""

    def __init__(self, locations: Locations) -> None:
        self._state = locations.state
        self._root = locations.root
        self._paths: dict[str, str] = {}  # by file name
        self._waived: set[str] = set()
        if paths.exists(f"{self._state}/allowed") and not system_forbids(locations, ALLOW):
            for folder in {self._folder(self._root), self._folder(main_checkout(self._root))}:
                names = os.listdir(folder) if paths.exists(folder) else ()
                self._paths |= {name: f"{folder}/{name}" for name in names}

    def __bool__(self) -> bool:
        return bool(self._paths or self._waived)

    def permits(self, permission: str, tag: str, path: str = "") -> bool:
        if tag in self._paths or tag in self._waived:
            return True
        name = allow_id(permission, tag, path) + _SUFFIX
        return name in self._paths and self._read(name) is not None

    def shown(self) -> set[str]:
        """The tags of the values that the model may see."""
        return {
            id for id, allow in self.standing().items() if allow.get("permission", SHOW) == SHOW
        }

    def waive(self, tags: set[str]) -> None:
        """Permit these values for the rest of this process."""
        self._waived |= tags

    def spend(self, tag: str) -> bool:
        """Use up the one-time allow of a call. Of two racing calls, only one can unlink it."""
        return self.permits(ONCE, tag) and self.revoke(tag)

    def standing(self) -> dict[str, Allow]:
        """Those that have not expired, by id. One for every use is empty."""
        allows = {name.removesuffix(_SUFFIX): self._read(name) for name in sorted(self._paths)}
        return {id: allow for id, allow in allows.items() if allow is not None and len(id) == 8}

    def grant(self, id: str, allow: Allow) -> None:
        path = f"{self._folder(main_checkout(self._root))}/{id}{_SUFFIX}"
        write_atomic(path, fast_json.dumps({"version": VERSION, **allow}).encode())
        self._paths[id + _SUFFIX] = path

    def revoke(self, id: str) -> bool:
        """Say whether there was such an allow."""
        removed = False
        for name in (id, id + _SUFFIX):
            try:
                os.unlink(self._paths.pop(name))
                removed = True
            except (KeyError, OSError):
                pass
        return removed

    def _read(self, name: str) -> Allow | None:
        """None if it has expired or is damaged: either permits nothing."""
        if not name.endswith(_SUFFIX):
            return {}
        try:
            allow: Allow = fast_json.loads(files.read_text(self._paths[name]) or "")
            return allow if allow["expires"] is None or time.time() < allow["expires"] else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def _folder(self, root: str) -> str:
        return f"{self._state}/allowed/{digest(files.encode(root), 8)}"
