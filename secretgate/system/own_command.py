"""How a message spells our command, so that it works as it stands for whoever runs it."""

from __future__ import annotations

import os
import shlex
import sys

from secretgate.startup.process import environment
from secretgate.system import files, paths

NAME = "secretgate"
SUBCOMMANDS = (
    *("allow", "baseline", "doctor", "exposure", "hook", "install", "log", "move", "pause"),
    *("redact", "resume", "rules", "scan", "uninstall"),
)
_PROGRAM = f"{NAME}.exe" if paths.WINDOWS else NAME


def runnable(message: str) -> str:
    """The message, with each `secretgate SUBCOMMAND` in it spelled for this installation."""
    first, *rest = message.split(f"{NAME} ")
    command = ""
    for piece in rest:
        word = "".join(piece[:12].split()[:1]).rstrip("`.,)")
        is_advice = word in SUBCOMMANDS and first.endswith(("`", ": ", "run ", "| ", "try "))
        if is_advice and not command:
            command = own_command()
        first += f"{command if is_advice else NAME} {piece}"
    return first


def own_command() -> str:
    """Its name where the PATH leads to this installation, as after pipx; else its path."""
    python = paths.slashed(sys.executable)
    script = f"{paths.parent(python)}/{_PROGRAM}"
    folders = environment().get("PATH", "").split(";" if paths.WINDOWS else ":")
    on_path = (f"{folder}/{_PROGRAM}" for folder in folders if paths.is_absolute(folder))
    found = next(filter(files.is_file, on_path), None)
    if not files.is_file(script):  # pip --user keeps scripts apart from their Python
        return NAME if found else f"{shell_word(python)} -m {NAME}"
    # On Windows the tools copy a script, where elsewhere they link it.
    if found and (paths.WINDOWS or os.stat(found)[1:3] == os.stat(script)[1:3]):
        return NAME
    return shell_word(script) if _can_start(script) else f"{shell_word(python)} -m {NAME}"


def _can_start(script: str) -> bool:
    """In an environment that was moved, a script still names its Python by the old path."""
    return paths.WINDOWS or files.encode(paths.parent(script)) in files.read_head(script)


def shell_word(text: str) -> str:
    if text.isascii() and text.translate(dict.fromkeys(b"/._-:")).isalnum():
        return text
    return "& '" + text.replace("'", "''") + "'" if paths.WINDOWS else shlex.quote(text)
