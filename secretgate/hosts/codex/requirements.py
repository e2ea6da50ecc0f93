"""The administrator's requirements.toml, where one line keeps users from turning hooks off."""

from __future__ import annotations

import contextlib
import re
import tomllib
from pathlib import Path

from secretgate.hosts import Json
from secretgate.system import SecretgateError, files
from secretgate.system.atomic_write import write_atomic

_MARK = "# secretgate"
_OUR_LINES = re.compile(rf"(?m)^(?:features\.)?hooks = true  {_MARK}\r?\n")
_FEATURES_HEADER = re.compile(r"""(?m)^[ \t]*\[[ \t]*["']?features["']?[ \t]*\][^\n]*(?:\n|\Z)""")


def require_hooks(path: Path) -> bool:
    """Add the line, unless the administrator has settled the matter. True if the file changed."""
    text, settings = files.read_text(str(path)) or "", read_toml(path)
    features = settings.get("features", {})
    if isinstance(features, dict) and "hooks" in features:
        return False
    line = f"hooks = true  {_MARK}" + ("\r\n" if "\r\n" in text else "\n")
    if header := _FEATURES_HEADER.search(text):
        new = text[: header.end()] + "\n" * (header[0][-1] != "\n") + line + text[header.end() :]
    else:
        new = f"features.{line}{text}"
    try:
        is_right = tomllib.loads(new) == settings | {"features": {**features, "hooks": True}}
    except (tomllib.TOMLDecodeError, TypeError):
        is_right = False
    if not is_right:
        raise SecretgateError(f"add hooks = true to the features in {path}, and install again")
    write_atomic(str(path), files.encode(new), 0o644)
    return True


def release_hooks(path: Path) -> bool:
    """Take our line out. True if it was there."""
    text, count = _OUR_LINES.subn("", files.read_text(str(path)) or "")
    if count and text:
        write_atomic(str(path), files.encode(text), 0o644)
    elif count:
        path.unlink()
        with contextlib.suppress(OSError):  # the folder goes only if it is empty
            path.parent.rmdir()
    return bool(count)


def read_toml(path: Path) -> Json:
    try:
        return tomllib.loads(files.read_text(str(path)) or "")
    except tomllib.TOMLDecodeError as error:
        raise SecretgateError(f"{path} is not valid TOML: {error}") from None
