"""The features of a value that no program generated: a word, a phrase, a label or some code."""

from __future__ import annotations

from secretgate.rules.entropy import is_filler
from secretgate.rules.pattern import quick
from secretgate.rules.words import PIECES, WORDS, is_made_of_stock_words

_LONGEST_PIN, _LONGEST_WORD = 8, 16
_LONG_NUMBER_DIGITS = 14  # more than a telephone number or a time in milliseconds has
_SLIGHT_BITS = 3
SYMBOL = quick(r"[!@#$%^&*+~]|[=?].")
_DOTTED_WORDS = quick(r"(?:[A-Za-z][a-z]++\.){3,}+[A-Za-z][a-z]++$")
_PUNCTUATION = quick(r"""[\\|<>()\[\]{}/:;,"`].|\|$""")
_DOTTED_TYPE = (
    r"(?:[a-z]{2,12}\.)+[A-Z][A-Za-z]{2,}$"
    r"|[A-Za-z_-]{2,}\d?(?:\.[A-Za-z_-]{2,}\d?)+[.:][A-Za-z_-]{2,}$"
)
IDENTIFIER = quick(_DOTTED_TYPE + r"|[a-z]{2,}(?:[A-Z][a-z]{3,})++[A-Z]{2,4}$")
_CODE = quick(
    r"[A-Z\d]+_[A-Z\d_-]+$|[-_]|[a-z_]+=|[\w.]+(?:\(.*\)|\[.*\]);?$|\w+::?[A-Za-z:]+$|\+\w+\+$"
    r"|[a-z]+\|[a-z]|[a-z]+_$|[a-z_]+\.(?:password|secret|token)$|#[a-z]+(?:[-_][a-z]+)+$"
    r"|(?:[a-z_]+/[a-z\d_/]+#[a-z_]+\d?|[a-z_/]+#[a-z_]+)$|[\w\\]+Controller[@#:]|"
    + _DOTTED_TYPE
    + r"|\\[\da-f]{4}$|.*\+(?:jwt|json|xml|password)$|[A-Za-z_]\w*\??[,;]$|.*:$"
)
# What programs fill in, join and escape. People put none of this in a password.
_MACHINE_TEXT = quick(
    r"""(?x)([#@%!])\1++[A-Za-z]|\w+(?::[\w.-]+){2,}+(?![^\w])|\d+:\d+$|[A-Z_]+=\w|[?&]\w+=
    |\w+\)$|\w+\(\d+\),|/[A-Za-z]+/\w|[\w.-]+,[a-z]{3,}=\w
    |.*?(?:\$\(|<br>|\)\.\w|%[A-Z_]{3,}%|\{[$\d][\w!]*\}|\.(?:png|svg|gif|jpg)\?|(?:\\(?:x[\da-f]{2}|\d{3}).*?){2})"""
)
# Not a number of bits, nor a version's single digit, as identifiers have.
_WORDS_AND_NUMBER = quick(
    r"(?=.{8})(?:[A-Za-z][a-z]++[!#$&*+@]?){1,3}+(?!(?:16|32|64|128|256|384|512)(?!\d))\d{2,4}+"
    r"[!#$&*+@]?(?:[A-Za-z][a-z]*+){0,2}+[!#$%&*+?@]{0,2}$"
    r"|(?=.{8})(?:[A-Z][a-z]{2,}+){1,3}+\d(?:[A-Z][a-z]{2,}+){0,2}+[!#$%&*+?@]{1,2}$"
    r"|(?=.*\d)(?:[A-Z][a-z]{2,}+\d?-){2,}+[A-Z][a-z]{2,}+\d?$"  # as Bitwarden draws them
)
_KEBAB_CASE = quick(r"(?:[a-z]++(?:\d[a-z]?)?-)++[a-z]++$")
_STATUS = quick(r"(?i)[a-z]{4,}[^e]ed$")
_COUNTING_SUFFIX = quick(r"[a-z]+(?:1|12|123|1234|12345|123456)$")  # as local defaults have
# Beside each word for a password.
_SUBJECTS = ("passe", "secret", "token", "key", "credentials")
_RUN_ON = ("passwd", "pw", "credentials")  # as in the attribute `bindpw`
_CJK = quick("[\u2e80-\uffff]")  # no password field takes these scripts
_LEET = str.maketrans("@4310$5", "aaeioss")


def chosen_features(value: str, bits: int) -> tuple[str, ...]:
    """The features of a value that a person may have thought up."""
    lowered = value.lower()
    if value.isdigit():
        if len(value) >= _LONG_NUMBER_DIGITS:
            return "number", "slightly_random", "long_number"
        return ("number",) if len(value) <= _LONGEST_PIN else ("number", "slightly_random")
    is_label = value.istitle() and lowered in WORDS.password
    if is_label or lowered.rstrip("!?") in WORDS.ordinary or lowered in WORDS.technical:
        return ("a_setting_or_type",)
    pieces = [piece.lower() for piece in PIECES.findall(value)]
    has_digit = any(map(str.isdigit, pieces)) and _has_own_digit(lowered)
    has_symbol = SYMBOL.search(value) is not None
    is_stock = is_stock_value(value)
    if is_stock and not (has_digit or has_symbol):
        return ("a_stock_value",)
    is_separated = any(map(value.__contains__, "_.-:/"))
    one_case = value.islower() or value.isupper()
    is_phrase = " " in value
    is_mixed = has_symbol or (has_digit and not (is_separated and one_case))
    is_complex = has_digit and has_symbol and not one_case
    is_title = value.istitle() and value.isalpha()
    is_diceware = _is_diceware(pieces)
    is_long = (len(pieces) >= 4 or is_diceware) and (is_phrase or (is_separated and not is_mixed))
    is_words = bits < _SLIGHT_BITS
    has_credential = not WORDS.credential.isdisjoint(pieces) or lowered.endswith(_RUN_ON)
    found = {
        "phrase" if is_phrase else "mixed" if is_mixed else "plain": True,
        "slightly_random": value.isascii() and not (is_words or is_stock or is_title),
        "complex": is_complex and not is_stock and len(pieces) < 4 + 4 * (not is_phrase),
        "like_password": not (one_case or is_stock) and _WORDS_AND_NUMBER.match(value),
        "counting_suffix": _COUNTING_SUFFIX.match(value),
        "long_phrase": is_long and is_phrase,
        "drawn_words": is_separated and _is_diceware([x for x in pieces if not x.isdigit()]),
        "separated_words": is_separated
        and not (has_digit or has_symbol)
        and (has_credential or not is_long),
        "resource_name": _KEBAB_CASE.match(value) and pieces[-1] in WORDS.resource_ends,
        "capitalised_word": is_title,
        "status_word": is_words and _STATUS.match(value),
        "capitals": bits < 0
        and len(value) <= _LONGEST_WORD
        and value.isalpha()
        and value.isupper(),
        "punctuated": is_words and not (is_phrase or is_complex) and _is_punctuated(value, pieces),
        "camel_case": value.isalpha() and value[0].islower() and not one_case,
        "credential_word": has_credential or (is_stock and _names_itself(lowered)),
        "stock_with_number": is_stock and not (is_complex and len(value) > 11),
        "placeholder_word": not WORDS.placeholder.isdisjoint(pieces),
        "starts_with_placeholder": not WORDS.placeholder.isdisjoint(pieces[:1]),
        "points_elsewhere": not WORDS.elsewhere.isdisjoint(pieces[:2])
        and not WORDS.sources.isdisjoint(pieces[1:]),
        "program_words": len(pieces) > 1
        and not has_symbol
        and _is_name_in_program(pieces, has_credential and is_separated),
        "like_code": not (is_phrase or (is_diceware and _DOTTED_WORDS.match(value)))
        and (_CODE.match(value) or _MACHINE_TEXT.match(value)),
        "sentence": is_phrase and _is_sentence(value, pieces, is_stock),
        "function_word": is_phrase and not WORDS.function_words.isdisjoint(pieces),
        "not_ascii": not value.isascii() and (is_phrase or not has_digit or _CJK.search(value)),
    }
    return tuple([feature for feature, is_there in found.items() if is_there])


def _is_name_in_program(pieces: list[str], mentions_credential: bool) -> bool:
    """As `connection_string`, `my-password-field`, `ask_password` and `ntHash` are."""
    if mentions_credential and (pieces[-1] in WORDS.properties or pieces[0] in WORDS.actions):
        return True
    names_identifier = pieces[-1] in WORDS.identifiers and all(map(str.isalpha, pieces))
    return names_identifier or WORDS.of_code.issuperset(pieces)


def _is_diceware(pieces: list[str]) -> bool:
    """Three or more long words, and none that a program or a form would use."""
    are_words = len(pieces) >= 3 and all(len(piece) > 3 and piece.isalpha() for piece in pieces)
    return are_words and WORDS.of_programs.isdisjoint(pieces)


def _is_punctuated(value: str, pieces: list[str]) -> bool:
    """Not so a generated password, whose pieces are short, nor words with a number at the end."""
    has_long_pieces = sum(map(len, pieces)) >= 3 * len(pieces)
    return has_long_pieces and not value[-1].isdigit() and bool(_PUNCTUATION.search(value))


def _has_own_digit(lowered: str) -> bool:
    """The digits of `oauth2` or `base64` are part of a word."""
    for term in WORDS.technical:
        if term in lowered:
            lowered = lowered.replace(term, "")
    return any(map(str.isdigit, lowered))


def _is_sentence(value: str, pieces: list[str], is_stock: bool) -> bool:
    has_subject = not WORDS.password.isdisjoint(pieces) or any(map(_SUBJECTS.__contains__, pieces))
    is_punctuated = value.endswith((".", ":", " ", "?")) or ", " in value
    return is_stock or has_subject or is_punctuated or not WORDS.ordinary.isdisjoint(pieces)


def _names_itself(lowered: str) -> bool:
    return any(map(lowered.__contains__, ("pass", "secret", "hunter")))


def is_stock_value(value: str) -> bool:
    """Stock words, perhaps in leetspeak or with a short or regular number."""
    spellings = value, value.rstrip("0123456789!").translate(_LEET)
    letters = {"".join(filter(str.isalpha, spelling.lower())) for spelling in spellings}
    if not any(map(is_made_of_stock_words, letters)):
        return False
    numbers = [piece for piece in PIECES.findall(value) if piece.isdigit()]
    return len(numbers) < 4 and all(len(number) < 5 or is_filler(number) for number in numbers)
