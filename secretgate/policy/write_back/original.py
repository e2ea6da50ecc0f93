"""A file as it was before a write, and the values that its masks stand for."""

from __future__ import annotations

from typing import TypeAlias

from secretgate.engine.masks import MASK
from secretgate.policy.write_back.spelling import Span, Speller

Place: TypeAlias = list[Span]  # where a value stands once: a private key has one span a line


class Restored:
    """A text with values in place of its masks."""

    def __init__(self) -> None:
        self.text = ""
        self.places: dict[str, list[Place]] = {}  # by tag
        self.misquoted: list[str] = []  # the tags of values that their new quotes cannot hold


class Original:
    def __init__(self, path: str, text: str, places: dict[str, list[Place]]) -> None:
        self.path = path
        self.text = text
        self.places = places  # by tag

    def as_shown(self, quotation: str) -> str:
        """The text with the masks that `quotation` uses, spelled as they are there."""
        masks = {mask["tag"]: mask[0] for mask in MASK.finditer(quotation)}
        spans = [
            (start, end, masks[tag])
            for tag in masks.keys() & self.places.keys()
            for place in self.places[tag]
            for start, end in place
        ]
        pieces: list[str] = []
        position = 0
        for start, end, mask in sorted(spans):
            pieces += self.text[position:start], mask
            position = end
        return "".join([*pieces, self.text[position:]])

    def values_behind(self, masked: str) -> str:
        """The values that these masks stand for, as the file spelled them, one a line."""
        tags = {mask["tag"] for mask in MASK.finditer(masked)} & self.places.keys()
        return "\n".join([self.text[start:end] for t in tags for start, end in self.places[t][0]])

    def restore(self, masked: str) -> Restored:
        """Put a value in place of each of this file's masks, in its old spelling if none fits."""
        restored, speller = Restored(), Speller(self.text, masked, self.path)
        pieces: list[str] = []
        position = length = 0
        for mask in MASK.finditer(masked):
            tag = mask["tag"]
            if tag not in self.places:
                continue
            old = self.places[tag][0]
            new = restored.places.setdefault(tag, [[]])
            if len(new[-1]) == len(old):
                new.append([])
            # A key's lines all have the same mask, so only their order tells them apart.
            spans = [p[len(new[-1])] for p in self.places[tag] if len(p) == len(old)]
            value = speller.spell(spans, mask.span())
            if value is None:
                value = self.text[slice(*spans[0])]
                restored.misquoted.append(tag)
            pieces += masked[position : mask.start()], value
            length += mask.start() - position
            new[-1].append((length, length + len(value)))
            length, position = length + len(value), mask.end()
        restored.text = "".join([*pieces, masked[position:]])
        return restored
