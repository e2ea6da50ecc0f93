"""Masks the output of a failed command, which no reply to a hook can change.

The host sends a command's output to a file, which it reads once the shell has ended. So just
before a shell ends in failure, trap.sh hands us that file as descriptor 3, and we rewrite it.
"""

from __future__ import annotations

import os
import sys
from shlex import join, quote

from secretgate.hosts import Json
from secretgate.hosts.claude import DESCRIPTION
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.system import files, paths
from secretgate.system.locations import PACKAGE, Locations

if sys.platform == "darwin":
    import fcntl

_OUTPUT = 3
_SKILL_MARKER = "secretgate-skill"
# A command may have changed these, and they say whose config and key apply.
_PINNED = ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")
_RUN_APART = (
    'if [ -n "${__secretgate_rest-}" ]; then (eval "$__secretgate_rest"); exit; fi #secretgate-end'
)


def arm(locations: Locations) -> None:
    """Add trap.sh to the script that the host runs before each command of this session."""
    script = locations.env.get("CLAUDE_ENV_FILE")
    if not script or paths.WINDOWS:
        return
    variables = {name: locations.env.get(name, "") for name in _PINNED}
    variables["CLAUDE_PROJECT_DIR"] = locations.root
    pins = " ".join(f"{name}={quote(value)}" for name, value in variables.items())
    again = join([sys.executable, *sys.orig_argv[1:]])
    source = quote(f"{PACKAGE}/hosts/claude/trap.sh")
    marker = quote(f"{paths.parent(script)}/{_SKILL_MARKER}")
    setup = f"__secretgate_marker={marker}; __secretgate_hook() {{ {pins} {again}; }}"
    lines = f"\n{setup}; . {source}\n{_RUN_APART}\n"
    if lines not in (files.read_text(script) or ""):
        with open(script, "ab") as file:
            file.write(files.encode(lines))


def expect_skill(payload: Json, locations: Locations, is_coming: bool) -> None:
    """The commands in a skill's text pass no hook, so until the agent's own next command the trap
    masks the output of those that succeed too."""
    folder = f"{DESCRIPTION.user_folder(locations)}/session-env/{payload.get('session_id')}"
    try:
        if is_coming:
            open(f"{folder}/{_SKILL_MARKER}", "wb").close()
        else:
            os.unlink(f"{folder}/{_SKILL_MARKER}")
    except FileNotFoundError:
        pass  # the session has no trap, or no marker


def mask_output(gate: Gate) -> None:
    try:
        data = files.read_bytes(_output_path())
    except OSError:
        return  # a sandbox hides the file: the error is checked again when the host reports it
    if not data:
        return
    call = Call("Bash", {}, gate.locations.root, command=_command(gate.locations.env))
    verdict = gate.after(call, data.decode("utf-8", "surrogateescape"))  # as the host reads it
    if verdict:
        text = verdict.output.removesuffix("\n")
        replace_output(files.encode(f"{text}\n\n{verdict.reason}\n"))


def replace_output(data: bytes) -> None:
    os.ftruncate(_OUTPUT, 0)
    with open(_OUTPUT, "wb", closefd=False) as output:
        output.seek(0)
        output.write(data)


def _output_path() -> str:
    """The descriptor is open for writing alone."""
    if sys.platform == "darwin":
        return files.decode(fcntl.fcntl(_OUTPUT, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return f"/proc/self/fd/{_OUTPUT}"


def _command(env: dict[str, str]) -> str | None:
    """The agent's own command, which the host quotes at the end of the shell's script."""
    quoted = env.get("FAILED_SCRIPT", "").partition(" && eval '")[2]
    return quoted[: quoted.rfind("' ")].replace("'\"'\"'", "'") or None
