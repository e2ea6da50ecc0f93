"""The names that a project goes by. They stand in every path and log, so none can be hunted."""

from __future__ import annotations

from secretgate.rules.pattern import quick
from secretgate.system import files, paths
from secretgate.system.locations import work_tree

_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "setup.cfg",
    "Cargo.toml",
    "go.mod",
    "composer.json",
)
_PACKAGE = quick(r"""(?m)(?:^name ?= ?["']?|"name" ?: ?"|^module )([\w@./-]+)""")
_REMOTE = quick(r"(?m)^\s*url ?= ?(?:.*@)?(\S+)")  # without its user and password


def public_names(folder: str, root: str) -> str:
    """The folder's path, the packages between it and the root, and the remotes, in one text."""
    names = [root, folder]
    if top := work_tree(root):
        names += _REMOTE.findall(_head(f"{top}/.git/config"))
    folder = folder if paths.within(folder, root) else root
    while True:
        for manifest in _MANIFESTS:
            names += _PACKAGE.findall(_head(f"{folder}/{manifest}"))[:1]
        if folder == root:
            return comparable("\n".join(names))
        folder = paths.parent(folder)


def comparable(name: str) -> str:
    """`Acme_Shop` names the same thing as `acme-shop`, and `acme:shop` as `acme/shop`."""
    return name.lower().translate(str.maketrans("_/:. ", "-----"))


def _head(path: str) -> str:
    try:
        return files.decode(files.read_head(path))
    except OSError:
        return ""
