"""Finds any of a set of words, with an Aho-Corasick automaton."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import ahocorasick


def fold(text: str) -> str:
    """Lower-case `text` and keep every offset: U+0130 is the one character that would grow."""
    return text.replace("\u0130", "i").lower()


class Prefilter:
    """Every occurrence of a set of words, as (index of last character, word), in order."""

    def __init__(self, words: Collection[str]) -> None:
        self._words = words
        self._automaton: Any = None

    def hits(self, text: str) -> Iterable[tuple[int, str]]:
        if not self._words or not text:
            return ()
        if self._automaton is None:
            self._automaton = self._build()  # other threads see it only once it is whole
        hits: Iterable[tuple[int, str]] = self._automaton.iter(text)
        return hits

    def _build(self) -> Any:
        automaton = ahocorasick.Automaton()
        add = automaton.add_word
        for word in self._words:
            add(word, word)
        automaton.make_automaton()
        return automaton
