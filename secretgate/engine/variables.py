"""Whether a variable, of the environment or of a settings file, holds a secret."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable

from secretgate.engine.evidence import (
    PASSWORD_NAME,
    SECRET_NAME,
    SETTING,
    TOKEN_NAME,
    weigh,
)
from secretgate.engine.name_features import name_features
from secretgate.engine.search import Span
from secretgate.engine.value_features import SAMPLE
from secretgate.rules.config import Config
from secretgate.rules.keywords import KeywordSpans
from secretgate.rules.pattern import quick
from secretgate.rules.words import PIECES, words_of

_SHORTEST = 4
_SHORTEST_DISTINCTIVE, _SHORTEST_PLAIN = 9, 16
_DISTINCTIVE = frozenset(["long_and_random", "very_random", "random", "complex"])
# These words name many harmless things in code, but a secret among variables.
_SECRET_IN_VARIABLES = {
    "salt": ("token_name",),
    "pepper": ("token_name",),
    "mnemonic": ("password_name", "passphrase_name"),
}
_EMBEDDED_PASSWORD = quick(
    r"://[^\s/:]*:(?P<in_url>\S+)@|(?i:password|pwd)=(?P<in_list>[^\s;&]+)"
    r"|^[\w.-]+:(?P<in_dsn>\S+)@(?:tcp|unix)\("
)


def candidates(variables: Iterable[tuple[str, str]], config: Config) -> list[tuple[str, str]]:
    """The (name, value) pairs that are worth giving to `secret_in`.

    This loads no word list and no pattern, so a clean call can afford it.
    """
    pairs = [pair for pair in variables if len(pair[1]) >= _SHORTEST]
    names, starts = "", []
    for name, _ in pairs:
        starts.append(len(names))
        names += name.upper() + "\n"
    keywords: KeywordSpans = {}
    if config.keywords:
        config.keywords.add_spans(keywords, names)
    named = {
        bisect_right(starts, start) - 1
        for number, spans in keywords.items()
        if config.rule_at(number).matcher in ("named", "phrase")
        for start, _ in spans
    }
    return [pair for n, pair in enumerate(pairs) if n in named or _may_embed_password(pair[1])]


def secret_in(name: str, value: str) -> Span | None:
    """The part of `value` that is a secret: all of it, or the password in an address.

    A weak secret counts too. Ask `is_distinctive` before hunting for one in other text.
    """
    if _may_embed_password(value) and (match := _EMBEDDED_PASSWORD.search(value)):
        start, end = match.span(match.lastgroup or 0)
        evidence = weigh(value[start:end][:SAMPLE], (PASSWORD_NAME, SETTING))
        return (start, end) if evidence.confidence else None
    secret, last = value.strip(), "".join(words_of(name)[-1:])
    features = _SECRET_IN_VARIABLES.get(last) or name_features(name)
    if not features or features[0] not in (PASSWORD_NAME, SECRET_NAME, TOKEN_NAME):
        return None
    if not weigh(secret[:SAMPLE], (*features, SETTING, "in_dotenv")).confidence:
        return None
    return value.index(secret), value.index(secret) + len(secret)


def is_distinctive(secret: str) -> bool:
    """Whether a secret is too unusual to turn up by chance, as a user's name would."""
    if len(secret) < _SHORTEST_DISTINCTIVE:
        return False
    evidence = weigh(secret[:SAMPLE], (PASSWORD_NAME, SETTING, "passphrase_name"))
    if not evidence.confidence or "stock_with_number" in evidence.features:
        return False
    if not _DISTINCTIVE.isdisjoint(evidence.features):
        return True
    pieces = PIECES.findall(secret)
    if len(secret) >= _SHORTEST_PLAIN and len(pieces) != 2 and len(pieces) != 3:
        return "credential_word" not in evidence.features
    return "mixed" in evidence.features and not (secret.isalnum() and secret.islower())


def _may_embed_password(value: str) -> bool:
    if "@" in value and ":" in value:
        return True
    return "=" in value and ("password=" in value.lower() or ";pwd=" in value.lower())
