"""What we add to a shell snapshot, once in each conversation."""

from __future__ import annotations

import os
import shlex
import shutil

from secretgate.hosts.codex import output_filter
from secretgate.hosts.setup.commands import launch_words
from secretgate.startup import bundle
from secretgate.system import SecretgateError, files
from secretgate.system.locations import PACKAGE, Locations

_FIRST_LINE = "\n# secretgate: masks what commands print while they run\n"
# Codex may keep these from a command, and they say where the user's key and config are.
_PLACES = ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")
_FUNCTION = """\
exec() {{
  if [ $# = 3 ] && [ "$2" = -c ] && [ -x {bash} ]; then
    export SECRETGATE_SHELL="$1" SECRETGATE_SCRIPT="$3" SECRETGATE_FILTER={filter}
    export SECRETGATE_SUPERVISOR={supervisor}
    set -- {bash} --norc -c 'eval "$SECRETGATE_SUPERVISOR"'
  fi
  unset -f exec
  builtin exec "$@"
}}
"""
# To a POSIX shell that name is a fatal error, so it must not even parse the function.
_GUARD = """\
case "${{ZSH_VERSION-}}${{BASH_VERSION-}}:${{SHELLOPTS-}}" in
  :* | *:posix*) ;;
  *) eval {function} ;;
esac
"""


def add_filter(path: str, last_line: str, locations: Locations) -> None:
    if not (text := filter_text(locations)):
        return
    output_filter.warm_up(locations)
    try:
        # One write, and no new file: hooks run side by side, and Codex deletes its snapshots.
        with open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb", buffering=0) as snapshot:
            snapshot.write(files.encode(_FIRST_LINE + text + last_line))
    except FileNotFoundError:
        pass


def remove_filter(path: str) -> bool:
    """Return whether the snapshot had it."""
    original, found, _ = (files.read_bytes(path) or b"").partition(_FIRST_LINE.encode())
    if found:
        os.truncate(path, len(original))
    return bool(found)


def filter_text(locations: Locations) -> str | None:
    """None where the filter could not be started."""
    bash = shutil.which("bash", path=os.defpath) or shutil.which("bash")
    try:
        launch = launch_words("-m")
    except SecretgateError:
        return None
    if not bash:
        return None
    places = [f"{name}={locations.env.get(name, '')}" for name in _PLACES]
    words = ["/usr/bin/env", *places, *launch, output_filter.__name__, bundle.location() or ""]
    function = _FUNCTION.format(
        bash=shlex.quote(bash),
        filter=shlex.quote(shlex.join(words)),
        supervisor=shlex.quote(files.read_text(f"{PACKAGE}/hosts/codex/supervisor.sh") or ""),
    )
    return _GUARD.format(function=shlex.quote(function))
