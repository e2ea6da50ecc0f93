"""Decides whether a value is a secret, given how plainly its name or place calls it one."""

from secretgate.engine.finding import Finding
from secretgate.engine.lexicon import PIECES, Lexicon, lexicon
from secretgate.rules.config import LOW, MEDIUM, Rule
from secretgate.rules.pattern import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from secretgate.engine.scan import Search

    Ruling = tuple[str | None, str]  # the confidence, if it is a secret, and the reason

# What a name promises, from least to most.
FAINT, TOKEN, SECRET, PASSWORD = range(4)
# How surely the value is the name's own, and text rather than an expression.
LOOSE, LITERAL, SETTING = range(3)

_SHORTEST = {FAINT: 20, TOKEN: 12, SECRET: 6, PASSWORD: 4}
_RANDOM_ENOUGH = {FAINT: 16, TOKEN: 12, SECRET: 6, PASSWORD: 3}  # bits of surprise
_SAMPLE = 300
_NOT_SECRETS = lazy(
    r"""(?x)
    (?P<a_reference>
        (?:\\?\$(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?(?:[A-Z][a-z]+)*|\d)(?:[-.:/\[$\\].*)?|[%@!]\w+[%@!]
          |__\w+__|[:@*&!][a-z_.]+(?:[A-Z][a-z]+)*|\$env:.*|[<\[({].*[>\])}]|\(\(.*|<[a-z/?!].*)$
        |\\?[$\#%]?[{(`](?:[{%\s]|[\w.:/-]*$)|\\?\$[{(]|<%|.*[$\#%][{(]$
        |.*?(?:[$\#]\{[A-Za-z_][^{}]+\}|\$\([A-Za-z_]{3,}[ )]|\{\{[ .\w]{3}|<%=|\{% |%\(\w+\)[sdr]
          |\{(?:[a-z_.\[\]]{3,}|[A-Z_]{3,}|[a-z]+[A-Z][a-z]\w+|\d?)\}|\\\(\w|<[A-Za-z_ -]{3,}>|\$[A-Z]+_[A-Z]{2})
        |(?:.*\W)?%[-\d.]*[sdvqr](?:\W.*)?$
        |(?:vault|env|file|ref\+\w+|secret|ssm|keyring|op|arn|urn|classpath|credential):)
    |(?P<a_mask>.*?(?:\*{3}|[xX]{5}|\.{3}|\#{4}|\u2026|\u2022|(?i:redacted|example|placeholder))
        |(?:.*[\W_])?[xX]{3,}(?:[\W_].*)?$|\W*$)
    |(?P<a_path_or_address>
        [a-z][a-z\d+.-]*://|(?:~|\.\.?)[/\\]|[A-Za-z]:[\\/]|/(?:[a-z_.-]+\d*|Users|Library)(?:/|$)
        |[\w/\\.@-]+\.(?:json|ya?ml|toml|txt|pem|key|crt|p12|pfx|jks|gpg|pub|env|conf|cfg|ini|xml
          |html?|php|py|js|ts|go|rb|sh|md|png|jpe?g|svg|gif|css|com|org|net|io|local|internal)$)
    |(?P<a_version_or_date>
        [v^~<>=]*\d+(?:\.[\dx*]+){1,12}(?:[-+ ].*)?$|\d{4}-\d\d-\d\d|\d+(?:ms|[smhd]|px|r?em)$
        |\#[\da-fA-F]{6}$)
    |(?P<a_hash_or_ciphertext>
        \$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*|[PHS])\$|\{[\w-]{3,}\}|ENC[\[(]
        |(?:sha\d+|md5|pbkdf2\w*|scrypt|bcrypt\w*|argon2)[-:$=]|SCRAM-SHA|\$ANSIBLE_VAULT|AQICAH
        |\*[\dA-F]{40}$|md5[\da-f]{32}$|encrypted:|Ag[A-Za-z\d+/]{290})
    |(?P<public_by_design>
        pk[_-]|pub[_-]|phc_|sb_publishable_|pk\.eyJ|ssh-|ecdsa-|age1|AAAA[BCE]|-----|MI[IG][A-Za-z\d+/]{40}
        |MFkwEw|MCowBQ|LS0tLS1CRUdJTi|0x[\da-fA-F]{40}$|eyJ[\w-]+\.eyJ)
    |(?P<a_pattern>\^.*[$*+\]]|.*?(?:\[\^|\[[aA0]-[zZ9fF]|\\[dws][+*{]|\(\?[:=!i]|\.\*(?:\W|$)))
    """
)
_HEX = lazy(r"(?:0x)?(?:[\da-f]+|[\dA-F]+)$")
UUID = lazy(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$")
_TOKEN_TEXT = lazy(r"(?:[\w+/.:~|%-]|\\/)+=*$")
_COUNTING = "01234567890123456789 9876543210 abcdefghijklmnopqrstuvwxyz qwertyuiop asdfghjkl"
_LEET = str.maketrans("@4310$5", "aaeioss")


def judged(
    search: "Search", rule: Rule, start: int, end: int, kind: int, footing: int
) -> list[Finding]:
    """The finding at `start:end`, if the value there is a secret."""
    value = search.text[start : min(end, start + _SAMPLE)]
    confidence, reason = judge(value, kind, footing, lexicon(search.engine.config))
    search.note(start, rule, f"the value is {reason}")
    return [Finding(((start, end),), rule.id, confidence, kind)] if confidence else []


def judge(value: str, kind: int, footing: int, words: Lexicon) -> "Ruling":
    if len(value) < _SHORTEST[kind]:
        return None, "too short"
    if match := _NOT_SECRETS.match(value):
        return None, str(match.lastgroup).replace("_", " ")
    if _is_filler(value):
        return None, "filler"
    if _is_random(value, kind, words):
        return MEDIUM, "random"
    if kind < SECRET:
        return None, "not random enough for so common a name"
    return _judge_chosen(value, kind, footing, words)


def _is_filler(value: str) -> bool:
    """Repeats, or runs along the alphabet or the keyboard."""
    lowered = value.lower()
    if len(set(lowered)) <= min(len(value) // 3, 5) or lowered in _COUNTING:
        return True
    if len(value) < 8:
        return False
    steps = [lowered[i : i + 3] for i in range(len(value) - 2)]
    regular = sum([step in _COUNTING or step[0] == step[1] == step[2] for step in steps])
    return regular * 2 > len(steps) or len(set(steps)) * 2 < len(steps)


def _is_random(value: str, kind: int, words: Lexicon) -> bool:
    if " " in value and (kind < SECRET or len(value) < 48 or value.count(" ") > 3):
        return False
    if not value.isascii() or value.isdigit():
        return False
    if _HEX.match(value) or UUID.match(value):
        return len(value) >= (8 if kind >= SECRET else 16)
    if kind < SECRET and len(value) < 48 and not _TOKEN_TEXT.match(value):
        return False
    if words.surprise(value) < _RANDOM_ENOUGH[kind]:
        return False
    if kind >= SECRET:
        return not words.is_made_up(_letters(value.rstrip("0123456789!").translate(_LEET)))
    # An identifier is short pieces between separators, however odd their letters.
    return max(map(len, value.replace("_", ".").replace("-", ".").replace(":", ".").split("."))) > 9


def _letters(value: str) -> str:
    return "".join(filter(str.isalpha, value.lower()))


def _judge_chosen(value: str, kind: int, footing: int, words: Lexicon) -> "Ruling":
    """Rule on a value that a person may have thought up."""
    pieces = [piece.lower() for piece in PIECES.findall(value)]
    has_digit = any(piece.isdigit() for piece in pieces)
    has_symbol = any(char in "!@#$%^&*+=?~" for char in value.rstrip("?"))
    plain = not has_digit and not has_symbol
    if not words.placeholder.isdisjoint(pieces) or value[:4].lower() == "your":
        return None, "a placeholder"
    if not value.isascii() and not (has_digit and " " not in value):
        return None, "a label or translation"
    if " " in value:
        return _judge_phrase(value, pieces, footing, words)
    if value.lower() in words.ordinary:
        return None, "a setting or type"
    stem = value.rstrip("0123456789!")
    if not value.isdigit() and (
        words.is_made_up(_letters(value)) or words.is_made_up(_letters(stem.translate(_LEET)))
    ):
        if plain or footing == LOOSE:
            return None, "a stock value"
        strong = has_digit and has_symbol and len(value) > 11
        return MEDIUM if strong else LOW, "a weak password"
    separated = any(char in "_.-:/" for char in value)
    if not plain and not value.isdigit():
        if has_symbol or not separated or not (value.islower() or value.isupper()):
            return MEDIUM if len(value) >= 8 else LOW, "words with digits or symbols"
    if footing == LOOSE:
        return None, "an ordinary word or number, and nothing shows that it is a setting"
    is_name = not words.credential.isdisjoint(pieces) or (value.isupper() and separated)
    if (is_name and (footing < SETTING or value.isupper())) or value.endswith((":", ".")):
        return None, "a name or label"
    if kind < PASSWORD and (separated or footing < SETTING) and not has_digit:
        return None, "a name or label"
    return LOW, "a plain word or number"


def _judge_phrase(value: str, pieces: list[str], footing: int, words: Lexicon) -> "Ruling":
    is_prose = (
        footing < SETTING
        or value.endswith((".", ":", " "))
        or not words.credential.isdisjoint(pieces)
        or not words.ordinary.isdisjoint(pieces)
    )
    if is_prose or words.is_made_up(_letters(value)):
        return None, "a sentence"
    return MEDIUM if len(pieces) >= 4 else LOW, "a passphrase"
