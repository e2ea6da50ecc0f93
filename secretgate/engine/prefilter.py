"""Finds the words that make a rule worth trying, and the runs that may be encoded text."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

# Rough costs in nanoseconds, to choose between searching word by word and an automaton.
_SEARCH_CALL, _SEARCH_CHARACTER = 40, 0.5
_SIFT_WORD, _SIFT_STEP = 40, 80
_LOAD, _ADD_WORD, _STEP = 400_000, 700, 15

MIN_RUN = 20
_RUN = b"a" * MIN_RUN
# Each byte's class: a for a letter or digit, b for base64's other characters, else a space.
_CLASSES = b"%43sb b b%s%7s%s    b %s%133s" % (b"", b"a" * 10, b"", b"a" * 26, b"a" * 26, b"")
_MEDIA = "iVBORw0KGgo", "/9j/4", "R0lGOD", "UklGR", "d09GR", "d09GMg"  # images and fonts


def fold(text: str) -> str:
    """Lower-case `text` and keep every offset: U+0130 is the one character that would grow."""
    return text.replace("\u0130", "i").lower()


class Prefilter:
    """Every occurrence of a set of words, as (index of last character, word), in order.

    A short text is not worth an automaton: the words are sifted by their first characters and then
    searched for. `heads`, the number that each word's first four or two bytes make, speeds that up.
    """

    def __init__(self, words: "Collection[str]", heads: tuple[int, ...] = ()) -> None:
        self._words = words
        self._heads = heads
        self._automaton: Any = None
        self._spent = 0.0  # on doing without the automaton

    def hits(self, text: str) -> "Iterable[tuple[int, str]]":
        size = len(text)
        searching = len(self._words) * (_SEARCH_CALL + _SEARCH_CHARACTER * size)
        sifting = _SIFT_WORD * len(self._words) + _SIFT_STEP * size
        saving = min(searching, sifting) - _STEP * size
        if saving <= 0:
            return every_hit(self._words, text)
        if self._automaton is None:
            self._spent += saving
            if self._spent < _LOAD + _ADD_WORD * len(self._words):
                words = self._likely_words(text) if sifting < searching else self._words
                return every_hit(words, text)
            import ahocorasick

            self._automaton = ahocorasick.Automaton()
            add = self._automaton.add_word
            for word in self._words:
                add(word, word)
            self._automaton.make_automaton()
        hits: Iterable[tuple[int, str]] = self._automaton.iter(text)
        return hits

    def _likely_words(self, text: str) -> list[str]:
        """The words whose heads are in `text`."""
        if not self._heads:
            pieces = {text[start : start + 4] for start in range(len(text))}
            return [word for word in self._words if word[:4] in pieces or len(word) < 4]
        data = memoryview(text.encode("ascii", "replace") + bytes(4))
        wanted, present = set(self._heads), {0}
        for shift in range(4):
            present |= wanted.intersection(data[shift : shift + len(text) // 4 * 4].cast("I"))
        for shift in range(2):
            present |= wanted.intersection(data[shift : shift + len(text) // 2 * 2].cast("H"))
        return [
            word for word, head in zip(self._words, self._heads, strict=True) if head in present
        ]


def every_hit(words: "Iterable[str]", text: str) -> list[tuple[int, str]]:
    hits = []
    for word in [word for word in words if word in text]:
        start = -1
        while (start := text.find(word, start + 1)) >= 0:
            hits.append((start + len(word) - 1, word))
    return sorted(hits)


def long_runs(text: str) -> list[tuple[int, int]]:
    """The spans of base64's characters that hold MIN_RUN letters and digits in a row."""
    classes = text.encode("ascii", "replace").translate(_CLASSES) + b" "
    runs, end = [], 0
    while (inside := classes.find(_RUN, end)) >= 0:
        start, end = classes.rfind(b" ", end, inside) + 1, classes.find(b" ", inside)
        if not text.startswith(_MEDIA, start):
            runs.append((start, end))
    return runs
