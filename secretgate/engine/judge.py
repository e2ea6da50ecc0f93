"""Decides whether a value is a secret, given how plainly its name or place calls it one."""

from __future__ import annotations

from typing import TypeAlias

from secretgate.engine.finding import Finding
from secretgate.engine.search import Search
from secretgate.rules.checks import not_emulator_key
from secretgate.rules.entropy import is_filler, is_scrambled, surprise
from secretgate.rules.pattern import quick
from secretgate.rules.rule import LOW, MEDIUM, Rule
from secretgate.rules.words import PIECES, WORDS, is_made_of_stock_words

Ruling: TypeAlias = tuple[str | None, str]  # the confidence, if it is a secret, and the reason

# What a name promises, from least to most.
FAINT, TOKEN, SECRET, PASSWORD = range(4)
# How surely the value is the name's own, and text rather than an expression.
# PAIRED is a literal that follows a user's name.
LOOSE, LITERAL, PAIRED, SETTING = range(4)

_SHORTEST = {FAINT: 20, TOKEN: 12, SECRET: 6, PASSWORD: 4}
_RANDOM_ENOUGH = {FAINT: 16, TOKEN: 12, SECRET: 5, PASSWORD: 2}  # bits of surprise
_AZURE_KEY = 88  # characters
_DOUBT = 3  # more bits, where the value may not be the name's at all
_SAMPLE = 300
# A generated password can look like one of these by chance.
_SYNTAX = quick(
    r"""(?x)
    (?P<a_reference>
        (?:\\?\$(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?(?:[A-Z][a-z]+)*|\d)(?:[-.:/\[$\\{].*)?
          |%[\w.():-]+%|@[\w.]+@|![A-Z_]+!|__\w+__|[:@*&!][a-z_.]+(?:[A-Z][a-z]+)*
          |[<\[({].*[>\])}]|\(\(.*|<[a-z/?!].*)$
        |\\?[$\#%]?[{(`](?:[{%\s]|[\w.:/-]*$)|<%|.*[$\#%][{(]$|&(?:\#|lt;)|@[A-Za-z.]{4,}\(
        |.*?(?:[$\#]\{[A-Za-z_][^{}]+\}|\$\([A-Za-z_]{3,}[ )]|\{\{[ .\w]{3}|<%=|\{%[ ]
          |%\(\w+\)[sdr]|\\\(\w|<[A-Za-z_ -]{3,}>|\$[A-Z]+_[A-Z]{2}
          |\{(?:[a-z_.\[\]]{3,}|[A-Z_]{3,}|[a-z]+[A-Z][a-z]\w+|[a-z]\w{2,}:\d+|\d?)\})
        |(?:.*\W)?%[-\d.]*[sdvqr](?:\W.*)?$)
    |(?P<a_pattern>\^.*[$*+\]]|.*?(?:\[\^|\[[aA0]-[zZ9fF]|\\[dws][+*{]|\(\?[:=!i]|\.\*(?:\W|$)))
    """
)
_NOT_SECRETS = quick(
    r"""(?x)
    (?P<a_reference>
        \\?\$[{(]|\{\{|\$env:|\#/\w+/|os\.environ\W|@Microsoft\.
        |[\u00ab\u2039\u27e6\u27e8\u3008\u300a\u3010]
        |(?:vault|env|file|ref\+\w+|secret|ssm|keyring|op|arn|urn|classpath|credential|workspace):)
    |(?P<a_mask>
        .*?(?:\*{3}|[xX]{5}|\.{3}|\#{4}|\u2026|\u2022|(?i:redacted|example|placeholder))
        |(?:.*[\W_])?[xX]{3,}(?:[\W_].*)?$|\W*$)
    |(?P<a_path_or_address>
        [a-z][a-z\d+.-]*://|(?:~|\.\.?|@)[/\\]|[A-Za-z]:[\\/]
        |/(?:[a-z_.-]{3,}\d*|Users|Library)(?:/|$)
        |(?:[a-z\d-]+\.)+(?:com|org|net|io|dev)/|[a-z_-]{3,}/(?:[\w.-]+/)*[a-z_-]{4,}(?:/|$)
        |[\w/\\.@-]+\.(?:json|ya?ml|toml|txt|pem|key|crt|p12|pfx|jks|gpg|pub|env|conf|cfg|ini|xml
          |html?|php|py|js|ts|go|rb|sh|md|png|jpe?g|svg|gif|css|com|org|net|io|local|internal)$)
    |(?P<a_version_or_measure>
        [v^~<>=]*\d+(?:\.[\dx*]+){1,12}(?:[-+ ].*)?$|\d{4}-\d\d-\d\d|\d+(?:ms|[smhd]|px|r?em)$
        |0x[\da-fA-F]{1,8}[uUL]*$|\#[\da-fA-F]{6}$)
    |(?P<a_hash_or_ciphertext>
        \$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*|[PHS])\$|\$\w{1,12}\$[\w=,./]+\$[\w./]{20}
        |\{[\w-]{3,}\}|ENC[\[(]
        |(?:sha\d+|md5|pbkdf2\w*|scrypt|bcrypt\w*|argon2)[-:$=]|SCRAM-SHA|\$ANSIBLE_VAULT|AQICAH
        |\*[\dA-F]{40}$|md5[\da-f]{32}$|encrypted:|Ag[A-Za-z\d+/]{290})
    |(?P<public_by_design>
        pk[_-]|pub[_-]|phc_|sb_publishable_|pk\.eyJ|ssh-|ecdsa-|age1|AAAA[BCE]|-----
        |MII.{3}CC|MII[BC]IjAN|MIGfMA0|MFkwEw|MCowBQ|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM)
        |0x[\da-fA-F]{40}$)
    |(?P<left_to_the_jwt_rule>eyJ[\w-]+\.eyJ[\w=-]+(?:\.[\w-]*)?$)
    """
)
_HEX = quick(r"(?:0x)?(?:[\da-f]+|[\dA-F]+)$")
UUID = quick(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$")
_TOKEN_TEXT = quick(r"(?:[\w+/.:~|%-]|\\/)+=*$")
_TYPE_NAME = quick(r"(?:[a-z]{2,12}\.)+[A-Z][A-Za-z]{2,12}$")
_LONG_PIECE = quick(r"[^_.:-]{10}")  # an identifier has none, however odd its letters
_SYMBOL = quick(r"[!@#$%^&*+~]|[=?].")
_CODE = quick(
    r"[A-Z\d]+[_][A-Z\d_-]+$|.*[:.]$|[-_]|[a-z_]+=|[\w.]+\(.*\)|\w+::?[A-Za-z:]+$|\+\w+\+$|[a-z]+\|[a-z]"
    r"|V\d(?:alpha|beta)?\d?(?:[A-Z]+[a-z]+){3,}$|#[a-z]+(?:-[a-z]+)+$"
)
_HOMEMADE = quick(r"[a-z]+(?:1|12|123|1234|12345|123456)$")  # as local defaults are
_WORN = quick(r"(?i)(?:\w*(?:pass|secret)[\w-]*|hunter2|abc\d*)!?$")
_REMEMBERED_VALUES = 4096
_harmless: dict[object, Ruling] = {}  # these recur from file to file; a secret is not kept
_LEET = str.maketrans("@4310$5", "aaeioss")


def judged(
    search: Search, rule: Rule, start: int, end: int, kind: int, footing: int
) -> list[Finding]:
    """The finding at `start:end`, if the value there is a secret."""
    confidence, reason = ruling_on(search, start, end, kind, footing)
    if search.notes is not None:
        search.note(start, rule, f"the value is {reason}")
    return [Finding(((start, end),), rule.id, confidence, kind)] if confidence else []


def ruling_on(search: Search, start: int, end: int, kind: int, footing: int) -> Ruling:
    case = search.text[start : end if end < start + _SAMPLE else start + _SAMPLE], kind, footing
    if not (ruling := _harmless.get(case) or search.rulings.get(case)):
        ruling = judge(*case)
        if len(_harmless) > _REMEMBERED_VALUES:
            _harmless.clear()
        (search.rulings if ruling[0] else _harmless)[case] = ruling
    return ruling


def judge(value: str, kind: int, footing: int) -> Ruling:
    if len(value) < _SHORTEST[kind]:
        return None, "too short"
    syntax = _SYNTAX.match(value)
    if match := syntax if syntax and not is_scrambled(value) else _NOT_SECRETS.match(value):
        return None, str(match.lastgroup).replace("_", " ")
    if is_filler(value):
        return None, "filler"
    if value.startswith(tuple(WORDS.published)) or (
        len(value) == _AZURE_KEY and not _is_own_key(value)
    ):
        return None, "published, as a standard's example or an emulator's key"
    if _is_random(value, kind, footing):
        return MEDIUM if len(value) >= 8 else LOW, "random"
    if kind < SECRET:
        return None, "not random enough for so common a name"
    return _judge_chosen(value, kind, footing)


def judge_decoded(value: str) -> Ruling:
    """Rule on what was encoded where only secrets go: nobody encodes a reference or a name."""
    confidence, reason = judge(value[:_SAMPLE], PASSWORD, SETTING)
    is_template = value.startswith(("${", "{{", "<")) and value.endswith(("}", ">"))
    if reason.startswith(("a reference", "a name", "a pattern")) and not is_template:
        return MEDIUM, "in a place for secrets"
    return confidence, reason


def _is_own_key(value: str) -> bool:
    return not_emulator_key(value)


def _is_random(value: str, kind: int, footing: int) -> bool:
    if " " in value and (len(value) < 48 or value.count(" ") > 3):
        return len(value) >= 48 and value.count(" ") < 8 and surprise(value) > 100
    if not value.isascii() or value.isdigit():
        return False
    if value.isalpha() and value.istitle() and len(value) < 20:  # a word of another language
        return False
    if "." in value and _TYPE_NAME.match(value):
        return False
    if _HEX.match(value) or UUID.match(value):
        return len(value) >= (8 if kind >= SECRET else 16)
    if kind < SECRET and len(value) < 48 and not _TOKEN_TEXT.match(value):
        return False
    doubt = _DOUBT if footing == LOOSE and kind >= SECRET else 0
    if surprise(value) < _RANDOM_ENOUGH[kind] + doubt:
        return False
    if kind >= SECRET:
        return not _is_stock(value)
    return _LONG_PIECE.search(value) is not None


def _letters(value: str) -> str:
    return "".join(filter(str.isalpha, value.lower()))


def _is_stock(value: str) -> bool:
    """Stock words, perhaps in leetspeak or with a short or regular number."""
    spelled = value.rstrip("0123456789!").translate(_LEET)
    if not (is_made_of_stock_words(_letters(value)) or is_made_of_stock_words(_letters(spelled))):
        return False
    numbers = [piece for piece in PIECES.findall(value) if piece.isdigit()]
    return len(numbers) < 4 and all(len(n) < 5 or is_filler(n) for n in numbers)


def _judge_chosen(value: str, kind: int, footing: int) -> Ruling:
    """Rule on a value that a person may have thought up."""
    pieces = [piece.lower() for piece in PIECES.findall(value)]
    has_digit = any(piece.isdigit() for piece in pieces)
    has_symbol = _SYMBOL.search(value) is not None
    if not WORDS.placeholder.isdisjoint(pieces) or value[:4].lower() == "your":
        return None, "a placeholder"
    if not value.isascii() and not (has_digit and " " not in value):
        return None, "a label or translation"
    if " " in value:
        return _judge_phrase(value, pieces, footing)
    if value.lower().rstrip("!") in WORDS.ordinary:
        return None, "a setting or type"
    if _CODE.match(value):
        return None, "a name or a piece of code"
    if not value.isdigit() and _is_stock(value):
        if has_digit and has_symbol and len(value) > 11:
            return LOW if _HOMEMADE.match(value.lower()[:-1]) else MEDIUM, "a weak password"
        is_worn = footing < SETTING and (kind < PASSWORD or _WORN.match(value))
        if is_worn or footing == LOOSE or not (has_digit or has_symbol):
            return None, "a stock value"
        return LOW, "a weak password"
    separated = any(char in "_.-:/" for char in value)
    one_case = value.islower() or value.isupper()
    if not value.isdigit() and (has_symbol or (has_digit and not (separated and one_case))):
        is_mixed = has_digit or (not one_case and len(pieces) > 3)
        if footing == LOOSE and (len(value) < 8 or not is_mixed):
            return None, "too ordinary for a value that nothing shows to be a setting"
        is_weak = len(value) < 8 or _HOMEMADE.match(value)
        return LOW if is_weak else MEDIUM, "words with digits or symbols"
    if footing == LOOSE:
        return None, "an ordinary word or number, and nothing shows that it is a setting"
    if footing < PAIRED and (value.istitle() or not WORDS.credential.isdisjoint(pieces)):
        return None, "a name or label"
    if kind < PASSWORD and value.isdigit() and len(value) < 8:
        return None, "a number"
    is_name = separated and (len(pieces) < 4 or not WORDS.credential.isdisjoint(pieces))
    if kind < PASSWORD and not has_digit and (is_name or footing < SETTING):
        return None, "a name or label"
    return LOW, "a plain word or number"


def _judge_phrase(value: str, pieces: list[str], footing: int) -> Ruling:
    is_odd = len(pieces) < 4 and any(map(str.isdigit, pieces)) and _SYMBOL.search(value)
    is_prose = (
        footing < (LITERAL if is_odd else SETTING)
        or value.endswith((".", ":", " "))
        or not WORDS.credential.isdisjoint(pieces)
        or not WORDS.ordinary.isdisjoint(pieces)
    )
    if is_prose or is_made_of_stock_words(_letters(value)):
        return None, "a sentence"
    return MEDIUM if len(pieces) >= 4 else LOW, "a passphrase"
