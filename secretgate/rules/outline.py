"""Turns a rule into a hyperscan expression to match wherever the rule could."""

from __future__ import annotations

import re

from secretgate.rules.rule import FORMATS, KEYWORD, PREFIX, USER_KEYWORD, Rule

_GROUP_NAME = re.compile(r"\(\?P<\w+>")
_ATOM = r"\[(?:\\.|[^\]\\])*\]|\\.|[^()\[\\]"
_LOOKAROUND = re.compile(rf"\(\?<?[=!](?:{_ATOM}|\((?:{_ATOM})*\))*\)")
_REPEAT = re.compile(r"(?<!\\)\{(\d+)(,?)(\d*)\}[?+]?")
_POSSESSIVE = re.compile(rf"([*+?])\+|({_ATOM})")
_UNSUPPORTED = re.compile(r"\(\?(?![:i])|\\[1-9KGZ]")
_LAST_REPEAT = re.compile(r",\}(?=\)*$)")
_FEW = re.compile(r"\{([01]),\d\}")
_WORD = re.compile(r"(\\x..|\\.|\[(?:\\.|[^\]\\])*\])|([A-Za-z])[A-Za-z_]{2,}")
# So that a random word matches once, and not at each of its characters.
TO_WORD_END = r"[A-Za-z0-9]*(?:[^A-Za-z0-9]|\z)"
_NEVER = r"\x00"  # the `in_code` of a rule that is not for code
# What a matcher needs before its keyword, and no pattern can look back for.
_BEFORE_KEYWORD = {"dsn": r":[^ \n]+"}  # else every mail address would be a match
# Hyperscan looks for a few keywords before it runs their pattern. For many, it steps through
# every byte.
_GROUP = 12
_LONGEST_REPEAT = 16  # counting further is slow to compile
_LONGEST_KEY = 40  # but few generic rules count so far
_WEAK_PREFIX = 4  # but many a name in code starts with so short a prefix, and goes on for 16


def literal(word: str) -> str:
    data = word.encode("utf-8", "surrogatepass")
    return "".join(f"\\x{byte:02x}" for byte in data)


def any_case(word: str) -> str:
    """Hyperscan's own flag knows only ASCII."""
    return "(?i)" + "".join(literal(c) if c.isascii() else _one_of(_cases(c)) for c in word)


def _cases(char: str) -> list[str]:
    irregular = {"\u00df": "\u1e9e", "\u03b8": "\u03f4", "\u03c9": "\u2126", "\u00e5": "\u212b"}
    return sorted({char, char.upper(), char.title(), irregular.get(char, char)})


def _one_of(words: list[str]) -> str:
    return f"(?:{'|'.join(map(literal, words))})"


def loosened(pattern: str, longest_repeat: int = _LONGEST_REPEAT) -> str:
    """`pattern` without lookarounds, names or upper bounds: bytes can outnumber characters."""

    def open_ended(repeat: re.Match[str]) -> str:
        least, most = int(repeat[1]), int(repeat[3] or repeat[1])
        if most < 8 and (repeat[3] or not repeat[2]):
            return repeat[0].rstrip("?+")
        return f"{{{min(least, longest_repeat)},}}"

    plain = _GROUP_NAME.sub("(?:", _LOOKAROUND.sub("", pattern)).replace("(?:)", "")
    plain = _POSSESSIVE.sub(r"\1\2", plain)
    # At the very end, going on would only report the same match again.
    return _LAST_REPEAT.sub("}", _REPEAT.sub(open_ended, plain))


def _blurred(pattern: str) -> str:
    """`pattern` with no counting, and each word cut to its first letter.

    That leaves a third of the states, which pays where the keywords are as common as `key`, and
    keeps the longest patterns within what hyperscan takes.
    """
    uncounted = _FEW.sub(r"{\1,}", pattern)
    return _WORD.sub(lambda piece: piece[1] or f"{piece[2]}[A-Za-z_]+", uncounted)


def outlines(rule: Rule, in_code: bool) -> list[str]:
    if rule.matcher == USER_KEYWORD:
        return list(map(any_case, rule.words))
    if rule.matcher not in FORMATS:
        source = loosened(((in_code and rule.in_code) or rule.pattern).pattern, _LONGEST_KEY)
        if source == _NEVER:
            return []
        source = _blurred(source) if rule.matcher in ("named", "nearby") else source
        # Hyperscan lets nothing follow an anchor.
        tail = "" if "$" in re.findall(_ATOM, source) else TO_WORD_END
        groups = [rule.words[at : at + _GROUP] for at in range(0, len(rule.words), _GROUP)]
        before = _BEFORE_KEYWORD.get(rule.matcher, "")
        return [f"{before}{_one_of(words)}(?:{source}){tail}" for words in groups]
    if rule.matcher in (PREFIX, KEYWORD):
        source = _LOOKAROUND.sub("", rule.pattern.pattern)
        if not _UNSUPPORTED.search(_GROUP_NAME.sub("(", source)):
            is_weak = rule.matcher == PREFIX and min(map(len, rule.words)) <= _WEAK_PREFIX
            source = loosened(source, _LONGEST_REPEAT * (2 if is_weak else 1))
            return _one_for_each_prefix(source, rule.words)
    return list(map(literal, rule.words))


def _one_for_each_prefix(source: str, words: list[str]) -> list[str]:
    """Hyperscan would step through every byte for a choice of two-letter prefixes."""
    choice = f"(?:{'|'.join(words)})"
    if not source.startswith(choice):
        return [source]
    return [word + source.removeprefix(choice) for word in words]
