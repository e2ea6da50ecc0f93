"""Which loops must be followed turn by turn. For the others, any name will do."""

from __future__ import annotations

from collections.abc import Container

from secretgate.shell.programs import PROGRAMS
from secretgate.shell.step import Step, program_name

_SEPARATORS = str.maketrans(";&|()`", "      ")


def may_change_or_send(body: str, functions: Container[str]) -> bool:
    """Any word of the body may be a program, or an argument of one."""
    words = body.translate(_SEPARATORS).split()
    programs = {program_name(word) for word in words}
    steps = [Step([program, *words], "") for program in programs & PROGRAMS.keys()]
    redirects = ">" in body.replace(">&", "").replace(">/dev/null", "")
    return (
        redirects or any(s.writes or s.sends for s in steps) or any(w in functions for w in words)
    )
