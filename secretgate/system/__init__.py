"""The operating system and the interpreter, at the price a hook call can pay."""

from __future__ import annotations


class SecretgateError(Exception):
    """An expected failure. Its message names the cause and never holds a secret."""


def describe(error: BaseException) -> str:
    """Name a failure's cause. An unexpected error's own message may quote the input."""
    if isinstance(error, SecretgateError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    trace, place = error.__traceback__, ""
    while trace:
        place = f" in {trace.tb_frame.f_globals.get('__name__')}, line {trace.tb_lineno}"
        trace = trace.tb_next
    return f"internal error ({type(error).__name__}{place})"


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot steer a terminal or forge a line."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def printable_lines(text: str) -> str:
    """`printable`, but for line breaks and tabs."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join(["\t".join(map(printable, line.split("\t"))) for line in lines])
