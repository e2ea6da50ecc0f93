"""What else a host's settings hold that could stop our hooks or undo their work."""

from __future__ import annotations

import contextlib
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts.setup.base import Problem, Setup
from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.hosts.setup.settings import Entry, entries_of
from secretgate.policy.host_settings import off_switches
from secretgate.system import SecretgateError, files

_MAX_SCRIPT_BYTES = 1 << 20
_HOME = re.compile(r"^(~|\$\{?HOME\}?)")


def switched_off(setup: Setup, path: Path) -> Iterator[Problem]:
    for switch in off_switches(files.read_text(str(path)) or "", setup.host):
        yield Problem(f"{path} turns the hooks off", f"remove {switch} from it")


def rivals(
    setup: HookEntrySetup, path: Path, tools: tuple[str, ...], fields: tuple[str, ...]
) -> Iterator[Problem]:
    """Other hooks that get the raw output of these tools, and could pass it on in these fields."""
    for entry in entries_of(setup.file(path).load()):
        if entry.event != setup.after or entry.is_ours or not _matches(entry, tools):
            continue
        source = entry.command + _scripts(entry, setup)
        used = next((name for name in fields if name in source), None)
        hook = f"{setup.after} hook {entry.position[0] + 1} in {path} gets unmasked output and"
        yield Problem(
            f"{hook} {'sets' if used else 'could undo a mask by setting'} {used or fields[0]}"
            + (", which can undo a mask" if used else ""),
            "remove it, narrow its matcher, or have it pipe the text through: secretgate redact",
            is_certain=bool(used),
        )


def _matches(entry: Entry, tools: tuple[str, ...]) -> bool:
    return "mcp_" in str(entry.group.get("matcher")) or any(map(entry.matches, tools))


def _scripts(entry: Entry, setup: Setup) -> str:
    """The text of the files that a hook's command names."""
    command = re.sub(r"\$\{?\w+_PROJECT_DIR\}?", ".", str(entry.handler.get("command")))
    words = [*map(str, entry.handler.get("args") or ())]
    with contextlib.suppress(ValueError):
        words += shlex.split(command)
    texts = []
    for word in words:
        path = Path(setup.locations.root, _HOME.sub(lambda _: setup.locations.home, word))
        with contextlib.suppress(SecretgateError, OSError):
            texts.append(files.read_text(str(path), _MAX_SCRIPT_BYTES) or "")
    return "\n".join(texts)
