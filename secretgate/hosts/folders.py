"""Hosts look for instruction files in a folder and in those above it."""

from secretgate.system import paths


def lineage(folder: str, top: str = "/") -> list[str]:
    """`folder`, then each of its parents as far as `top`."""
    found = [folder]
    while found[-1] not in (top, "/"):
        found.append(paths.parent(found[-1]))
    return found
