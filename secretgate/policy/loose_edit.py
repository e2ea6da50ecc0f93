"""An edit whose old text is not in the file to the letter. Hosts may still apply it."""

from __future__ import annotations

from secretgate.rules.pattern import lazy

_NON_SPACE = lazy(r"\S+")


def apply_loosely(text: str, old: str, new: str, everywhere: bool) -> str:
    """Apply the edit with white space ignored, else add `new` at the end, so that it is judged."""
    wanted, packed = "".join(_NON_SPACE.findall(old)), "".join(_NON_SPACE.findall(text))
    if not wanted or wanted not in packed:
        return f"{text}\n{new}" if text else new
    offsets = [i for match in _NON_SPACE.finditer(text) for i in range(*match.span())]
    pieces: list[str] = []
    position, start = 0, packed.find(wanted)
    while start >= 0:
        pieces += text[position : offsets[start]], new.strip()
        position = offsets[start + len(wanted) - 1] + 1
        start = packed.find(wanted, start + len(wanted)) if everywhere else -1
    return "".join([*pieces, text[position:]])
