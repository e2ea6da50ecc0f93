"""The changes to a value that its mask must not make possible."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from secretgate.engine.detector import Detector
from secretgate.engine.finding import Finding
from secretgate.engine.known_index import KnownIndex
from secretgate.engine.known_value import ENTRY
from secretgate.policy.pragmas import has_pragma
from secretgate.policy.project import Project
from secretgate.policy.verdict import Objection, variable_before
from secretgate.policy.write_back.original import Original, Place, Restored
from secretgate.policy.write_back.stray_masks import MASK_WRITTEN
from secretgate.rules.pattern import lazy

# Bundlers copy variables with these prefixes into the code that they serve.
_PUBLIC_NAME = lazy(
    r"(?<![A-Za-z0-9_])(?:(?:NEXT_|NUXT_|EXPO_|PLASMO_)?PUBLIC_|VITE_|REACT_APP_|VUE_APP_|GATSBY_"
    r"|NG_APP_|STORYBOOK_|REDWOOD_ENV_|WXT_)\w*"
)
_REFERENCE = lazy(r"\$\{?(\w+)")
_SERVER_ONLY = "Use it on the server only. If it is meant to be public, ask the user."
_URL_START = lazy(r"""(?r)://[^\s"'`<>]*\Z""")
_URL_HOST = lazy(r"[^\s@]*@([\w.-]*)")
_KEY_LINE_BREAK = lazy(r"""(?:\s|\\[nr]|["'`+,\\])+""")
_LINE_REACH = 500


def restore_objections(
    original: Original, restored: Restored, unmasked: dict[str, list[Place]]
) -> Iterator[Objection]:
    """Why the masks cannot give way to just what they stood for.

    `unmasked` are the values that the new text holds as they are, beside the masks.
    """
    for tag, places in restored.places.items():
        old_places = original.places[tag]
        if not all(_is_whole(restored.text, place, len(old_places[0])) for place in places):
            yield _refusal(original, tag, "leave only part of {}", "Keep one mask for each line.")
        elif len(places) + len(unmasked.get(tag, ())) > len(old_places):
            advice = "Keep it in one place, and refer to that variable in the others."
            yield _refusal(original, tag, "make another copy of {}", advice)
        elif tag in restored.misquoted:
            advice = "Other quotes would change it. Keep this value's quotes as they were."
            yield _refusal(original, tag, "change how {} is read", advice)
        elif _leaves_url_encoded(original, tag, restored):
            advice = "In a URL it is percent-encoded, and elsewhere it is not. Leave it in its URL."
            yield _refusal(original, tag, "change how {} is read", advice)


def exposure_objections(
    original: Original, text: str, new_places: dict[str, list[Place]], project: Project
) -> Iterator[Objection]:
    """Why the values must not stand at these places in the file's new text."""
    hidden, old_hidden = _hidden(text, original.path, project), bytearray()
    for tag, places in new_places.items():
        old_places = original.places[tag]
        if _has_public_name(text, places) and not _has_public_name(original.text, old_places):
            yield _exposure(original, tag, "give {} a name that is sent to browsers", _SERVER_ONLY)
        elif any(_enters_url(text, place, original.text, old_places) for place in places):
            advice = "Keep it in a variable of its own, and refer to that."
            yield _exposure(original, tag, "put {} into a URL", advice)
        elif _shows(hidden, places):
            old_hidden = old_hidden or _hidden(original.text, original.path, project)
            if _shows(old_hidden, old_places):
                continue
            advice = "Give it a name that marks a secret, ending in KEY, TOKEN, SECRET or PASSWORD."
            yield _exposure(original, tag, "leave {} where it is no longer masked", advice)


def alias_objections(path: str, old_text: str, text: str, project: Project) -> Iterator[Objection]:
    """Bundlers expand `VITE_KEY=${STRIPE_KEY}`, so that publishes the value as a rename would."""
    source = project.inventory.source(path)
    secrets = {secret.name for secret in source.secrets} if source else set()
    for name in sorted(secrets & _publicly_referenced(text) - _publicly_referenced(old_text)):
        action = f"give the value of {name} a name that is sent to browsers, in {{path}}"
        yield Objection(MASK_WRITTEN, action, path, advice=_SERVER_ONLY, is_waivable=True)


def _publicly_referenced(text: str) -> set[str]:
    lines = [line.removeprefix("export ") for line in text.splitlines() if "$" in line]
    return {name for line in lines if _PUBLIC_NAME.match(line) for name in _REFERENCE.findall(line)}


def _hidden(text: str, path: str, project: Project) -> bytearray:
    """For each character, whether a read would mask it."""
    hidden = bytearray(len(text))
    for finding in _find_once_written(project, text, path):
        if finding.is_own or not has_pragma(text, finding):
            hidden[finding.start : finding.end] = b"\1" * (finding.end - finding.start)
    return hidden


def _shows(hidden: bytearray, places: list[Place]) -> bool:
    return any(hidden.find(0, *span) >= 0 for place in places for span in place)


def _refusal(original: Original, tag: str, action: str, advice: str) -> Objection:
    name = variable_before(original.text, 0, original.places[tag][0][0][0])
    action = action.format(f"the value of {name}" if name else f"the secret {tag}")
    return Objection(MASK_WRITTEN, action + ", in {path}", original.path, advice=advice)


def _exposure(original: Original, tag: str, action: str, advice: str) -> Objection:
    objection = _refusal(original, tag, action, advice)
    objection.is_waivable = True  # it damages no file, so a pause lifts it
    return objection


def _is_whole(text: str, place: Place, lines: int) -> bool:
    gaps = [(end, start) for (_, end), (start, _) in pairwise(place)]
    return len(place) == lines and all(_KEY_LINE_BREAK.fullmatch(text, *gap) for gap in gaps)


def _line_up_to(text: str, place: Place) -> str:
    start = place[0][0]
    return text[max(0, start - _LINE_REACH) : start].rpartition("\n")[2]


def _has_public_name(text: str, places: list[Place]) -> bool:
    return any(_PUBLIC_NAME.search(_line_up_to(text, place)) for place in places)


def _enters_url(text: str, place: Place, old_text: str, old_places: list[Place]) -> bool:
    """A URL that held the value may be renamed, or point elsewhere, but not both at once."""
    url = _url_around(text, place)
    if not url:
        return False
    before = filter(None, [_url_around(old_text, old) for old in old_places])
    return not any(url[1] == old[1] and (url[0] == old[0] or url[2] == old[2]) for old in before)


def _leaves_url_encoded(original: Original, tag: str, restored: Restored) -> bool:
    old_places = original.places[tag]
    return (
        "%" in original.text[slice(*old_places[0][0])]
        and all(_url_around(original.text, place) for place in old_places)
        and not all(_url_around(restored.text, place) for place in restored.places[tag])
    )


def _url_around(text: str, place: Place) -> tuple[str, str, str] | None:
    """The URL's variable; the host that stands before the value; the host that stands after it."""
    before = _line_up_to(text, place)
    if not (url := _URL_START.search(before)):
        return None
    name = before[: url.start()].rstrip("abcdefghijklmnopqrstuvwxyz0123456789+:")
    authority, slash, _ = url[0][3:].replace("?", "/").partition("/")
    later = None if slash else _URL_HOST.match(text, place[-1][1], place[-1][1] + _LINE_REACH)
    name = "".join(filter(str.isalnum, name.removeprefix("export ")))
    return name, "" if later else authority, later[1] if later else ""


def _find_once_written(project: Project, text: str, path: str) -> list[Finding]:
    """What a read of the file would mask, were `text` its content."""
    others = [v for v in project.inventory.values() if v.path != path and v.hunt != ENTRY]
    known = KnownIndex([*project.inventory.secrets_in(path, text), *others])
    disabled = project.config.user_disabled_rules
    detector = Detector(project.config, known=known, disabled=disabled, masking=True)
    return detector.scan(text, project.relative(path))
