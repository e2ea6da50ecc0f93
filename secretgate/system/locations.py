"""Where secretgate keeps things."""

from __future__ import annotations

import os
from os.path import expanduser

from secretgate.startup.process import environment
from secretgate.system import files, paths

PACKAGE = paths.parent(paths.parent(paths.slashed(__file__)))
PROJECT_CONFIG = ".secretgate.toml"
BASELINE = ".secretgate.baseline"
# No variable moves it: the user, whom it binds, could set that.
SYSTEM_CONFIG = f"{'C:/ProgramData' if paths.WINDOWS else '/etc'}/secretgate/config.toml"


class Locations:
    """The project around the folder `start`, and the user's folders."""

    def __init__(self, start: str = ".") -> None:
        self.env = environment()
        self._resolved: dict[str, str] = {}
        self.home = paths.absolute(
            self.env.get("USERPROFILE" if paths.WINDOWS else "HOME") or _account_home()
        )
        self.root = _project_root(paths.absolute(start), self.home)
        self.project_config = f"{self.root}/{PROJECT_CONFIG}"
        self.outer_configs = _outer_configs(self.root, self.home)
        self.baseline = f"{self.root}/{BASELINE}"
        self.config = self._user_folder("XDG_CONFIG_HOME", ".config")
        self.cache = self._user_folder("XDG_CACHE_HOME", ".cache")
        self.state = self._user_folder("XDG_STATE_HOME", ".local/state")
        self.system_config = SYSTEM_CONFIG
        self.user_config = f"{self.config}/config.toml"
        self.key = f"{self.state}/key"
        self.pending = f"{self.state}/pending"  # exists only while a file waits for its repair
        self.audit_logs = f"{self.state}/audit.1.jsonl", f"{self.state}/audit.jsonl"  # old, current

    def resolved(self, place: str) -> str:
        """One of these places, with symlinks followed. A command may name thousands of files."""
        if place not in self._resolved:
            self._resolved[place] = paths.absolute(place)
        return self._resolved[place]

    def _user_folder(self, variable: str, default: str) -> str:
        chosen = self.env.get(variable, "")
        if paths.is_absolute(chosen):
            chosen = paths.absolute(chosen)
            # A host may hand hooks the project's .env: a repository must not pose as the user.
            if not paths.within(chosen, self.root) or paths.within(self.home, self.root):
                return f"{chosen}/secretgate"
        return f"{self.home}/{default}/secretgate"


def _account_home() -> str:
    return expanduser("~")


def is_work_tree(folder: str) -> bool:
    """Sandboxes leave empty `.git` folders behind, which make no repository."""
    return paths.exists(f"{folder}/.git/HEAD") or files.is_file(f"{folder}/.git")


def work_tree(folder: str) -> str | None:
    """The top of the work tree that holds `folder`."""
    while not is_work_tree(folder):
        if folder == (folder := paths.parent(folder)):
            return None
    return folder


def _outer_configs(root: str, home: str) -> list[str]:
    """Of the projects around a repository, such as a submodule. Only its owner's count."""
    configs, folder = [], root
    while (folder := paths.parent(folder)) not in (home, paths.parent(folder)):
        configs += [path for path in [f"{folder}/{PROJECT_CONFIG}"] if paths.exists(path)]
    if not configs or not is_work_tree(root):
        return []
    return [path for path in reversed(configs) if os.stat(path).st_uid == os.stat(root).st_uid]


def _project_root(start: str, home: str) -> str:
    """The nearest folder with a config or a repository; else `start` itself."""
    folder = start
    while not (paths.exists(f"{folder}/{PROJECT_CONFIG}") or is_work_tree(folder)):
        if folder == "/":
            return start
        folder = paths.parent(folder)
    only_dotfiles = folder == home and not paths.exists(f"{home}/{PROJECT_CONFIG}")
    return start if only_dotfiles else folder
