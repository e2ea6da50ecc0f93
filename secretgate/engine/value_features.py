"""The features of a value by itself. patterns/evidence/weights.toml explains and weighs them."""

from __future__ import annotations

from secretgate.engine.chosen_values import (
    IDENTIFIER,
    SYMBOL,
    chosen_features,
    is_stock_value,
)
from secretgate.rules.entropy import has_random_symbols, is_filler, is_scrambled, surprise
from secretgate.rules.pattern import quick
from secretgate.rules.words import WORDS, spells_placeholder

SAMPLE = 300  # characters of a value that are looked at
_FEW_SYMBOLS = 30  # base64 of that length has about 5
_SHORTEST, _SHORT, _LONG = 4, 8, 20
_WORDS_BITS, _RANDOM_BITS, _VERY_RANDOM_BITS = -3, 11, 20
# A generated password can look like one of these by chance.
_SYNTAX = quick(
    r"""(?x)
    (?P<a_reference>
        (?:[\\`]?\$(?:[A-Z_][A-Z\d_]*|[a-z_]*\d?(?:[A-Z][a-z]+)*)(?:[-.:/\[$\\{;,].*)?
          |%[\w.():-]+%|@[\w.]+@|![A-Z_]+!|\#[A-Z_]+\#|__\w+__|[:@*&!][a-z_.]+(?:[A-Z][a-z]+)*|\*[a-z]+[_-][a-z\d_-]+
          |[<\[({].*[>\])}]|\(\(.*|<[a-z/?!].*)$
        |\\?[$\#%]?[{(`](?:[{%\s]|[\w.:/-]*$)|<%|.*[$\#%][{(]$|&(?:\#|lt;)|@[A-Za-z.]{4,}\(
        |.*?(?:[$\#]\{[A-Za-z_][^{}]+\}|\$\([A-Za-z_]{3,}[ )]|\{\{[ .\w]{3}|<%=|\{%[ ]
          |%\(\w+\)[sdr]|\\\(\w|<[A-Za-z_ -]{3,}>|\$[A-Z]+_[A-Z]{2}
          |\{(?:[a-z_.\[\]]{3,}|[A-Z_]{3,}|[a-z]+[A-Z][a-z]\w+|[a-z]\w{2,}:\d+|\d?)\})
        |(?:.*\W)?%(?:\[\d+\]|\d\$)?[-\d.]*[sdvqr](?:\W.*)?$)
    |(?P<a_pattern>\^.*[$*+\]]|\.?//[\w*]+\[
        |.*?(?:\[\^|\[[aA0]-[zZ9fF]|\\[dwsDWS][+*{]|\(\?[:=!i]|\.\*(?:\W|$)))
    """
)
_NOT_SECRETS = quick(
    r"""(?x)
    (?P<a_reference>
        \\?\$[{(]|%\{|%[a-z][\w.]++\(|\{\{|\$[Ee]nv:|[\\`]?\$(?:[a-z_]++|(?:[A-Z][a-z]{2,})++|[a-z]{2}[A-Za-z\d]*+_[a-z]{2,}+)$|\.Values\.
        |\$[A-Za-z]\w*(?i:pass|passwd|password|pwd|secret|token)\d?(?:[/|\#@]g?)?$
        |\$[a-z][a-z\d-]*+:[a-z._-]+$|\#/\w+/|os\.environ\W|@Microsoft\.|@[A-Z][a-z]++(?:\.[A-Z][A-Za-z]++)++$|@@[A-Z]++:|function\(
        |[a-z][\w.]{3,}+\([bfr]?["']|[a-z]++[ ][^|]++\|[ ][a-z]
        |[\u00ab\u2039\u27e6\u27e8\u3008\u300a\u3010]
        |(?:vault|env|file|ref\+\w+|secret|SECRET|ssm|keyring|op|arn|urn|classpath|credential|workspace|npm
          |github):)
    |(?P<a_pattern>\.\*[/|\#@]\w{3})
    |(?P<a_mask>
        .*?(?:\*{3}|[xX]{5}|\.{3}|\#{4}|\u2026|\u2022)
        |(?:.*[\W_])?[xX]{3,}(?:[\W_].*)?$|\W*$|\*\*[A-Za-z]++\*\*$)
    |(?P<a_path_or_address>
        [a-z][a-z\d+.-]*://|unix:|jdbc:|\*+/|(?:[a-z][a-z\d._-]*|[\d.]{7,}|\[[\da-f:]+\]):\d{2,5}(?:/\S*)?$
        |[a-z][a-z_.+-]{2,}+@(?:[a-z][a-z-]++\.)++[a-z]{2,6}$
        |(?:~|\.\.?|@)[/\\]|[a-z]++/$|[A-Za-z]:[\\/]
        |/(?:[a-z_.-]{3,}\d*|Users|Library)(?:/|$)|/[\w.-]++/[\w./-]+\.[a-z]{2,5}$
        |(?:[a-z\d-]+\.)+(?:com|org|net|io|dev)/|[a-z_-]{3,}/(?:[\w.-]+/)*[a-z_-]{4,}(?:/|$)
        |[\w/\\.@-]+\.(?:json|ya?ml|toml|txt|pem|key|crt|p12|pfx|jks|gpg|pub|env|conf|cfg|ini|xml
          |html?|php|py|js|ts|go|rb|sh|md|png|jpe?g|svg|gif|css|com|org|net|io|local|internal)$)
    |(?P<a_version_or_measure>
        [v^~<>=]*(?:\d:)?\d+(?:\.[\dx*]+){1,12}(?:[-+ ].*|,[<>!=].*)?$|\d{4}-\d\d-\d\d
        |[\d.]+(?:ms|[smhd%]|px|r?em|[KMG]i)$
        |0x[\da-fA-F]{1,8}[uUL]*$|\#(?:[\da-fA-F]{3}){1,2};?$)
    |(?P<a_setting_or_type>(?:PBKDF2|PBE|SHA\d++)(?:[Ww]ith|WITH)[A-Z]|PBES2-|Hmac(?:SHA|MD)|(?:AES|RSA)/[A-Z]{3}/|(?:secp|prime)\d{3}[krv]1$
        |(?i:utf-?\d++|latin-?1|iso-8859-\d++|us-ascii)$|ngModel$|(?:hover|focus|active|checked|disabled|before|after|not)[>{(+~:]
        |(?i:(?:idx|uniq|fk|pk|uq|rel)_[\da-f]{1,27}$|(?:aes|camellia|aria|des)(?:[-_]?(?:\d{3}|ede3?))?[-_]?(?:cbc|cfb\d?|ctr|ecb|gcm|ofb)$)
        |(?:[A-Z][a-z]++)*V\d(?:(?:alpha|beta)\d)?(?:[A-Z]++[a-z]++\d?){3,}+[A-Z]*$
        |(?:[A-Z]{1,5}+[a-z]{2,}+\d?){8,}+[A-Z]*$
        |(?:Ctrl|Cmd|Alt)\+[A-Z]|(?:true|false)[/,;|][a-z]|X(?:-[A-Z][A-Za-z]++){2,}+$)
    |(?P<a_hash_or_ciphertext>
        (?:[\w.-]++:)?(?:\{S?SHA\}|\((?:MD5|SHA\d*)\)
          |\\?\$++(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*|shiro\d|[PHS])\\?\$)
        |\$[\w-]{1,16}\$[\w=,./$]+\$[\w./]{20}|\{[\w@-]{3,}\}|ENC[\[(]|EJ\[1:|[\w.-]++@sha256:|<enc|MASK-|\d\.[\w+/]{22}==\|
        |(?i:(?:hmac-)?sha\d+e?|md5|pbkdf2\w*|scrypt|bcrypt\w*|argon2)[-:$=]|SCRAM-SHA|\$ANSIBLE_VAULT|AQICAH
        |\*[\dA-F]{40}$|md5[\da-f]{32}$|encrypted:|Ag[A-Za-z\d+/]{290})
    |(?P<public_by_design>
        pk_(?:live|test)_|pk-|pub[_-]|phc_|sb_publishable_|pk\.eyJ|(?:sk-)?(?:ssh|ecdsa)-|age1|AAAA[BCE]|-----
        |MII.{3}CC|MII[BC]IjAN|MIGfMA0|MFkwEw|MFwwDQYJ|MCowBQ|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM)
        |0x[\da-fA-F]{40}$|(?:node|disco|m)key:|[ACNOU][A-D][A-Z2-7]{54}$
        |\S++[ ](?:ssh|ecdsa)-\S++[ ]AAAA)
    |(?P<a_translation>(?:.*?(?:\\\\?u(?!00[0-7])[\da-fA-F]{4}|&\#\d{3,5};)){2}
        |[A-Za-z -]*+\\++u(?!00[0-7])[\da-fA-F]{4}[A-Za-z -]*$|crwdns\d
        |(?i:(?:\\++x|%)[c-e][\da-f](?:(?:\\++x|%)[89ab][\da-f]){1,2}(?:[ +]|%20)?){2,}+$)
    |(?P<too_short>(?:\\++(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)){1,3}+\W*$)
    |(?P<left_to_the_jwt_rule>eyJ[\w-]+\.eyJ[\w=-]+(?:\.[\w-]*)?$
        |eyJ(?:hbGci|0eXAi|raWQi)[\w-]{12,60}+(?:\.[<a-z_>-]{0,16}+\d?){0,2}$)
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
_SNAKE_CASE = quick(r"[a-z]{2,9}+\d?(?:_[a-z]{2,9}+\d?){2,}+$")
_CAMEL_CASE = quick(r"(?P<words>(?:[A-Z]{0,8}+[a-z]{2,}+){3,}+)\w{0,8}$")
_WORD = quick(r"[A-Z]?[a-z]{2,}+")
_LONG_NUMBER = quick(r"(?<=\d{3})\d+")
_SYMBOL_INSIDE = quick(r".[^\w.:/-].")  # as no identifier has, however odd its letters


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
    features = _random_features(value, bits, shape) or chosen_features(value, bits)
    may_be_chance = "like_code" in features or "placeholder_word" in features
    if may_be_chance and _SYMBOL_INSIDE.search(value) and has_random_symbols(value):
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


def _is_name(value: str) -> bool:
    """As `dhcp_srvr1_ip` and `SignJWTWithSPKey` are, whose abbreviations would pass for random."""
    if camel := _CAMEL_CASE.match(value):
        words = " ".join(_WORD.findall(camel["words"]))
        return len(words) * 2 > len(value) and surprise(words) < _WORDS_BITS
    return _SNAKE_CASE.match(value) is not None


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
    if level == "random" and (is_stock_value(value) or IDENTIFIER.match(value)):
        return ()
    if len(value) == SAMPLE and len(SYMBOL.findall(value)) > _FEW_SYMBOLS:
        return level, "packed_data"
    if _is_name(value):
        return level, "short_pieces"
    if shape == "short_pieces" and bits >= len(value) >= 12 and _TOKEN_TEXT.match(value):
        return (level,)
    if shape == "pgp_key_id":
        return level, "hexadecimal", shape
    if shape == "short_pieces" and SYMBOL.search(value):
        return level, shape, "with_symbols"
    return (level, shape) if shape else (level,)
