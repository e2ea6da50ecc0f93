"""Finds the secrets in a source's text, and decides how widely each can be hunted."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable

from secretgate.engine.detector import Detector
from secretgate.engine.finding import PRIVATE_KEY, merge_spans
from secretgate.engine.known_value import ENTRY, KEY, PIECES, WHOLE
from secretgate.engine.unpredictable import predictable_prefix
from secretgate.inventory import composite, dotenv, hunting
from secretgate.inventory.decodings import BASE64, LATIN_1, PERCENT, REPLACED, decoded
from secretgate.inventory.kinds import CONFIGURATION, CREDENTIALS, DECLARED, DOTENV, WITH_SYNTAX
from secretgate.inventory.source import Place, Spans, Steps, follow
from secretgate.rules.entropy import has_random_runs
from secretgate.rules.pattern import quick

MOST_PLACES = 5000  # in one file
_LONGEST_VALUE = 1 << 14
_LONGEST_ENCODED = 200  # longer base64 of text is a document, and mostly predictable
_SETTING = quick(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,80}+)["']?\]?[ \t]*+(?:=>?|:(?!//))[ \t]*+"""
    r"""(?P<value>"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'|[^\s"'{\[]\S*+)"""
)
_LONE_LINE = quick(r"(?m)^[ \t]*+(?P<value>[^\s#=][^\s=]*+=*+)[ \t\r]*+$")
_BASE64 = quick(r"[A-Za-z0-9+/\n]{12,}={0,2}")
_KEY_LINE = quick(r"\\[nr]|(?P<line>[A-Za-z0-9+/]{40,}=*)")
_MARKER_REACH = 400
_ALIAS = quick(r"\$\{?(\w+)\}?")


class Extraction:
    """The places of the secrets in one text. `public` gives the project's `public_names`."""

    def __init__(self, detector: Detector, public: Callable[[], str], is_tracked: bool) -> None:
        self._detector = detector
        self._public = public
        self._is_tracked = is_tracked
        self._places: dict[tuple[str, str], Place] = {}  # by name and value

    def in_file(self, text: str, path: str, kind: str) -> list[Place]:
        """`path` hints at the syntax."""
        if kind == DOTENV:
            settings = dotenv.assignments(text)
            self._add_assignments(text, settings)
        else:
            settings = [
                dotenv.Assignment(m["name"], *m.span("value")) for m in _SETTING.finditer(text)
            ]
            if kind != CONFIGURATION:
                self._add_settings(text, settings, kind)
        self._add_findings(text, path, (), settings)
        may_be_one_secret = kind == CREDENTIALS and not path.lower().endswith(WITH_SYNTAX)
        is_opaque = kind == DECLARED or (may_be_one_secret and len(text.split()) == 1)
        if is_opaque and "-----BEGIN" not in text:
            self._add_lone_lines(text)
        return list(self._places.values())[:MOST_PLACES]

    def in_variable(self, name: str, value: str) -> list[Place]:
        self._add_if_secret(name, value, ())
        self._add_findings(value, None, (), [dotenv.Assignment(name, 0, len(value))])
        return list(self._places.values())

    def _add_assignments(self, text: str, assignments: list[dotenv.Assignment]) -> None:
        by_name = {assignment.name: assignment for assignment in assignments}
        for assignment in assignments:
            name = assignment.name
            if alias := _ALIAS.fullmatch(text[assignment.start : assignment.end].strip('"')):
                assignment = by_name.get(alias[1], assignment)
            raw, place = text[assignment.start : assignment.end], _span(assignment)
            written = dotenv.unquoted(raw)
            if len(raw) > _LONGEST_VALUE or len(self._places) >= MOST_PLACES:
                continue
            to_written = _narrowed((place,), raw, written)
            is_secret = self._add_if_secret(name, written, to_written)
            if not is_secret and not self._is_tracked:
                self._add_if_likely(name, written, to_written)
            if any(map(written.__contains__, "\\$#'\"\r;")):
                is_composite = bool(composite.members(written))
                for loader, value in dotenv.readings(raw).items():
                    if is_composite and not composite.members(value):
                        continue  # a shell that drops the quotes leaves the members as they are
                    steps = _narrowed((place,), raw, value) if value in raw else (place, loader)
                    if not is_secret or hunting.is_unusual(value):
                        self._add_if_secret(name, value, steps)

    def _add_if_likely(self, name: str, value: str, steps: Steps) -> None:
        """What no rule would call a secret, but is one in the user's own dotenv file."""
        if hunting.is_ordinary_password(name, value):
            self._places[name, value] = name, ENTRY, 0, steps
        elif hunting.is_key_under_dull_name(name, value):
            self._add(name, value, steps)

    def _add_settings(self, text: str, settings: list[dotenv.Assignment], kind: str) -> None:
        for setting in settings[:MOST_PLACES]:
            raw = text[setting.start : setting.end]
            value = dotenv.unquoted(raw)
            steps = _narrowed((_span(setting),), raw, value)
            is_secret = self._add_if_secret(setting.name, value, steps)
            if not is_secret and kind == DECLARED and hunting.is_unnamed_secret(value):
                self._add(setting.name, value, steps)

    def _add_lone_lines(self, text: str) -> None:
        """A file of secrets may be a list of them, or one phrase."""
        spans = [match.span("value") for match in _LONE_LINE.finditer(text)][:MOST_PLACES]
        phrase = text.strip()
        if not spans and not self._places and not self._is_tracked and "\n" not in phrase:
            spans = [(text.index(phrase), text.index(phrase) + len(phrase))]
        for start, end in spans:
            if not text.endswith(":", 0, end):
                self._add_if_secret("", text[start:end], (((start, end),),))

    def _add_findings(
        self, text: str, path: str | None, steps: Steps, settings: list[dotenv.Assignment]
    ) -> None:
        """What the rules find, under the name of the setting in which it stands."""
        starts, taken = [setting.start for setting in settings], {v for _, v in self._places}
        for finding in self._detector.scan(text, path)[:MOST_PLACES]:
            value = follow((finding.parts,), text)
            before = settings[: bisect_right(starts, finding.start)][-1:]
            setting = before[0] if before and finding.start < before[0].end else None
            name = setting.name if setting else ""
            if setting and dotenv.unquoted(text[setting.start : setting.end]) in taken:
                continue
            if value.partition(":")[2] in taken:
                continue  # only the password of an account's address and password
            if finding.kind == PRIVATE_KEY and not _decoded_text(value):
                hunt = WHOLE if self._is_tracked else KEY
                lines = _key_lines(text, finding.parts)
                self._places[name, value] = _fit_to_store(name), hunt, 0, (*steps, lines)
            elif value not in taken:
                self._add(name, value, (*steps, finding.parts))

    def _add_if_secret(self, name: str, value: str, steps: Steps) -> bool:
        span = hunting.secret_span(name, value)
        if span:
            secret = value[span[0] : span[1]]
            self._add(name, secret, steps if secret == value else (*steps, (span,)))
        elif (members := composite.members(value)) and hunting.is_secret_name(name):
            self._add_members(name, value, steps, members)
        return span is not None

    def _add(self, name: str, secret: str, steps: Steps) -> None:
        if (name, secret) in self._places or len(secret) > _LONGEST_VALUE:
            return
        prefix = predictable_prefix(secret)
        hunt = self._hunt(secret, prefix)
        inner = _decoded_text(secret) if hunt != ENTRY else ""
        members = composite.members(secret)
        if (members and hunt == PIECES) or (inner and len(secret) > _LONGEST_ENCODED):
            hunt = WHOLE
        self._places[name, secret] = _fit_to_store(name), hunt, prefix, steps
        if members:
            self._add_members(name, secret, steps, members)
        if hunt == ENTRY:
            return
        if inner:
            self._add_decoded(name, inner, (*steps, BASE64))
        respellings = [PERCENT] if "%" in secret else []
        if any("\udc80" <= char <= "\udcff" for char in secret):
            respellings += LATIN_1, REPLACED
        for decoding in respellings:
            self._add(name, decoded(decoding, secret), (*steps, decoding))

    def _add_members(
        self, name: str, text: str, steps: Steps, members: list[dotenv.Assignment]
    ) -> None:
        """The secrets in a composite value, which is itself hunted only whole."""
        named = [dotenv.Assignment(name, member.start, member.end) for member in members]
        self._add_findings(text, None, steps, named)
        for member in members:
            value = text[member.start : member.end]
            span = hunting.secret_span(member.name, value) if member.name else None
            if "-----BEGIN" not in value and (span or hunting.is_random_member(value)):
                start, end = span or (0, len(value))
                self._add(name, value[start:end], (*steps, _span(member), ((start, end),)))

    def _add_decoded(self, name: str, text: str, steps: Steps) -> None:
        """A password, `user:password`, or a whole file such as a key."""
        self._add_findings(text, None, steps, [dotenv.Assignment(name, 0, len(text))])
        if len(text.split()) == 1 and not text.startswith("{"):
            password = text.strip().partition(":")[2] or text.strip()
            self._add(name, password, _narrowed(steps, text, password))

    def _hunt(self, secret: str, prefix: int) -> str:
        if not hunting.is_unusual(secret):
            return ENTRY
        hunt = hunting.hunt_beside(self._public(), secret, prefix)
        return WHOLE if self._is_tracked and hunt == PIECES else hunt


def _key_lines(text: str, found: Spans) -> Spans:
    """Every line between the markers. A rule may doubt one, or take its `+` for a diff's."""
    low = text.rfind("-----", max(0, found[0][0] - _MARKER_REACH), found[0][0])
    high = text.find("-----END", found[-1][1], found[-1][1] + _MARKER_REACH)
    if low < 0 or high < 0:
        return found
    lines = [match.span("line") for match in _KEY_LINE.finditer(text, low, high) if match["line"]]
    return tuple(merge_spans(sorted([*found, *lines])))


def _span(assignment: dotenv.Assignment) -> Spans:
    return ((assignment.start, assignment.end),)


def _narrowed(steps: Steps, text: str, part: str) -> Steps:
    """The steps to `part` of the `text` that `steps` lead to."""
    start = text.index(part)
    last = steps[-1]
    if isinstance(last, str):
        return (*steps, ((start, start + len(part)),))
    start += last[0][0]
    return (*steps[:-1], ((start, start + len(part)),))


def _decoded_text(value: str) -> str:
    """The text that `value` spells in base64, if it does."""
    text = decoded(BASE64, value) if _BASE64.fullmatch(value) else ""
    return text if text.isascii() and "".join(text.split()).isprintable() else ""


def _fit_to_store(name: str) -> str:
    """What precedes a secret may be another, as the user is in `token:x-oauth-basic`."""
    return "" if has_random_runs(name) and not (name.isupper() and "_" in name) else name
