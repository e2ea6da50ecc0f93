"""The word lists of patterns/evidence/words.toml, and how an identifier splits into words."""

from __future__ import annotations

from secretgate.rules.evidence_files import evidence_file
from secretgate.rules.pattern import quick

PIECES = quick(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_LONGEST_WORD = 14
_OF_NAMES = ("about", "whose", "harmless", "keyed")
_UNIONS = {
    "credential": ("password", "secret", "token"),
    "modifiers": ("never", "actions"),
    "properties": ("about", "whose"),
    "of_names": _OF_NAMES,
    "of_programs": (*_OF_NAMES, "ordinary", "stock", "strong", "placeholder", "token", "owners"),
    "of_code": (*_OF_NAMES, "ordinary", "qualifiers", "code"),
    "made_up": ("stock", "placeholder"),
}


class WordLists:
    """Each list is an attribute, named as in the file. It becomes a set when it is first used."""

    def __getattr__(self, name: str) -> frozenset[str]:
        lists = evidence_file("words")
        if name not in lists and name not in _UNIONS:
            raise AttributeError(name)
        text = " ".join([lists[part] for part in _UNIONS.get(name, (name,))])
        words = self.__dict__[name] = frozenset(text.split())
        return words


WORDS = WordLists()


def words_of(name: str) -> list[str]:
    """The lower-case words of an identifier, without its numbers."""
    return [piece.lower() for piece in PIECES.findall(name) if not piece.isdigit()]


def spells_placeholder(value: str) -> bool:
    """Whether `example`, `xxxxxx` or their like stands anywhere in `value`."""
    lowered = value.lower()
    for word in WORDS.placeholder_anywhere:  # noqa: SIM110 - any() takes twice as long
        if word in lowered:
            return True
    return False


def is_made_of_stock_words(letters: str) -> bool:
    """Whether lower-case `letters` are stock and placeholder words, run together."""
    reached, starts, made_up = {0}, [0], WORDS.made_up
    while starts and len(letters) not in reached:
        start = starts.pop()
        for end in range(start + 1, min(start + _LONGEST_WORD, len(letters)) + 1):
            if letters[start:end] in made_up and end not in reached:
                reached.add(end)
                starts.append(end)
    return len(letters) in reached
