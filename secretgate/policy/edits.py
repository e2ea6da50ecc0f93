"""A file's text after an edit, which hosts may apply though its old text differs a little."""

from __future__ import annotations

from secretgate.policy.call import Change
from secretgate.policy.review import Review
from secretgate.policy.write_back.plan import as_whole_file
from secretgate.rules.pattern import lazy
from secretgate.system.virtual_disk import Outcome, VirtualDisk

_NON_SPACE = lazy(r"\S+")


def edited_text(review: Review, change: Change, disk: VirtualDisk) -> str:
    path = disk.resolve(change.source or change.path, review.call.cwd)
    earlier = disk.outcomes.get(path) or Outcome(path, path)
    text = (earlier.before if earlier.after is None else earlier.after).replace("\r\n", "\n")
    quotes_masks = any("[REDACTED:" in old and old not in text for old, _, _ in change.edits)
    if quotes_masks and (whole := as_whole_file(review, change, path, text)) is not None:
        return whole
    for old, new, everywhere in change.edits:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if old and old in text:
            text = text.replace(old, new, -1 if everywhere else 1)
            continue
        # Hosts match loosely, and may take a mask for the value that it stands for.
        review.check_masks(old, text, path)
        text = _apply_loosely(text, old, new, everywhere)
    return text


def _apply_loosely(text: str, old: str, new: str, everywhere: bool) -> str:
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
