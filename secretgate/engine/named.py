"""A name and its value: the one model behind assignments, settings, flags, headers and elements.

The rule's pattern has linked a keyword to the start of a value. `names` weighs the whole name,
`place` reads the value, and `judge` rules on it.
"""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine import file_kinds
from secretgate.engine.finding import Finding
from secretgate.engine.judge import LOOSE, PASSWORD, SECRET, SETTING, TOKEN, UUID, judged, ruling_on
from secretgate.engine.names import name_kind
from secretgate.engine.place import Place
from secretgate.engine.search import Candidates, Search
from secretgate.engine.sequels import sequels
from secretgate.rules.pattern import quick
from secretgate.rules.rule import Rule
from secretgate.rules.words import words_of

_LONG_VALUE = 120
_IDS_ELSEWHERE = ("session", "sid", "sig", "signature", "license", "appid")  # than in a request
_PAIR_LABEL = quick(r"""(?i)(?:name|key|variable)\\*["']?\s*[:=>]\s*\\*["']?[\w:/]*$""")
_GOES_ON = r"""["'][\s,+.=>-]{0,120}+["'](?![\w.-]{1,80}+":)| [^\s"'=]{1,120}+\r?(?:\n|\Z)"""
_MAY_GO_ON = quick(_GOES_ON)
_LONE_WORD = quick(
    rf"""(?:"([^\s"\\]{{1,11}}+)(?=")|'([^\s"'\\]{{1,11}}+)(?='(?!'))|(\w{{1,11}}+)(?=\s))"""
    rf"(?!{_GOES_ON})"
)
_NESTED = quick(r"""\\*["']?(?:: ?\{|:\r?\n)""")


def named_values(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text = search.text
    path = search.path or ""
    # In .env.example and its like, words describe the value that belongs there.
    is_template = file_kinds.is_dotenv_template(path)
    may_skip = search.notes is None and not (path and file_kinds.is_dotenv(path))
    for keyword, link in candidates:
        # Most values are a word such as `null`, which no place could make a secret.
        word = may_skip and _LONE_WORD.match(text, link.start(link.lastindex or 0))
        is_whole = "\n" not in link[0] and ">" not in link[0]  # no list, no element with spaces
        span = word and is_whole and word.span(word.lastindex or 0)
        if span and not ruling_on(search, *span, PASSWORD, SETTING)[0]:
            continue
        place = Place(search, keyword, link)
        search.resume = link.end("tail")
        kind = _kind_here(place)
        if kind is None:
            search.note(keyword, rule, "the name is not that of a secret")
            continue
        found = place.quoted() if link["quote"] else place.bare()
        cases = [found] if found else []
        if not found:
            search.note(keyword, rule, "what follows the name is code or prose, not a value")
        elif _MAY_GO_ON.match(text, found[1]) or "\n" in link[0]:
            cases += [(*span, LOOSE) for span in sequels(place, *found[:2])]
        if place.read > keyword + _LONG_VALUE:
            search.resume = place.read  # reading it again for each name in it would be quadratic
        for start, end, footing in cases:
            value, footing = text[start:end], LOOSE if is_template else footing
            if kind < PASSWORD and _is_identifier(place, kind, value):
                search.note(start, rule, "the value looks like an id or a digest")
                continue
            promise = TOKEN if kind == SECRET and footing == LOOSE else kind
            for finding in judged(search, rule, start, end, promise, footing):
                if not any(map(str.isdigit, value)) and file_kinds.is_translation(path):
                    search.note(start, rule, "but it is a translation")
                else:
                    search.resume = max(search.resume, end)
                    yield finding


def _kind_here(place: Place) -> int | None:
    name = place.name
    if place.assign and place.before.endswith(" ") and name.isalpha() and not place.in_code:
        previous = place.before.rsplit(None, 1)[-1:]  # a label of two words: API Key, next token
        if previous and previous[0].isalpha():
            name = f"{previous[0]} {name}"
    elif place.before.endswith("::") and (place.link["close"] or "=>" in place.assign):
        return None  # the name of a type, a permission or an enum's case
    if place.before.endswith("checksum/"):
        return None  # Helm's annotation
    if name in ("PWD", "PASS") and not place.assign:  # a folder, or a test's result
        return None
    if place.pair and not _PAIR_LABEL.search(place.before) and not _NESTED.match(place.pair):
        return None
    return name_kind(name)


def _is_identifier(place: Place, kind: int, value: str) -> bool:
    """Ids and digests are often called keys, sessions, signatures or seeds."""
    parts = words_of(place.name)
    last = parts[-1] if parts else ""
    if parts == ["client", "token"]:
        return bool(UUID.match(value))  # makes a request idempotent
    if last == "signingkey":
        return len(value) in (16, 40)  # git's setting, which names a PGP key
    if kind == SECRET or place.before.endswith(("?", "&", "; ")) or "ookie" in place.before:
        return False
    if last in _IDS_ELSEWHERE:
        return not place.is_variable or last == "appid" or bool(UUID.match(value))
    if last in ("seed", "ticket"):
        return len(value) < 32 or value.islower()
    if last not in ("key", "keys"):
        return False
    if len(value) in (16, 40) and not (value if len(value) > 16 else value.upper()).strip(
        "0123456789ABCDEF"
    ):
        return True  # PGP names its keys so
    is_record = parts == ["key"] and "=" not in place.assign and not value.strip("0123456789abcdef")
    return not place.is_variable and (is_record or bool(UUID.match(value)))


MATCHERS = {"named": named_values}
