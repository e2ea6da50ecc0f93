"""The word lists of patterns/generic.toml, and a measure of how much a value reads like words."""

from __future__ import annotations

from secretgate.rules.config import Config
from secretgate.rules.pattern import quick

PIECES = quick(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# Identifiers are full of these, and they are no sign of randomness: smtp_, _TLS_, -v2.
_ABBREVIATION = quick(
    r"^(?:[a-z]{1,4}|[A-Z]{1,4})\d{0,3}(?=[_.:/-])|(?<=[_.:/-])(?:[a-z]{1,4}|[A-Z]{1,4})\d{0,3}(?![^_.:/-])"
)
_LONG_RUNS = quick(r"[A-Za-z\d]{4,}")
_SCRAMBLED_BITS = 14
_LETTERS = 27  # with the edge of a word
_RANDOM_BITS = 5.0  # a character; words take fewer under the table, and random text more
_DIGIT_BITS, _NUMBER_BITS, _LISTED_BITS = 3.5, 5.0, 10.0
_LONGEST_WORD = 14
_SAMPLE = 96  # characters; enough to judge by, and it bounds the work
_loaded: list[Lexicon] = []


class Lexicon:
    def __init__(self, lists: dict[str, str]) -> None:
        self._pair_bits = list(map(int, lists.pop("letter_pairs").split()))
        words = {name: frozenset(text.split()) for name, text in lists.items()}
        self.password, self.secret = words["password"], words["secret"]
        self.token, self.faint = words["token"], words["faint"]
        self.strong, self.harmless, self.never = words["strong"], words["harmless"], words["never"]
        self.qualifiers, self.about = words["qualifiers"], words["about"]
        self.placeholder, self.ordinary = words["placeholder"], words["ordinary"]
        self.owners, self._published = words["owners"], tuple(words["published"])
        self.made_up = words["stock"] | self.placeholder
        self._listed = frozenset().union(*words.values())
        self.credential = self.password | self.secret | self.token

    def surprise(self, value: str) -> float:
        """How many more bits `value` takes as words and numbers than as random characters."""
        bits, table = 0.0, self._pair_bits
        for piece in PIECES.findall(_ABBREVIATION.sub("_", value[:_SAMPLE])):
            bits -= _RANDOM_BITS * len(piece)
            if piece.isdigit():
                bits += _NUMBER_BITS + _DIGIT_BITS * len(piece)
            elif len(piece) > 3 and piece.lower() in self._listed:
                bits += _LISTED_BITS
            else:
                previous = 0
                for byte in piece.encode():
                    bits += table[previous * _LETTERS + (previous := byte & 31)]
                bits += table[previous * _LETTERS]
        return bits

    def is_scrambled(self, value: str) -> bool:
        """Whether its letters and digits are random, whatever its punctuation looks like.

        Short runs do not count: minified code and regular expressions are full of them.
        """
        return self.surprise(" ".join(_LONG_RUNS.findall(value, 0, _SAMPLE))) >= _SCRAMBLED_BITS

    def is_published(self, value: str) -> bool:
        return value.startswith(self._published)

    def is_made_up(self, letters: str) -> bool:
        """Whether lower-case `letters` are stock and placeholder words, run together."""
        if len(letters) > _SAMPLE:
            return False
        reached, starts = {0}, [0]
        while starts and len(letters) not in reached:
            start = starts.pop()
            for end in range(start + 1, min(start + _LONGEST_WORD, len(letters)) + 1):
                if letters[start:end] in self.made_up and end not in reached:
                    reached.add(end)
                    starts.append(end)
        return len(letters) in reached


def lexicon(config: Config) -> Lexicon:
    """The built-in lists, which are the same in every configuration."""
    if not _loaded:
        _loaded.append(Lexicon(config.word_lists()))
    return _loaded[0]


def words_of(name: str) -> list[str]:
    """The lower-case words of an identifier, without its numbers."""
    return [piece.lower() for piece in PIECES.findall(name) if not piece.isdigit()]
