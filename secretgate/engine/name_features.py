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
    *("password", "passwd", "passphrase", "secret", "token", "key", "sessid", "sessionid"),
    *("passwort", "kennwort", "wachtwoord", "salasana", "passord", "schluessel", "sandi", "pwd"),
)
_OF_SEVERAL_WORDS = ("passe", "khau", "laluan")  # the ends of foreign names in ASCII
_OWNER_ENDS = ("root", "admin", "store", "srckey", "destkey")  # mysqlrootpw, srcstorepass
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
    is_lookup = promise == TOKEN_NAME and _is_lookup(before, word)
    if is_lookup and not is_variable and not _is_parameter(name, before, after):
        return ()
    if promise == TOKEN_NAME and is_variable and before and word == "token":
        promise = SECRET_NAME
    is_key = promise == TOKEN_NAME and word.endswith(("key", "keys")) and after in ([], ["value"])
    is_owned = "_" in name or not WORDS.owners.isdisjoint(before[-1:])
    is_kubernetes_secret = name.endswith("Secret") and WORDS.strong.isdisjoint(before[-1:])
    other_words = set(after) - WORDS.qualifiers - WORDS.owners
    found = {
        "doubtful_name": (is_lookup and is_variable) or _is_doubtful(name, before, word, after),
        "abbreviated_name": word in _ABBREVIATIONS and not is_owned,
        "name_goes_on": other_words and WORDS.whose.isdisjoint(after),
        "time_name": before[:1] == ["last"] and len(before) > 1,
        "head_first": word in WORDS.head_first,
        "message_name": not WORDS.message.isdisjoint(before),
        "key_name": is_key and (not is_variable or word == "keys"),
        "bare_key_name": is_key and not before and word.startswith("key"),
        "kubernetes_name": is_kubernetes_secret or name.endswith(("secretKey", "SecretKey")),
        "pgp_key_name": word == "signingkey" or (before[-2:], word) == (["gpg", "signing"], "key"),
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
            return None if _is_harmless_compound(first, ending) else _promise(ending, first)
    owner = word.removesuffix("pass").removesuffix("pw")
    is_owned = owner in WORDS.owners or owner.endswith(_OWNER_ENDS)
    return PASSWORD_NAME if owner != word and is_owned else None


def _is_harmless_compound(first: str, ending: str) -> bool:
    """As `hashedpassword`, `resetpassword`, `pagetoken` and `sortkey` are."""
    if first in WORDS.never or first.endswith("public"):
        return True
    if first in WORDS.actions:
        return ending != "secret"
    if first in WORDS.keyed:
        return ending == "key"
    return first in WORDS.harmless and ending in ("key", "token")


def _names_something_else(name: str, promise: str, before: list[str], after: list[str]) -> bool:
    """Whether the words around the secret word veto it: PASSWORD_FILE, nextPageToken."""
    if "1Password" in name or "_PSK_WITH_" in name:  # a product, or a cipher suite
        return True
    if not WORDS.about.isdisjoint(after):
        return True
    if "existingSecret" in name:  # a Helm chart's name for a Secret, or for an entry of one
        return True
    if not WORDS.never.isdisjoint(before[-1:]) and not _starts_field(name, after):
        return True
    is_published = "public" in before or "publishable" in before
    if is_published and promise != PASSWORD_NAME and "secret" not in name.lower():
        return True
    if promise in (PASSWORD_NAME, SECRET_NAME) or _is_parameter(name, before, after):
        return False
    return "srf" in name.lower() or not WORDS.harmless.isdisjoint(before[-2:])


def _is_lookup(before: list[str], word: str) -> bool:
    """As `cache_key` is, though not `repo_token`."""
    return word != "token" and not WORDS.keyed.isdisjoint(before[-2:])


def _is_doubtful(name: str, before: list[str], word: str, after: list[str]) -> bool:
    """Whether it mostly names something else, as TOKEN_HEADER and `resetPassword` do."""
    if not WORDS.whose.isdisjoint(after):
        return [word, *after] != ["auth", "code"]  # as mail providers call a password
    if " " in name and word != "key":
        return False  # a verb, as in "use password: ...". But a cache is "restored from key: ...".
    return not WORDS.actions.isdisjoint(before[-1:]) and not _starts_field(name, after)


def _starts_field(name: str, after: list[str]) -> bool:
    """Whether a dot stands right before the secret word."""
    return len(words_of(name.rpartition(".")[2])) == len(after) + 1


def _is_parameter(name: str, before: list[str], after: list[str]) -> bool:
    """As `req.query.key` is."""
    return before[-1:] in (["query"], ["request"]) and _starts_field(name, after)
