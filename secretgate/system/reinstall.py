"""The command that rebuilds this installation, once its Python or its place has changed."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from secretgate.system import paths
from secretgate.system.own_command import NAME, shell_word

DISTRIBUTION = "secretgate-hooks"
_BIN = "Scripts" if paths.WINDOWS else "bin"


def import_failure(module: str, install: Sequence[str]) -> str:
    """Why a library does not load, and what to do. `install` are that command's arguments."""
    built_for = re.search(r"/python(3\.\d+)t?/", _metadata().as_posix())
    running = "{}.{}".format(*sys.version_info)
    cause = f"its library {module} does not load"
    if built_for and built_for[1] != running:
        cause = f"it was installed for Python {built_for[1]}, and Python is now {running}"
    return f"{cause}. To repair it, the user must run: {repair_command(install)}"


def repair_command(install: Sequence[str]) -> str:
    """It starts nothing inside the environment before that is rebuilt."""
    environment = Path(sys.executable).parent.parent
    hooks = " ".join([NAME, "install", *install])
    if (environment / "pipx_metadata.json").exists():
        return f"pipx reinstall --python python3 {environment.name} && {hooks}"
    if (environment / "uv-receipt.toml").exists():
        return f"uv tool install --force --reinstall {_source()} && {hooks}"
    if not (environment / "pyvenv.cfg").exists():
        return f"python3 -m pip install {_source()} && python3 -m {hooks}"
    return _rebuild(environment.as_posix(), _source(), install)


def moved_advice(install: Sequence[str]) -> str:
    """For an environment inside the folder that it was installed from, which moves with it."""
    environment, folder = Path(sys.executable).parent.parent, _source_folder()
    if not folder or not environment.is_relative_to(folder):
        return ""
    source = "-e ." if _source().startswith("-e ") else "."
    command = _rebuild(environment.relative_to(folder).as_posix(), source, install)
    return f"If you have moved {folder}, run this in its new place instead: {command}"


def _rebuild(environment: str, source: str, install: Sequence[str]) -> str:
    """Other packages may live there, so only the links to the old Python are deleted."""
    python, script = (shell_word(f"{environment}/{_BIN}/{name}") for name in ("python", NAME))
    create = f"python -m venv --upgrade {shell_word(environment).removeprefix('& ')}"
    if not paths.WINDOWS:
        create = f"rm -f {python} {python}3* && python3 -m venv {shell_word(environment)}"
    pip = f"{python} -m pip install -q --force-reinstall {source}"
    return f"{create} && {pip} && {' '.join([script, 'install', *install])}"


def _metadata() -> Path:
    found = (p for folder in sys.path for p in Path(folder).glob("secretgate_hooks-*.dist-info"))
    return next(found, Path())


def _origin() -> dict[str, Any]:
    """Where the installer says that it got the package, unless that was an index."""
    try:
        origin: dict[str, Any] = json.loads((_metadata() / "direct_url.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return origin


def _source_folder() -> str:
    url = urlsplit(_origin().get("url", ""))
    return unquote(url.path)[paths.WINDOWS :] if url.scheme == "file" else ""


def _source() -> str:
    origin = _origin()
    if folder := _source_folder():
        is_editable = origin.get("dir_info", {}).get("editable", False)
        source = "-e " * is_editable + shell_word(folder).removeprefix("& ")
    else:
        vcs = origin.get("vcs_info", {}).get("vcs")
        source = shell_word(f"{vcs}+" * bool(vcs) + origin.get("url", DISTRIBUTION))
    return str(source).removeprefix("& ")
