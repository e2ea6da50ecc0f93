"""Runs a `sed` script with regular expressions and addresses on a text.

Compiling those costs several hook calls, so `shell.sed` leaves them be, and this is for the few
files whose exact fate matters.
"""

from __future__ import annotations

import regex

_SECONDS = 1.0  # for each match: the pattern is the agent's
_PATTERN = r"(?:\\.|\[\^?\]?(?:\[:\w+:\]|[^]])*\]|[^\\\n])*?"
_ADDRESS = rf"\d+|\$|/{_PATTERN}/I?"
_COMMAND = regex.compile(
    rf"[\s;]*(?:(?P<first>{_ADDRESS})(?:,(?P<last>{_ADDRESS}))?)?\s*(?P<negated>!?)\s*"
    rf"(?:s(?P<sign>[^\w\s\\])(?P<old>{_PATTERN})\g<sign>(?P<new>(?:\\(?s:.)|[^\\\n])*?)\g<sign>"
    r"(?P<flags>[gIp]*)|(?P<verb>[dp])|(?P<verb>[aic])\\?\s*(?P<text>(?:\\(?s:.)|[^\\\n])*))"
    r"[ \t]*(?:[;\n]\s*|\Z)"
)
_TOKEN = regex.compile(r"\[\^?\]?(?:\[:\w+:\]|[^]])*\]|\\.|.")
_WORD_EDGES = {"\\<": r"\b", "\\>": r"\b"}


def run_script(script: str, text: str, *, extended: bool, quiet: bool = False) -> str | None:
    """None unless the script is made of `s`, `d`, `a`, `i` and `c`, or with `quiet` also `p`."""
    printed: list[str] = []
    lines, position = text.removesuffix("\n").split("\n"), 0
    try:
        while position < len(script):
            if not (command := _COMMAND.match(script, position, timeout=_SECONDS)):
                return None
            lines, position = _run(command, lines, extended, printed), command.end()
    except (regex.error, TimeoutError, IndexError):
        return None
    return (
        None if printed and not quiet else "".join(f"{x}\n" for x in (printed if quiet else lines))
    )


def _run(
    command: regex.Match[str], lines: list[str], extended: bool, printed: list[str]
) -> list[str]:
    def is_at(address: str, number: int) -> bool:
        if not address.startswith("/"):
            return number == (len(lines) if address == "$" else int(address))
        source, _, flags = address[1:].rpartition("/")
        return bool(
            posix_pattern(source, flags, extended).search(lines[number - 1], timeout=_SECONDS)
        )

    result: list[str] = []
    in_range = False
    for number, line in enumerate(lines, 1):
        is_chosen = in_range or not command["first"] or is_at(command["first"], number)
        if command["last"] and is_chosen:
            in_range = not (in_range and is_at(command["last"], number))
        is_changed = is_chosen != bool(command["negated"])
        new = _changed(command, line, extended) if is_changed else [line]
        if is_changed and (
            command["verb"] == "p" or ("p" in (command["flags"] or "") and new != [line])
        ):
            printed += new
        result += new
    return result


def _changed(command: regex.Match[str], line: str, extended: bool) -> list[str]:
    if verb := command["verb"]:
        text = command["text"]
        return {"d": [], "p": [line], "a": [line, text], "i": [text, line], "c": [text]}[verb]

    def replacement(match: regex.Match[str]) -> str:
        def piece(token: regex.Match[str]) -> str:
            escaped = token[1] or "0"  # `&` is the whole match
            return match[int(escaped)] or "" if escaped.isdigit() else escaped.replace("n", "\n")

        return regex.sub(r"(?s)&|\\(.)", piece, command["new"])

    pattern = posix_pattern(command["old"], command["flags"], extended)
    return [pattern.sub(replacement, line, int("g" not in command["flags"]), timeout=_SECONDS)]


def posix_pattern(source: str, flags: str, extended: bool) -> regex.Pattern[str]:
    """A POSIX pattern in Python's syntax."""
    tokens = []
    for token in _TOKEN.findall(source):
        if token.startswith("["):
            token = token.replace("\\", "\\\\")
        elif not extended and token[-1] in "(){}|+?":  # these are special only after a backslash
            token = token[1:] or "\\" + token
        tokens.append(_WORD_EDGES.get(token, token))
    return regex.compile("".join(tokens), regex.IGNORECASE * ("I" in flags))
