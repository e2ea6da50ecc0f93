"""The prefilter: an Aho-Corasick automaton that finds the words which make a rule worth trying."""

from __future__ import annotations

import marshal
from typing import Any, TypeAlias

import ahocorasick

KeywordSpans: TypeAlias = dict[int, list[tuple[int, int]]]  # where each rule's words stand
# The arguments that rebuild the automaton, and a table. Each of the automaton's values is the
# offset in that table of the words that start so, with the numbers of their rules.
StoredKeywords: TypeAlias = tuple[tuple[Any, ...], bytes]

_HEAD = 4  # characters of each word; more would only make the automaton slower to load


def store_keywords(rules_by_word: dict[str, tuple[int, ...]]) -> StoredKeywords | None:
    """Building the automaton anew would cost each hook call a tenth of a Python start."""
    by_head: dict[str, list[tuple[str, tuple[int, ...]]]] = {}
    for word, numbers in rules_by_word.items():
        by_head.setdefault(word[:_HEAD], []).append((word, numbers))
    automaton, table = ahocorasick.Automaton(ahocorasick.STORE_INTS), bytearray()
    for head, words in by_head.items():
        automaton.add_word(head, len(table))
        table += marshal.dumps(tuple(words))
    automaton.make_automaton()
    return (automaton.__reduce__()[1], bytes(table)) if by_head else None


class KeywordPrefilter:
    """Threads may share one."""

    def __init__(self, stored: StoredKeywords) -> None:
        self._automaton = ahocorasick.Automaton(*stored[0])
        self._table = memoryview(stored[1])

    def add_spans(self, keywords: KeywordSpans, text: str) -> None:
        lasts: dict[int, list[int]] = {}
        for last, offset in self._automaton.iter(text):
            try:
                lasts[offset].append(last)
            except KeyError:
                lasts[offset] = [last]
        for offset, places in lasts.items():
            for word, numbers in marshal.loads(self._table[offset:]):
                size, back = len(word), min(len(word), _HEAD) - 1
                starts = [last - back for last in places]
                spans = [
                    (at, at + size) for at in starts if size <= _HEAD or text.startswith(word, at)
                ]
                for number in numbers if spans else ():
                    known = keywords.get(number)
                    keywords[number] = sorted(known + spans) if known else spans
