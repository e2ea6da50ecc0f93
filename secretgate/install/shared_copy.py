"""Whether this copy of secretgate is fit to serve every user of the machine."""

from __future__ import annotations

import stat
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts.setup.base import MANAGED, Problem, Setup
from secretgate.system import paths

_FIX = "install secretgate for the whole machine, as with: sudo pipx install --global"


def sharing_problems(setup: Setup) -> Iterator[Problem]:
    """Notes, since the live calls show whether it works for the user who asks."""
    if paths.WINDOWS:
        return
    named = [Path(word) for word in setup.words(MANAGED) if word.startswith("/")]
    ends = [end for path in named for end in (path, path.resolve())]
    places = {place: place.stat() for end in ends for place in (*reversed(end.parents), end)}
    for place, status in places.items():
        if not status.st_mode & (stat.S_IXOTH if place.is_dir() else stat.S_IROTH):
            what = f"other users cannot use {place}, so each step of their agents would be stopped"
            yield Problem(what, f"{_FIX}; then {setup.reinstall(MANAGED)}", is_certain=False)
            break
    for place, status in places.items():
        is_open = status.st_mode & stat.S_IWOTH and not status.st_mode & stat.S_ISVTX
        if status.st_uid or is_open:
            what = f"not only root can change {place}, and with it the hook of every user"
            yield Problem(what, f"{_FIX}; then {setup.reinstall(MANAGED)}", is_certain=False)
            break
