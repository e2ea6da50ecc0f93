"""A folder that is all ours: an extension or a plugin."""

import contextlib
import json
import shutil
from pathlib import Path

from secretgate import __version__
from secretgate.system import files

NAME = "secretgate"


def manifest(name: str = NAME) -> str:
    description = "Keeps secrets out of what the agent writes, runs and sends to the model."
    return as_json({"name": name, "version": __version__, "description": description})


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
    for name in names:
        files.write_atomic(str(folder / name), files.encode(contents[name]), 0o644)
    return bool(names)


def remove(folder: Path, manifest_name: str) -> bool:
    """Delete the folder, and the two above it if that leaves them empty."""
    if not folder.exists():
        return False
    (folder / manifest_name).unlink(missing_ok=True)
    shutil.rmtree(folder)
    with contextlib.suppress(OSError):
        folder.parent.rmdir()
        folder.parent.parent.rmdir()
    return True
