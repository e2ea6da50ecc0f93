"""Which values of the user's own files are secrets, and which are safe to hunt everywhere.

The rules must doubt a value, since any text may be code. In a source, a value is a value.
"""

from __future__ import annotations

from secretgate.engine.known_pieces import SHORTEST_PIECE
from secretgate.engine.known_value import ENTRY, PIECES, WHOLE
from secretgate.engine.search import Span
from secretgate.engine.variables import is_distinctive, secret_in
from secretgate.inventory.public_names import comparable
from secretgate.rules.entropy import is_filler, is_random, surprise
from secretgate.rules.pattern import quick
from secretgate.rules.words import WORDS, is_made_of_stock_words, spells_placeholder, words_of

_SHORTEST_HUNTED, _SHORTEST_UNNAMED = 8, 16
_RANDOM_NAME_BITS = 7
_MANY_SYMBOLS = 3
# For asking about a value that has no name, and about a name whatever its value.
_ANY_PASSWORD, _ANY_TOKEN = "password", "token"
_ANY_SECRET = "".join([f"{letter}{n}" for n, letter in enumerate("qZxJkVwQzXjK")])
# How people name databases, users and hosts: `shop_dev`, `MyShop2`, `k8s-db`.
_NAME = quick(
    r"(?:(?:[A-Z]{2,}+|[a-z]++\d[a-z]++|[a-z]*+(?:[A-Z][a-z]{2,}+)*+)\d*+(?:[-_. ]|!?\Z))++"
)
_GENERATED_KEY = quick(r"(?=.*[g-z])(?=.*[G-Z])(?=.*\d)[A-Za-z\d+/]{24,200}={0,2}")
_ODD_CASE = quick(r"[a-z][A-Z](?![a-z])|[A-Z]{2}[a-z]|[a-z][A-Z][a-z]?[A-Z]")
_SYMBOL = quick(r"[^\w .-]")
_ADDRESS = quick(r"://|\.[a-z]{2,}(?:[:,/]\w*)?\Z")
# Where a secret store keeps the value: `vault:secret/data/db#password`, `ssm:/shop/db`.
_STORE_PATH = quick(r"[a-z+-]{3,}:/?[a-z][a-z_-]*(?:/[a-z][a-z_-]*)+(?:#\w+)?")
_LOGIN = quick(r"[\w.+-]+@(?:[a-z\d-]+\.)+[a-z]{2,}(?:/\w+)?:")  # an address before its password
_PLAIN_WORD = quick(r"(?![A-Z]+_)[^\W_][\w!@.-]{2,}[^\W_]!?")
# What makes a value with symbols a template, an address, a path or a list, and no password.
_STRUCTURE = quick(
    r"\s|\$[{(]\w+[-:})]|\{\{|://|\.\.\.|^[~.]*/\w+/|^[A-Z]:\\\w+\\|^\$[A-Z_\d]+$|^[{\[]\""
    r"|^[\W_]*$|^[<{%\[(][\w:|-]+[>}%\])]$|^[A-Z@][\w.]{2,}[\[(].*[\])]$|^[\w.:/+=,@-]*$"
)


def secret_span(name: str, value: str) -> Span | None:
    """As `secret_in`, but a generated password may also look like a reference or like code."""
    name = name or _ANY_PASSWORD
    if ":" in value and _STORE_PATH.fullmatch(value):
        return None
    login = _LOGIN.match(value) if "@" in value else None
    if login and is_secret_name(name) and secret_in(_ANY_PASSWORD, value[login.end() :]):
        return login.end(), len(value)
    if span := secret_in(name, value):
        return span
    if _ends_like_secret(name) and is_unnamed_secret(value):
        return 0, len(value)
    if len(value) < _SHORTEST_HUNTED or _STRUCTURE.search(value) or is_filler(value):
        return None
    letters = "".join(filter(str.isalnum, value))
    is_generated = surprise(letters) > 0 or _has_many_symbols(value)
    return (0, len(value)) if is_generated and is_secret_name(name) else None


def _ends_like_secret(name: str) -> bool:
    """In an API's answer a `sync_token` marks a page. In a source, SYNC_TOKEN is a secret."""
    words = words_of(name)
    is_telegram = words[-2:] == ["api", "hash"]
    is_secret = is_telegram or not WORDS.ends_of_own_secrets.isdisjoint(words[-1:])
    return is_secret and WORDS.not_own_secrets.isdisjoint(words)


def is_secret_name(name: str) -> bool:
    return secret_in(name, _ANY_SECRET) is not None


def is_unnamed_secret(value: str) -> bool:
    """Whether a value is one in a file of secrets, although its name says nothing."""
    is_long = len(value) >= _SHORTEST_UNNAMED
    return is_long and is_random(value) and secret_in(_ANY_PASSWORD, value) is not None


def is_key_under_dull_name(name: str, value: str) -> bool:
    """As in `MISTRAL=...`. Ids are mostly hexadecimal or prefixed, or their names say so."""
    if not _GENERATED_KEY.fullmatch(value):
        return False
    words = words_of(name)
    lists = WORDS.of_names, WORDS.modifiers, WORDS.ids, WORDS.identified
    return all(listed.isdisjoint(words) for listed in lists) and is_unnamed_secret(value)


def is_random_member(value: str) -> bool:
    """Whether part of a secret is unpredictable, and long enough to have pieces."""
    is_word = len(value) >= SHORTEST_PIECE and not _ADDRESS.search(value)
    return is_word and is_random(value) and secret_in(_ANY_TOKEN, value) is not None


def is_ordinary_password(name: str, value: str) -> bool:
    """No rule would call `shop_dev` a secret, but in the user's own file it is the password."""
    words = words_of(name)
    if not words or words[-1] not in WORDS.password or not WORDS.modifiers.isdisjoint(words):
        return False
    is_placeholder = spells_placeholder(value) or not WORDS.placeholder.isdisjoint(words_of(value))
    is_setting = value.lower() in WORDS.ordinary or value.lower() in WORDS.credential
    return bool(_PLAIN_WORD.fullmatch(value)) and not is_placeholder and not is_setting


def is_unusual(secret: str) -> bool:
    """Whether it will not turn up by chance."""
    if len(secret) < _SHORTEST_HUNTED:
        return False
    is_name, letters = _NAME.fullmatch(secret), "".join(words_of(secret))
    if is_name and letters and is_made_of_stock_words(letters) and not is_random(secret):
        return False
    if is_distinctive(secret):
        return True
    # A short random value can score as low as a word, but is seldom spelled like one.
    if is_name:
        return surprise(secret.rstrip("0123456789!")) >= _RANDOM_NAME_BITS
    is_strong = secret_in(_ANY_TOKEN, secret)  # a name that promises less asks more of a value
    return bool(is_strong or _ODD_CASE.search(secret)) or _has_many_symbols(secret)


def hunt_beside(public: str, secret: str, prefix: int) -> str:
    """How widely an unusual secret can be hunted, without masking one of the `public_names`."""
    own = comparable(secret)
    if own in public:
        return ENTRY
    starts = range(prefix, len(own) - SHORTEST_PIECE + 1)
    return WHOLE if any(own[at : at + SHORTEST_PIECE] in public for at in starts) else PIECES


def _has_many_symbols(value: str) -> bool:
    return len(set(_SYMBOL.findall(value))) >= _MANY_SYMBOLS
