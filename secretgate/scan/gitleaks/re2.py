"""Parses Go's regexes, and writes them for the `regex` library or as gitignore patterns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

Branches: TypeAlias = "list[list[Piece]]"

_ATOM = re.compile(
    r"\(\?[a-zA-Z-]*[:)]|\(\?P?<\w+>"
    r"|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]"
    r"|\\[xpP]\{[^}]*\}|\\x..|\\[pP].|\\[0-7]{2,3}|\\.|.",
    re.DOTALL,
)
_REPEAT = re.compile(r"(?:[*+?]|\{\d+(?:,\d*)?\})\??|")
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_CODE_POINT = re.compile(r"\\x\{([0-9A-Fa-f]{1,6})\}|\\.", re.DOTALL)
_MAX_DEPTH, _MAX_GLOBS = 40, 64
# While a path is turned into globs, these stand for `.*`, `^` and `$`.
_ANY, _START, _END = "\0", "\1", "\2"


@dataclass(eq=False)
class Piece:
    """A character, class or assertion; or a group, whose `text` is how it opens."""

    text: str
    repeat: str = ""
    branches: Branches | None = None

    def captures(self) -> bool:
        return self.text == "(" or self.text.startswith(("(?P<", "(?<"))

    def literal(self) -> str:
        """The one character that it stands for, if there is one."""
        if len(self.text) == 1:
            return "" if self.text in "(.^$" else self.text
        return self.text[1] if self.text[0] == "\\" and not self.text[1].isalnum() else ""


def parse(source: str) -> Branches:
    """The ValueError says what is wrong, and quotes nothing."""
    source = _QUOTED.sub(lambda m: m[0] if m[1] is None else re.escape(m[1]), source)
    stack: list[Piece] = [Piece("", branches=[[]])]
    position = 0
    while atom := _ATOM.match(source, position):
        piece, position = Piece(atom[0]), atom.end()
        branches = stack[-1].branches or []
        if piece.text in ("*", "+", "?", "[", "\\") or len(stack) > _MAX_DEPTH:
            raise ValueError("gitleaks would not accept the regex either")
        if re.match(r"\(\?[a-z]*U", piece.text):
            raise ValueError("the flag (?U) is not supported")
        if piece.text == "|":
            branches.append([])
        elif piece.text[0] == "(" and piece.text[-1] != ")":
            piece.branches = [[]]
            branches[-1].append(piece)
            stack.append(piece)
        else:
            if piece.text != ")":
                branches[-1].append(piece)
            elif (piece := stack.pop()) and not stack:
                raise ValueError("its parentheses do not match")
            piece.repeat = _REPEAT.match(source, position)[0]  # type: ignore[index]
            position += len(piece.repeat)
    if len(stack) > 1:
        raise ValueError("its parentheses do not match")
    return stack[0].branches or []


def pieces(branches: Branches) -> Iterator[Piece]:
    """At every depth, in the order in which they are written."""
    for branch in branches:
        for piece in branch:
            yield piece
            yield from pieces(piece.branches or [])


def to_pattern(branches: Branches, secret: Piece | None = None) -> str:
    """The same expression for `regex`. Only the group `secret` captures."""
    is_multiline = any(re.match(r"\(\?[a-z]*m", piece.text) for piece in pieces(branches))

    def written(piece: Piece) -> str:
        if piece.branches is not None:
            opening = (
                "(?P<secret>" if piece is secret else "(?:" if piece.captures() else piece.text
            )
            return f"{opening}{joined(piece.branches)})"
        if piece.text in "{}":  # `regex` would read a repeat or a fuzzy match
            return "\\" + piece.text
        if piece.text == "$" and not is_multiline:
            return r"\Z"
        return _CODE_POINT.sub(lambda m: rf"\U{m[1]:0>8}" if m[1] else m[0], piece.text)

    def joined(branches: Branches) -> str:
        return "|".join("".join(written(x) + x.repeat for x in branch) for branch in branches)

    return joined(branches)


def required_words(branches: Branches) -> list[str]:
    """Words of which every match holds one, as long as can be; empty if there are none."""
    words: list[str] = []
    for branch in branches:
        choices, run = [], ""
        for piece in branch:
            is_required = not piece.repeat.startswith(("?", "*", "{0"))
            run += piece.literal() if is_required else ""
            choices.append([run.strip()])
            if piece.repeat or not piece.literal():
                run = ""
            if piece.branches and is_required:
                choices.append(required_words(piece.branches) or [""])
        best = max(choices, key=lambda choice: min(map(len, choice)), default=[""])
        if not all(best):
            return []
        words += best
    return list(dict.fromkeys(word.lower() for word in words))


def to_globs(source: str) -> list[str] | None:
    """Gitignore patterns for the paths in which `source` is found; None if there are none.

    A bare `.` is taken for the dot that it nearly always means, which can only match less.
    """
    any_case = source.startswith("(?i)")
    try:
        spellings = _spellings(parse(source.removeprefix("(?i)")), any_case)
    except ValueError:
        return None
    globs = [glob for spelling in spellings for glob in _globs_of(spelling)]
    for glob in [x for x in globs if x.startswith("/") and f"*/**{x}" in globs]:
        globs = [f"**{glob}" if x in (glob, f"*/**{glob}") else x for x in globs]
    if not 0 < len(globs) <= _MAX_GLOBS:
        return None
    # `bin$` matches the end of a file's path, where the glob `*bin` would also take all of `bin/`.
    bare = [glob for glob in dict.fromkeys(globs) if _could_name_folder(glob)]
    return list(dict.fromkeys([*(x for glob in bare for x in (glob, f"!{glob}/")), *globs]))


def _could_name_folder(glob: str) -> bool:
    name = glob.rpartition("/")[2]
    return bool(name) and not name.endswith("*") and "." not in name


def _spellings(branches: Branches, any_case: bool) -> list[str]:
    spellings = []
    for branch in branches:
        heads = [""]
        for piece in branch:
            heads = [head + tail for head in heads for tail in _spellings_of(piece, any_case)]
            if len(heads) > _MAX_GLOBS:
                raise ValueError("too many")
        spellings += heads
    return spellings


def _spellings_of(piece: Piece, any_case: bool) -> list[str]:
    text, repeat = piece.text, piece.repeat[:1]
    if text in (".", "[^/]") and repeat in ("*", "+"):
        return ["?" * (repeat == "+") + (_ANY if text == "." else "*")]
    if repeat not in ("", "?"):
        raise ValueError("a glob cannot count")
    if piece.branches and (piece.captures() or text == "(?:"):
        once = _spellings(piece.branches, any_case)
    elif text in ("^", "$", r"\A", r"\z"):
        once = [_START if text in ("^", r"\A") else _END]
    elif char := piece.literal() or "." * (text == "."):
        both = any_case and char.isalpha()
        once = [
            f"[{char.lower()}{char.upper()}]" if both else re.sub(r"[][*?\\ ]", r"\\\g<0>", char)
        ]
    elif re.fullmatch(r"\[[\w.-]+\]", text):
        once = [text]
    else:
        raise ValueError("no glob means the same")
    return [*once, ""] if repeat else once


def _globs_of(spelling: str) -> Iterator[str]:
    whole = spelling[1:] if spelling.startswith(_START) else _ANY + spelling
    whole = whole[:-1] if whole.endswith(_END) else whole + _ANY
    if _START in whole or _END in whole or whole.count(_ANY) > 6:
        return
    whole = re.sub(f"(?<!\\\\)[*]*{_ANY}[*{_ANY}]*", _ANY, whole)
    if whole.endswith(_ANY):  # a pattern that matches a folder matches all that is in it
        whole = whole[:-1] + "*"
    start = "/"
    if whole.startswith(_ANY):
        start, whole = ("*/**", whole[1:]) if whole[1:2] == "/" else ("**/*", whole[1:])
    first, *rest = whole.replace(f"/{_ANY}", "/**/*").split(_ANY)
    for gaps in product(("*", "*/**/*"), repeat=len(rest)):
        glob = start + first + "".join(gap + part for gap, part in zip(gaps, rest, strict=True))
        if glob != "/":
            yield glob.removeprefix("**/") if glob.count("/") == 1 else glob
