"""Secrets known by their place: in a URL, after an HTTP scheme, or on a line of fields."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.decoding import decode_base64
from secretgate.engine.evidence import (
    LITERAL,
    LOOSE,
    PASSWORD_NAME,
    SECRET_NAME,
    TOKEN_NAME,
    finding_at,
    specificity,
    weigh,
    weigh_decoded,
)
from secretgate.engine.finding import Finding
from secretgate.engine.line_prefixes import LINE_PREFIX
from secretgate.engine.name_features import VAGUE_NAME
from secretgate.engine.search import Candidates, Search
from secretgate.engine.value_ends import CLOSING_TAG
from secretgate.rules.entropy import has_random_symbols
from secretgate.rules.pattern import quick
from secretgate.rules.rule import LOW, Rule
from secretgate.rules.words import WORDS, is_made_of_stock_words

_REACH, _LONGEST_ACCOUNT = 400, 160
_USER_INFO = quick(
    r"""(?x)(?:
        (?P<user>[^\s/:"'<>\\]*):(?!\d{2,5}[/?\#,;)]|\$\{?\w+\}?/|@\w+@/)
        (?P<password>[^\s"<>\\/]+|[^\s"'<>\\@]+|(?P<with_brackets>[^\s"'\\]{10,64}))
        |(?P<token>[\w.~-]{20,}):?
    )@(?P<host>[\w\[$%{<(/.][\w.-]*)"""
)
_DSN = quick(r"""(?<![\w.-])(?P<user>[\w.-]++):(?!\d{2,5};)(?P<password>[^\s"'`\\]++)$""")
_NO_MAILBOX = quick(r"(?=.*?[a-z])(?=.*?[A-Z])[^.:<]{8,}+|(?=.*?\d)[^\W_]{20,}+")
_CREDENTIAL = quick(r"(?:[\w+/.:~|-]|\\/)+=*")
_REST_OF_CREDENTIAL = quick(r"(?:[!#$%&*?@^]++[\w+/.:~|=-]++)++(?<![.:])")
_PGPASS = quick(
    rf"(?m)^{LINE_PREFIX}[\w*./-]+:(?:\d+|\*):[\w*.-]+:[\w*.@-]+:"
    r"(?![^\s:]*+:/)"  # a line of /etc/passwd goes on with a folder
    rf"(?P<secret>(?:(?!{CLOSING_TAG})[^\s\"])++)(?: *+\r?$|<)"
)
_ACCOUNT_START = quick(rf"(?m)^{LINE_PREFIX}(?:[\w-]++(?:\.[\w-]++)++[: ])?(?!git\Z)[\w.+-]++\Z")
_LAST_WORD = quick(r"""[^\s/:"'\\]{8,64}+(?=[ \t]*+(?:\r?\n|\Z))""")
_URL_START = quick(r"""(?:https|wss|rtmps?):\\?/\\?/(?![\w.-]*example\.|localhost)[^\s"'<>]*$""")
_RESERVED_HOSTS = ("example.com", "example.org", "example.net", ".example", ".invalid")
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "host", "hostname", "db")
_PHRASE_WORDS = 10  # different ones, among at least twelve
_JOINING_WORDS = {"the", "and", "for", "are", "with", "your", "not", "from"}


def in_urls(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text = search.text
    for _, hit in candidates:
        # A password may be a long token, but holds no further URL.
        end = text.find(":/", hit.pos + _REACH)
        match = _USER_INFO.match(text, hit.pos, len(text) if end < 0 else end)
        if not match or (match["with_brackets"] and not has_random_symbols(match["password"])):
            continue
        if match["token"]:
            if "sentry" not in match["host"] and "ingest" not in match["host"]:  # a public DSN
                yield from finding_at(search, rule, *match.span("token"), TOKEN_NAME, LOOSE)
        elif match["password"] in ("x-oauth-basic", "x-oauth-token", "x"):
            yield from finding_at(search, rule, *match.span("user"), TOKEN_NAME, LOOSE)
        elif "://" not in match["password"] and "](" not in match["user"]:  # a Markdown link
            host = match["host"]
            made_up = match["user"] == match["password"] or host.endswith(_RESERVED_HOSTS)
            place = ["made_up_account"] * made_up + ["local_host"] * (host in _LOCAL_HOSTS)
            span = match.span("password")
            yield from finding_at(search, rule, *span, PASSWORD_NAME, LITERAL, *place)


def in_addresses(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """user:password@tcp(host), or user:password@host with no scheme."""
    text, done = search.text, 0
    for keyword, hit in candidates:
        low, done = max(done, keyword - _REACH), keyword
        low = max(low, text.rfind(" ", low, keyword), text.rfind("\n", low, keyword))
        is_go = text.startswith(("@tcp(", "@unix("), keyword)
        if text.find(":", low, keyword) < 0:
            continue
        match = _DSN.search(text, low, keyword)
        if not match or (hit["bare"] is not None and _is_mailbox(match["user"], match["password"])):
            continue
        if is_go or ("/" not in match[0] and match["user"] not in WORDS.schemes):
            place = LITERAL if is_go else LOOSE
            yield from finding_at(search, rule, *match.span("password"), PASSWORD_NAME, place)


def _is_mailbox(label: str, word: str) -> bool:
    """Before a host with no port or path, `label:word` is mostly a labelled mail address."""
    return label.lower() in WORDS.mail_labels or not _NO_MAILBOX.fullmatch(word)


def in_account_lines(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    """A line with nothing but an account and its password, and perhaps a server before them."""
    text = search.text
    for keyword, hit in candidates:
        value = _LAST_WORD.match(text, hit.start("value"))
        if value and _ACCOUNT_START.search(text, max(0, keyword - _LONGEST_ACCOUNT), keyword):
            yield from finding_at(search, rule, *value.span(), PASSWORD_NAME, "in_group")


def after_schemes(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for _, hit in candidates:
        start = hit.start("value")
        if start < done or not (value := _CREDENTIAL.match(text, start)):
            continue
        done = start + len(value[0].rstrip(".:"))
        if text[start - 6 : start].lower() == "basic ":
            yield from _basic(search, rule, start, done)
        elif not text[done : done + 1].isalnum() and not text.startswith(("(", "<"), done):
            in_header = "authorization" in text[max(0, start - 40) : start].lower()
            if rest := _REST_OF_CREDENTIAL.match(text, done):
                done = rest.end()
            yield from finding_at(
                search, rule, start, done, SECRET_NAME if in_header else TOKEN_NAME, LOOSE
            )


def _basic(search: Search, rule: Rule, start: int, end: int) -> Iterator[Finding]:
    pair = decode_base64(search.text[start:end])
    user, colon, password = pair.partition(":")
    if not colon or not pair.isprintable() or not user.isascii():
        if "authorization" in search.text[max(0, start - 40) : start].lower():
            place = LOOSE if pair.isascii() and pair.isprintable() else LITERAL
            yield from finding_at(search, rule, start, end, TOKEN_NAME, place)
        return
    if search.text[start : start + 7] in WORDS.published:
        return
    evidence = weigh_decoded(password)
    confidence = evidence.confidence or weigh(user, (TOKEN_NAME, LOOSE)).confidence
    reason = evidence.explanation()
    if not confidence and password.isalnum() and not is_made_of_stock_words(user.lower()):
        confidence, reason = LOW, "the value is weak, but the user is no stock name"
    search.note(start, rule, f"once decoded, {reason}")
    if confidence:
        yield Finding(((start, end),), rule.id, confidence, specificity(PASSWORD_NAME))


def beside_ids(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    for _, hit in candidates:
        if not hit["secret"].islower():  # a commit's id has the same length
            yield from finding_at(search, rule, *hit.span("secret"), TOKEN_NAME, LOOSE)


def in_phrases(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    for _, hit in candidates:
        words = set(hit["secret"].split())
        if len(words) >= _PHRASE_WORDS and _JOINING_WORDS.isdisjoint(words):
            yield Finding((hit.span("secret"),), rule.id, rule.confidence)


def in_url_paths(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    for _, hit in candidates:
        start, end = hit.span("secret")
        if _URL_START.search(search.text, max(0, start - _REACH), start):
            promise = SECRET_NAME if "service" in hit.groupdict() else VAGUE_NAME
            yield from finding_at(search, rule, start, end, promise, LOOSE)


def in_pgpass(search: Search, rule: Rule, _: Candidates) -> Iterator[Finding]:
    for line in _PGPASS.finditer(search.text):
        yield from finding_at(search, rule, *line.span("secret"), PASSWORD_NAME, LITERAL)


MATCHERS = {
    "url-path": in_url_paths,
    "pgpass": in_pgpass,
    "url": in_urls,
    "dsn": in_addresses,
    "listed": in_account_lines,
    "scheme": after_schemes,
    "phrase": in_phrases,
    "companion": beside_ids,
}
