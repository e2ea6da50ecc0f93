"""Whether our hook will run after a tool. Asking the host's `Setup` costs more than a hook call."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from secretgate.system import SecretgateError, cache, files
from secretgate.system.hashing import digest
from secretgate.system.locations import Locations


def runs_after(tool: str, user_folder: str, setup: Callable[[], Any], locations: Locations) -> bool:
    """A yes is remembered for as long as the files that decided it stay as they are."""
    question = repr([tool, user_folder, locations.root])
    name = f"repair-hooks/{digest(files.encode(question), 8)}"
    remembered = cache.load(locations.cache, name, question)
    if remembered and remembered == _digests(remembered):
        return True
    host = setup()
    deciding = _digests(map(str, host.deciding_files()))
    if not host.runs_after(tool):
        return False
    cache.store(locations.cache, name, question, deciding)
    return True


def _digests(paths: Iterable[str]) -> dict[str, str]:
    try:
        return {path: digest(files.read_bytes(path) or b"", 16) for path in paths}
    except (OSError, SecretgateError):
        return {}
