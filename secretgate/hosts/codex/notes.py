"""The line that follows the output filter's masks.

It tells the model what they are. The filter cannot write to the audit log from inside the sandbox,
so it is also how a later hook learns of them.
"""

from __future__ import annotations

import os

from secretgate.policy.allows import allow_id
from secretgate.policy.confidence import SHOW
from secretgate.policy.verdict import Hit
from secretgate.rules.pattern import quick

# Only characters that JSON leaves alone, so that it reads the same in a transcript.
_PLAIN = r"[\w./@+-]+"
_HIT = quick(rf"([0-9a-f]{{8}}) \(({_PLAIN})\)(?: as ({_PLAIN}))?(?: in ({_PLAIN}))?")
_NOTE = quick(r"\[secretgate note ([0-9a-f]{6}): masked ([\w./@+(), -]+)\]")
_IS_PLAIN = quick(_PLAIN)
_MOST_NAMED = 20


def note(hits: list[Hit], advice: str) -> str:
    listed = ", ".join(map(_described, hits[:_MOST_NAMED]))
    return f"[secretgate note {os.urandom(3).hex()}: masked {listed}] {advice}".rstrip()


def _described(hit: Hit) -> str:
    details = (("as", hit.name), ("in", hit.path))
    said = [f" {word} {text}" for word, text in details if _IS_PLAIN.fullmatch(text)]
    # The tag comes first: after a word like "token" it would look like a secret itself.
    return f"{hit.tag} ({hit.rule})" + "".join(said)


def hits_by_note(text: str) -> dict[str, list[Hit]]:
    """The hits of each note in `text`, by the note's id."""
    return {name: [*map(_hit, _HIT.findall(listed))] for name, listed in _NOTE.findall(text)}


def _hit(fields: tuple[str, str, str, str]) -> Hit:
    tag, rule, name, path = fields
    hit = Hit(rule, tag, path)
    hit.name, hit.permission, hit.id = name, SHOW, allow_id(SHOW, tag)
    return hit
