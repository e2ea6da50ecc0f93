"""The features of a value by itself. patterns/evidence/weights.toml explains and weighs them."""

from __future__ import annotations

from secretgate.rules.entropy import has_random_symbols, is_filler, is_scrambled, surprise
from secretgate.rules.pattern import quick
from secretgate.rules.words import PIECES, WORDS, is_made_of_stock_words, spells_placeholder

SAMPLE = 300  # characters of a value that are looked at
_SHORTEST, _SHORT, _LONG = 4, 8, 20
_LONG_NUMBER_DIGITS = 14  # more than a telephone number or a time in milliseconds has
_SLIGHT_BITS, _RANDOM_BITS, _VERY_RANDOM_BITS = 3, 11, 20
# A generated password can look like one of these by chance.
_SYNTAX = quick(
    r"""(?x)
    (?P<a_reference>
        (?:[\\`]?\$(?:[A-Z_][A-Z\d_]*|[a-z_]*\d?(?:[A-Z][a-z]+)*)(?:[-.:/\[$\\{;,].*)?
          |%[\w.():-]+%|@[\w.]+@|![A-Z_]+!|__\w+__|[:@*&!][a-z_.]+(?:[A-Z][a-z]+)*|\*[a-z]+[_-][a-z\d_-]+
          |[<\[({].*[>\])}]|\(\(.*|<[a-z/?!].*)$
        |\\?[$\#%]?[{(`](?:[{%\s]|[\w.:/-]*$)|<%|.*[$\#%][{(]$|&(?:\#|lt;)|@[A-Za-z.]{4,}\(
        |.*?(?:[$\#]\{[A-Za-z_][^{}]+\}|\$\([A-Za-z_]{3,}[ )]|\{\{[ .\w]{3}|<%=|\{%[ ]
          |%\(\w+\)[sdr]|\\\(\w|<[A-Za-z_ -]{3,}>|\$[A-Z]+_[A-Z]{2}
          |\{(?:[a-z_.\[\]]{3,}|[A-Z_]{3,}|[a-z]+[A-Z][a-z]\w+|[a-z]\w{2,}:\d+|\d?)\})
        |(?:.*\W)?%[-\d.]*[sdvqr](?:\W.*)?$)
    |(?P<a_pattern>\^.*[$*+\]]|\.?//[\w*]+\[
        |.*?(?:\[\^|\[[aA0]-[zZ9fF]|\\[dwsDWS][+*{]|\(\?[:=!i]|\.\*(?:\W|$)))
    """
)
_NOT_SECRETS = quick(
    r"""(?x)
    (?P<a_reference>
        \\?\$[{(]|%\{|%[a-z][\w.]++\(|\{\{|\$[Ee]nv:|[\\`]?\$(?:[a-z_]++|(?:[A-Z][a-z]{2,})++)$|\.Values\.
        |\$[A-Za-z]\w*(?i:pass|passwd|password|pwd|secret|token)\d?$
        |\$[a-z][a-z\d-]*+:[a-z._-]+$|\#/\w+/|os\.environ\W|@Microsoft\.|@@[A-Z]++:|function\(
        |[\u00ab\u2039\u27e6\u27e8\u3008\u300a\u3010]
        |(?:vault|env|file|ref\+\w+|secret|SECRET|ssm|keyring|op|arn|urn|classpath|credential|workspace|npm
          |github):)
    |(?P<a_mask>
        .*?(?:\*{3}|[xX]{5}|\.{3}|\#{4}|\u2026|\u2022)
        |(?:.*[\W_])?[xX]{3,}(?:[\W_].*)?$|\W*$|\*\*[A-Z]++\*\*$)
    |(?P<a_path_or_address>
        [a-z][a-z\d+.-]*://|unix:|jdbc:|\*+/|(?:[a-z][a-z\d._-]*|[\d.]{7,}|\[[\da-f:]+\]):\d{2,5}(?:/\S*)?$
        |(?:~|\.\.?|@)[/\\]|[A-Za-z]:[\\/]
        |/(?:[a-z_.-]{3,}\d*|Users|Library)(?:/|$)|/[\w.-]++/[\w./-]+\.[a-z]{2,5}$
        |(?:[a-z\d-]+\.)+(?:com|org|net|io|dev)/|[a-z_-]{3,}/(?:[\w.-]+/)*[a-z_-]{4,}(?:/|$)
        |[\w/\\.@-]+\.(?:json|ya?ml|toml|txt|pem|key|crt|p12|pfx|jks|gpg|pub|env|conf|cfg|ini|xml
          |html?|php|py|js|ts|go|rb|sh|md|png|jpe?g|svg|gif|css|com|org|net|io|local|internal)$)
    |(?P<a_version_or_measure>
        [v^~<>=]*\d+(?:\.[\dx*]+){1,12}(?:[-+ ].*)?$|\d{4}-\d\d-\d\d
        |[\d.]+(?:ms|[smhd%]|px|r?em|[KMG]i)$
        |0x[\da-fA-F]{1,8}[uUL]*$|\#[\da-fA-F]{6};?$)
    |(?P<a_setting_or_type>(?:PBKDF2|PBE|SHA\d++)(?:[Ww]ith|WITH)[A-Z]|PBES2-|Hmac(?:SHA|MD)|(?:AES|RSA)/[A-Z]{3}/|(?:secp|prime)\d{3}[krv]1$
        |(?i:utf-?\d++|latin-?1|iso-8859-\d++|us-ascii)$|ngModel$|(?:hover|focus|active|checked|disabled|before|after|not)[>{(+~:]
        |(?i:(?:idx|uniq)_[\da-f]++$))
    |(?P<a_hash_or_ciphertext>
        (?:[\w.-]++:)?(?:\{S?SHA\}
          |\\?\$++(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*|shiro\d|[PHS])\\?\$)
        |\$\w{1,12}\$[\w=,./]+\$[\w./]{20}|\{[\w@-]{3,}\}|ENC[\[(]|<enc|MASK-|\d\.[\w+/]{22}==\|
        |(?i:(?:hmac-)?sha\d+e?|md5|pbkdf2\w*|scrypt|bcrypt\w*|argon2)[-:$=]|SCRAM-SHA|\$ANSIBLE_VAULT|AQICAH
        |\*[\dA-F]{40}$|md5[\da-f]{32}$|encrypted:|Ag[A-Za-z\d+/]{290})
    |(?P<public_by_design>
        pk_(?:live|test)_|pk-|pub[_-]|phc_|sb_publishable_|pk\.eyJ|(?:sk-)?(?:ssh|ecdsa)-|age1|AAAA[BCE]|-----
        |MII.{3}CC|MII[BC]IjAN|MIGfMA0|MFkwEw|MFwwDQYJ|MCowBQ|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM)
        |0x[\da-fA-F]{40}$|(?:node|disco|m)key:|[ACNOU][A-D][A-Z2-7]{54}$
        |\S++[ ](?:ssh|ecdsa)-\S++[ ]AAAA)
    |(?P<a_translation>(?:.*?(?:\\\\?u(?!00[0-7])[\da-fA-F]{4}|&\#\d{3,5};)){2}
        |[A-Za-z -]*+\\u(?!00[0-7])[\da-fA-F]{4}[A-Za-z -]*$|crwdns\d
        |(?i:(?:\\++x|%)[c-e][\da-f](?:(?:\\++x|%)[89ab][\da-f]){1,2}(?:[ +]|%20)?){2,}+$)
    |(?P<too_short>(?:\\++(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)){1,3}+\W*$)
    |(?P<left_to_the_jwt_rule>eyJ[\w-]+\.eyJ[\w=-]+(?:\.[\w-]*)?$)
    """
)
_ID_SHAPE = quick(
    r"(?P<pgp_key_id>[\dA-F]{40}|[\dA-F]{16})$|(?P<hexadecimal>(?:0x)?(?:[\da-f]+|[\dA-F]+))$"
    r"|(?P<uuid>(?:[a-z][A-Za-z\d]{0,15}+[:_-]){0,3}(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}))$"
    # An identifier has no long piece, however odd its letters.
    r"|(?P<short_pieces>(?:[^_.:-]{0,9}+[_.:-])++[^_.:-]{0,9}$|[a-z_]{3,}=[^=]"
    r"|.{0,46}[^\w+/.:~|%=\\-].{0,20}$)"
)
_TOKEN_TEXT = quick(r"[\w.-]+$")
_LONG_NUMBER = quick(r"(?<=\d{3})\d+")
_SYMBOL = quick(r"[!@#$%^&*+~]|[=?].")
_DOTTED_WORDS = quick(r"(?:[A-Za-z][a-z]++\.){3,}+[A-Za-z][a-z]++$")
_SYMBOL_INSIDE = quick(r".[^\w.:/-].")  # as no identifier has, however odd its letters
_PUNCTUATION = quick(r"""[\\|<>()\[\]{}/:;,"`].|\|$""")
_DOTTED_TYPE = (
    r"(?:[a-z]{2,12}\.)+[A-Z][A-Za-z]{2,}$"
    r"|[A-Za-z_-]{2,}\d?(?:\.[A-Za-z_-]{2,}\d?)+[.:][A-Za-z_-]{2,}$"
)
_IDENTIFIER = quick(_DOTTED_TYPE + r"|[a-z]{2,}(?:[A-Z][a-z]{3,})++[A-Z]{2,4}$")
_CODE = quick(
    r"[A-Z\d]+_[A-Z\d_-]+$|[-_]|[a-z_]+=|[\w.]+(?:\(.*\)|\[.*\]);?$|\w+::?[A-Za-z:]+$|\+\w+\+$"
    r"|[a-z]+\|[a-z]|V\d(?:alpha|beta)?\d?(?:[A-Z]+[a-z]+){3,}$|#[a-z]+(?:[-_][a-z]+)+$"
    r"|[a-z_/]+#[a-z_]+$|[\w\\]+Controller[@#:]|"
    + _DOTTED_TYPE
    + r"|\\[\da-f]{4}$|.*\+(?:jwt|json|xml)$|[A-Za-z_]\w*\??[,;]$|\D*[:.]$|.*:$"
)
# What programs fill in, join and escape. People put none of this in a password.
_MACHINE_TEXT = quick(
    r"""(?x)([#@%!])\1++[A-Za-z]|\w+(?::[\w.-]+){2,}+(?![^\w])|\d+:\d+$|:[A-Z_]+$|[A-Z_]+=\w|[?&]\w+=
    |\w+\)$|\w+\(\d+\),|/[A-Za-z]+/\w|[A-Z_]+(?:,[A-Z_]+)++$|[\w.-]+,[a-z]{3,}=\w
    |.*?(?:\$\(|\)\.\w|%[A-Z_]{3,}%|\{[$\d][\w!]*\}|\.(?:png|svg|gif|jpg)\?|(?:\\(?:x[\da-f]{2}|\d{3}).*?){2})"""
)
# Not a number of bits, nor a version's single digit, as identifiers have.
_WORDS_AND_NUMBER = quick(
    r"(?=.{8})(?:[A-Za-z][a-z]++[!#$&*+@]?){1,3}+(?!(?:16|32|64|128|256|384|512)(?!\d))\d{2,4}+"
    r"[!#$&*+@]?(?:[A-Za-z][a-z]*+){0,2}+[!#$%&*+?@]{0,2}$"
)
_COUNTING_SUFFIX = quick(r"[a-z]+(?:1|12|123|1234|12345|123456)$")  # as local defaults have
_SUBJECTS = (
    "passe",
    "sandi",
    "secret",
    "token",
    "key",
    "credentials",
)  # and each word for a password
_CJK = "\u2e80"  # no password field takes these scripts
_LEET = str.maketrans("@4310$5", "aaeioss")


def value_features(value: str) -> tuple[str, ...]:
    """The features of `value`, or the one that vetoes it."""
    if len(value) < _SHORTEST:
        return ("too_short",)
    syntax = _SYNTAX.match(value)
    if match := syntax if syntax and not is_scrambled(value) else _NOT_SECRETS.match(value):
        return (str(match.lastgroup),)
    if spells_placeholder(value) and any(map(value.lower().__contains__, WORDS.never_real)):
        return ("a_placeholder",)
    if value[:7] in WORDS.published:
        return ("a_published_example",)
    shape = match.lastgroup if (match := _ID_SHAPE.match(value)) else None
    # Dates and serial numbers would pass for random, so only a number's start counts.
    bits = surprise(value if shape and shape != "short_pieces" else _LONG_NUMBER.sub("", value))
    if (bits < len(value) and is_filler(value)) or _is_counting(value, shape):
        return ("filler",)
    features = _random_features(value, bits, shape) or _chosen_features(value, bits)
    if "like_code" in features and _SYMBOL_INSIDE.search(value) and has_random_symbols(value):
        return "mixed", "slightly_random", "complex"
    return ("short", *features) if len(value) < _SHORT else features


def _is_counting(value: str, shape: str | None) -> bool:
    """As the bytes 00 01 02 of a test vector do."""
    value = value.removesuffix("\n")  # a shape may end before one
    if shape not in ("hexadecimal", "pgp_key_id") or len(value) % 2 or len(value) < 16:
        return False
    data = bytes.fromhex(value.removeprefix("0x"))
    steps = {data[at + 1] - data[at] for at in range(len(data) - 1)}
    return len(steps) * 4 < len(data) - 4


def _random_features(value: str, bits: int, shape: str | None) -> tuple[str, ...]:
    """The features of a value that a program generated. There are none for any other."""
    if shape and shape != "short_pieces":
        bits = max(bits, _RANDOM_BITS, len(value))  # hexadecimal digits spell few words
    if bits < _RANDOM_BITS or len(value) < _SHORT or value.isdigit() or not value.isascii():
        return ()
    if " " in value and bits < len(value) * 0.6:
        return ()
    if bits < _VERY_RANDOM_BITS or len(value) < 12:
        level = "random"
    else:
        level = "long_and_random" if len(value) >= _LONG else "very_random"
    if level == "random" and (_is_stock(value) or _IDENTIFIER.match(value)):
        return ()
    if shape == "short_pieces" and bits >= len(value) >= 12 and _TOKEN_TEXT.match(value):
        return (level,)
    if shape == "pgp_key_id":
        return level, "hexadecimal", shape
    if shape == "short_pieces" and _SYMBOL.search(value):
        return level, shape, "with_symbols"
    return (level, shape) if shape else (level,)


def _chosen_features(value: str, bits: int) -> tuple[str, ...]:
    """The features of a value that a person may have thought up."""
    lowered = value.lower()
    if value.isdigit():
        if len(value) >= _LONG_NUMBER_DIGITS:
            return "number", "slightly_random", "long_number"
        return ("number", "slightly_random") if len(value) > _SHORT else ("number",)
    is_label = value.istitle() and lowered in WORDS.password
    if is_label or lowered.rstrip("!?") in WORDS.ordinary or lowered in WORDS.technical:
        return ("a_setting_or_type",)
    pieces = [piece.lower() for piece in PIECES.findall(value)]
    has_digit = any(map(str.isdigit, pieces)) and _has_own_digit(lowered)
    has_symbol = _SYMBOL.search(value) is not None
    is_stock = _is_stock(value)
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
    has_credential = not WORDS.credential.isdisjoint(pieces)
    found = {
        "phrase" if is_phrase else "mixed" if is_mixed else "plain": True,
        "slightly_random": value.isascii() and not (is_words or is_stock or is_title),
        "complex": is_complex and not is_stock and len(pieces) < 4 + 4 * (not is_phrase),
        "like_password": not (one_case or is_stock) and _WORDS_AND_NUMBER.match(value),
        "counting_suffix": _COUNTING_SUFFIX.match(value),
        "long_phrase": is_long and is_phrase,
        "separated_words": is_separated
        and not (has_digit or has_symbol)
        and (has_credential or not is_long),
        "capitalised_word": is_title,
        "capitals": bits < 0 and value.isalpha() and value.isupper(),
        "punctuated": is_words and not (is_phrase or is_complex) and _is_punctuated(value, pieces),
        "camel_case": value.isalpha() and value[0].islower() and not one_case,
        "credential_word": has_credential or (is_stock and _names_itself(lowered)),
        "stock_with_number": is_stock and not (is_complex and len(value) > 11),
        "placeholder_word": not WORDS.placeholder.isdisjoint(pieces),
        "starts_with_placeholder": not WORDS.placeholder.isdisjoint(pieces[:1]),
        "like_code": not (is_phrase or (is_diceware and _DOTTED_WORDS.match(value)))
        and (_CODE.match(value) or _MACHINE_TEXT.match(value)),
        "sentence": is_phrase and _is_sentence(value, pieces, is_stock),
        "function_word": is_phrase and not WORDS.function_words.isdisjoint(pieces),
        "not_ascii": not value.isascii() and (is_phrase or not has_digit or max(value) > _CJK),
    }
    return tuple([feature for feature, is_there in found.items() if is_there])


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
    is_about_secrets = is_stock or any(
        word in _SUBJECTS or word in WORDS.password for word in pieces
    )
    is_punctuated = value.endswith((".", ":", " ", "?")) or ", " in value
    return is_about_secrets or is_punctuated or not WORDS.ordinary.isdisjoint(pieces)


def _names_itself(lowered: str) -> bool:
    return any(map(lowered.__contains__, ("pass", "secret", "hunter")))


def _is_stock(value: str) -> bool:
    """Stock words, perhaps in leetspeak or with a short or regular number."""
    spellings = value, value.rstrip("0123456789!").translate(_LEET)
    letters = {"".join(filter(str.isalpha, spelling.lower())) for spelling in spellings}
    if not any(map(is_made_of_stock_words, letters)):
        return False
    numbers = [piece for piece in PIECES.findall(value) if piece.isdigit()]
    return len(numbers) < 4 and all(len(number) < 5 or is_filler(number) for number in numbers)
