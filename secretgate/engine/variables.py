"""Whether a variable, of the environment or of a settings file, holds a secret."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable

from secretgate.engine.judge import FAINT, PASSWORD, SECRET, SETTING, TOKEN, judge
from secretgate.engine.names import name_kind
from secretgate.engine.prefilter import KeywordPrefilter
from secretgate.engine.search import KeywordSpans, Span
from secretgate.rules.config import Config
from secretgate.rules.entropy import surprise
from secretgate.rules.pattern import quick
from secretgate.rules.rule import MEDIUM
from secretgate.rules.words import PIECES, WORDS, is_made_of_stock_words, words_of

_SHORTEST = 4
_SHORTEST_DISTINCTIVE, _SHORTEST_PLAIN = 9, 16
_DISTINCTIVE_BITS = 18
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
        KeywordPrefilter(config.keywords).add_spans(keywords, names)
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
        return (start, end) if judge(value[start:end], PASSWORD, SETTING)[0] else None
    secret = value.strip()
    last = "".join(words_of(name)[-1:])
    kind = TOKEN if last in ("salt", "pepper") else PASSWORD if last == "mnemonic" else None
    kind = kind or name_kind(name)
    if kind is None or kind == FAINT:
        return None
    if judge(secret, kind, SETTING)[0] or (
        kind <= TOKEN and judge(secret, SECRET, SETTING)[0] == MEDIUM
    ):
        return value.index(secret), value.index(secret) + len(secret)
    return None


def is_distinctive(secret: str) -> bool:
    """Whether a secret is too unusual to turn up by chance, as a user's name would."""
    if len(secret) < _SHORTEST_DISTINCTIVE or not judge(secret, PASSWORD, SETTING)[0]:
        return False
    words = words_of(secret)
    if is_made_of_stock_words("".join(words)) and words:
        return False
    longest = max(map(len, PIECES.findall(secret)), default=0)
    if surprise(secret) >= _DISTINCTIVE_BITS or longest >= _SHORTEST_PLAIN:
        return True
    if len(words) >= 4 and len(secret) >= _SHORTEST_PLAIN:
        return WORDS.credential.isdisjoint(words)
    has_symbol = any(not char.isalnum() and char not in "-_. " for char in secret)
    is_mixed_case = not secret.islower() and not secret.isupper()
    return has_symbol + is_mixed_case + any(map(str.isdigit, secret)) >= 2


def _may_embed_password(value: str) -> bool:
    if "@" in value and ":" in value:
        return True
    return "=" in value and ("password=" in value.lower() or ";pwd=" in value.lower())
