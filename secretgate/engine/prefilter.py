"""Finds the words that make a rule worth trying."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

_SHORT_TEXT = 512  # below this, searching word by word beats loading and building the automaton


def fold(text: str) -> str:
    """Lower-case `text` and keep every offset: U+0130 is the one character that would grow."""
    return text.replace("\u0130", "i").lower()


class Prefilter:
    """Every occurrence of a set of lower-case words, as (index of last character, word)."""

    def __init__(self, words: "Collection[str]") -> None:
        self._words = words
        self._automaton: Any = None

    def hits(self, folded: str) -> "Iterable[tuple[int, str]]":
        if self._automaton is None:
            if len(folded) < _SHORT_TEXT:
                return every_hit(self._words, folded)
            import ahocorasick

            self._automaton = ahocorasick.Automaton()
            for word in self._words:
                self._automaton.add_word(word, word)
            self._automaton.make_automaton()
        hits: Iterable[tuple[int, str]] = self._automaton.iter(folded)
        return hits


def every_hit(words: "Iterable[str]", folded: str) -> list[tuple[int, str]]:
    hits = []
    for word in [word for word in words if word in folded]:
        start = -1
        while (start := folded.find(word, start + 1)) >= 0:
            hits.append((start + len(word) - 1, word))
    return sorted(hits)
