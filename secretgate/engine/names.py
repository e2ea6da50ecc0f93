"""What a name says about its value."""

from __future__ import annotations

from secretgate.engine.judge import FAINT, PASSWORD, SECRET, TOKEN
from secretgate.rules.words import WORDS, words_of

_MOST_WORDS = 16
_REMEMBERED_NAMES = 4096
_kinds: dict[str, int | None] = {}


def name_kind(name: str) -> int | None:
    """What a name promises of its value, or None if it names no secret."""
    try:
        return _kinds[name]
    except KeyError:
        if len(_kinds) > _REMEMBERED_NAMES:
            _kinds.clear()
        kind = _kinds[name] = _name_kind(name)
        return kind


def _name_kind(name: str) -> int | None:
    parts = words_of(name)
    if len(parts) > _MOST_WORDS:  # random text that happens to end in a keyword
        return None
    for index in range(len(parts) - 1, -1, -1):
        kind = _word_kind(parts[index], parts[index - 1] if index else "")
        if kind is not None:
            break
    else:
        return None
    if parts[-2:] == ["secret", "id"] and "vault" in parts:
        return TOKEN
    if "srf" in name.lower() and kind < SECRET:
        return None
    before, after = parts[max(0, index - 2) : index], parts[index + 1 :]
    leads_field = len(words_of(name.rpartition(".")[2])) == len(after) + 1
    if not WORDS.about.isdisjoint(after) or (not leads_field and WORDS.never & set(before[-1:])):
        return None
    if kind < PASSWORD and not {"public", "publishable"}.isdisjoint(parts[:index]):
        return None
    if kind < SECRET and not WORDS.harmless.isdisjoint(before):
        return None
    if name.endswith("Pass") and before and before[-1] not in WORDS.owners:
        kind = TOKEN  # a round of work, more often than not
    if kind == TOKEN and before and name.isupper() and parts[index] == "token":
        kind = SECRET
    if WORDS.qualifiers.issuperset(after):
        return kind
    return None if kind == FAINT else TOKEN if kind >= SECRET or name.isupper() else FAINT


def _word_kind(word: str, previous: str) -> int | None:
    if word in WORDS.password or (word == "word" and previous == "pass"):
        return PASSWORD
    if word in WORDS.secret:
        return SECRET
    if word in WORDS.token:
        return SECRET if previous in WORDS.strong and word in ("key", "token") else TOKEN
    if word in WORDS.faint:
        return FAINT
    for glued in ("password", "passwd", "secret", "token", "key", "sessid", "sessionid"):
        if word.endswith(glued):  # PGPASSWORD, appsecret, authtoken
            first = word.removesuffix(glued)
            if first in WORDS.never or (len(glued) < 6 and first in WORDS.harmless):
                return None
            return _word_kind(glued, first)
    owner = word.removesuffix("pass").removesuffix("pwd").removesuffix("pw")
    return PASSWORD if owner != word and owner in WORDS.owners else None
