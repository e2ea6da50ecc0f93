"""Finds the words that make a rule worth trying, with an Aho-Corasick automaton."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import ahocorasick

from secretgate.engine.search import KeywordSpans
from secretgate.rules.rule import StoredAutomaton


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


class KeywordPrefilter:
    """Where each rule's words stand, by the automaton that the rule compiler has stored."""

    def __init__(self, stored: StoredAutomaton) -> None:
        self._automaton = ahocorasick.Automaton(*stored[0])
        self._meanings = stored[1]

    def add_spans(self, keywords: KeywordSpans, text: str) -> None:
        lasts: dict[int, list[int]] = {}
        for last, meaning in self._automaton.iter(text):
            try:
                lasts[meaning].append(last)
            except KeyError:
                lasts[meaning] = [last]
        for meaning, places in lasts.items():
            length, *numbers = self._meanings[meaning]
            spans = [(last + 1 - length, last + 1) for last in places]
            for number in numbers:
                keywords[number] = sorted(keywords[number] + spans) if number in keywords else spans
