"""Finds a repository's main work tree from a linked one."""

from __future__ import annotations

from secretgate.system import files, paths
from secretgate.system.locations import work_tree


def main_checkout(folder: str) -> str:
    """The place in the repository's main work tree that answers to `folder` in a linked one."""
    top = work_tree(folder)
    pointer = top and files.read_text(f"{top}/.git")
    if not top or not pointer:
        return folder
    private = paths.absolute(pointer.removeprefix("gitdir:").strip(), top)
    # Anyone can write the pointer, but the repository must also point back.
    back, common = (files.read_text(f"{private}/{name}") for name in ("gitdir", "commondir"))
    if not back or not common or paths.absolute(back.strip(), private) != f"{top}/.git":
        return folder
    return paths.absolute(common.strip(), private).removesuffix("/.git") + folder[len(top) :]
