"""Our files in the folder of an extension or a plugin. The user may keep others there."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Collection
from pathlib import Path

from secretgate import __version__
from secretgate.system import SecretgateError, files
from secretgate.system.atomic_write import remove_drafts, write_atomic

NAME = "secretgate"
_DESCRIPTION = "Keeps secrets out of what the agent writes, runs and sends to the model."
# Of a bundle's files, the first holds `Setup.complaint` and the last is the manifest.
_MARKS = ("secretgate could not run", _DESCRIPTION)


def manifest(name: str = NAME) -> str:
    return as_json({"name": name, "version": __version__, "description": _DESCRIPTION})


def as_json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def outdated(folder: Path, contents: dict[str, str]) -> list[str]:
    """The files that are missing or differ, whatever git has made of their line ends."""
    return [
        name
        for name, text in contents.items()
        if (files.read_text(str(folder / name)) or "").replace("\r\n", "\n") != text
    ]


def write(folder: Path, contents: dict[str, str]) -> bool:
    """Write the files in order: the manifest, which turns the rest on, comes last."""
    names = outdated(folder, contents)
    if not is_ours(folder, contents) and (taken := [n for n in names if (folder / n).exists()]):
        raise SecretgateError(f"{folder / taken[0]} is not ours to replace; move it away")
    for name in names:
        write_atomic(str(folder / name), files.encode(contents[name]), 0o644)
    return bool(names)


def is_ours(folder: Path, names: Collection[str]) -> bool:
    texts = (files.read_text(str(folder / name)) or "" for name in names)
    return any(mark in text for text in texts for mark in _MARKS)


def remove(folder: Path, names: Collection[str]) -> bool:
    """Undo `write`, last file first. A folder goes if that leaves it empty, as do the two above."""
    found = is_ours(folder, names)
    for name in reversed(list(names)):
        remove_drafts(str(folder / name))
        if found:
            (folder / name).unlink(missing_ok=True)
    emptied = [*((folder / name).parent for name in names), folder, *folder.parents[:2]]
    for each in emptied if folder.exists() else ():
        with contextlib.suppress(OSError):
            each.rmdir()
    return found
