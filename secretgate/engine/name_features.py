"""The features of a value's name. patterns/evidence/weights.toml explains and weighs them."""

from __future__ import annotations

from secretgate.engine.evidence import PASSWORD_NAME, SECRET_NAME, TOKEN_NAME, Features
from secretgate.engine.prefilter import fold
from secretgate.rules.words import WORDS, words_of

VAGUE_NAME, ID_NAME = "vague_name", "id_name"
_MOST_WORDS = 16  # more are random text that happens to end in a keyword
_REMEMBERED = 4096
_features: dict[str, Features] = {}
_GLUED = (
    *("password", "passwd", "secret", "token", "key", "sessid", "sessionid"),
    *("passwort", "kennwort", "wachtwoord", "salasana", "passord"),
)
_OF_SEVERAL_WORDS = ("passe", "sandi", "khau", "laluan")  # the ends of foreign names in ASCII
_OWNER_ENDS = ("root", "admin", "store", "srckey", "destkey")  # mysqlrootpwd, srcstorepass
_ABBREVIATIONS = ("pass", "pwd", "pw")


def name_features(name: str) -> Features:
    """What `name` promises of its value comes first. There are none if it names no secret."""
    try:
        return _features[name]
    except KeyError:
        if len(_features) > _REMEMBERED:
            _features.clear()
        features = _features[name] = _name_features(name)
        return features


def _name_features(name: str) -> Features:
    words = words_of(_in_english(name).replace("auth0", "").replace("AUTH0", ""))  # a vendor
    if words[-2:] == ["secret", "id"] and "vault" in words:
        return (TOKEN_NAME,)
    for index in reversed(range(len(words) if len(words) <= _MOST_WORDS else 0)):
        if promise := _promise(words[index], words[index - 1] if index else ""):
            break
    else:
        return ()
    before, word, after = words[:index], words[index], words[index + 1 :]
    if _names_something_else(name, promise, before, after):
        return ()
    is_variable = name.isupper() and len(name) > 4
    if promise == TOKEN_NAME and is_variable and before and word == "token":
        promise = SECRET_NAME
    is_key = promise == TOKEN_NAME and word.endswith(("key", "keys")) and not after
    is_owned = "_" in name or not WORDS.owners.isdisjoint(before[-1:])
    is_kubernetes_secret = name.endswith("Secret") and WORDS.strong.isdisjoint(before[-1:])
    other_words = set(after) - WORDS.qualifiers - WORDS.owners
    found = {
        "abbreviated_name": word in _ABBREVIATIONS and not is_owned,
        "name_goes_on": other_words and words[-2:] != ["auth", "code"],
        "message_name": not WORDS.message.isdisjoint(before),
        "key_name": is_key and (not is_variable or word == "keys"),
        "bare_key_name": is_key and not before and word.startswith("key"),
        "kubernetes_name": is_kubernetes_secret or name.endswith(("secretKey", "SecretKey")),
        "pgp_key_name": word == "signingkey",
        "signature_name": word == "signature" and WORDS.signed_by_secret.isdisjoint(before),
        "request_id_name": words == ["client", "token"],
        "passphrase_name": word == "passphrase",
        "variable_name": is_variable,
    }
    return promise, *[feature for feature, is_there in found.items() if is_there]


def _in_english(name: str) -> str:
    """`name`, with another language's word for a password or a secret put into ours."""
    lowered = fold(name).replace(" ", "")
    if name.isascii() and not any(map(lowered.__contains__, _OF_SEVERAL_WORDS)):
        return name
    for english in ("password", "secret", "token"):
        for word in getattr(WORDS, f"foreign_{english}"):
            if word in lowered:
                return lowered.replace(word, f"_{english}_")
    return name


def _promise(word: str, previous: str) -> str | None:
    if word in WORDS.password or (word == "word" and previous == "pass"):
        return PASSWORD_NAME
    if word in WORDS.secret:
        return SECRET_NAME
    if word in WORDS.token:
        return SECRET_NAME if previous in WORDS.strong and word in ("key", "token") else TOKEN_NAME
    if word in WORDS.vague:
        return VAGUE_NAME
    if word in WORDS.ids:
        return ID_NAME
    for ending in _GLUED:  # PGPASSWORD, appsecret, authtoken
        if word.endswith(ending):
            first = word.removesuffix(ending)
            is_harmless = first in WORDS.never or (len(ending) < 6 and first in WORDS.harmless)
            is_harmless = is_harmless or first.endswith("public")
            return None if is_harmless else _promise(ending, first)
    owner = word.removesuffix("pass").removesuffix("pwd").removesuffix("pw")
    is_owned = owner in WORDS.owners or owner.endswith(_OWNER_ENDS)
    return PASSWORD_NAME if owner != word and is_owned else None


def _names_something_else(name: str, promise: str, before: list[str], after: list[str]) -> bool:
    """Whether the words around the secret word veto it: PASSWORD_FILE, nextPageToken."""
    if "1Password" in name or "_PSK_WITH_" in name:  # a product, or a cipher suite
        return True
    if not WORDS.about.isdisjoint(after) and not name.lower().replace("_", "").endswith("authcode"):
        return True
    if "existingSecret" in name:  # a Helm chart's name for a Secret, or for an entry of one
        return True
    starts_field = len(words_of(name.rpartition(".")[2])) == len(after) + 1
    if not starts_field and not WORDS.never.isdisjoint(before[-1:]):
        return True
    if promise != PASSWORD_NAME and ("public" in before or "publishable" in before):
        return True
    is_parameter = starts_field and before[-1:] in (["query"], ["request"])  # req.query.key
    if promise in (PASSWORD_NAME, SECRET_NAME) or is_parameter:
        return False
    return "srf" in name.lower() or not WORDS.harmless.isdisjoint(before[-2:])
