"""The policy's answer to a call. Each host words it in its own reply format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from secretgate.engine.finding import MATCH, Finding
from secretgate.system.own_command import runnable

MOST_DESCRIBED = 200  # of one call's hits: no message or log names more
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_NAME_REACH = 80


class Hit:
    """What the user and the audit log may know of a finding or a failed check."""

    name = ""  # the variable that holds the value
    origins: Sequence[tuple[str, str]] = ()  # for the user's own secrets: each variable and file
    permission = ""  # what was refused, if the user can allow it
    id = ""  # for `secretgate allow`

    def __init__(
        self, rule: str, tag: str = "", path: str = "", line: int = 0, kind: str = MATCH
    ) -> None:
        self.rule = rule
        self.tag = tag
        self.path = path
        self.line = line
        self.kind = kind  # the finding's

    def at(self, path: str = "", line: int = 0) -> Hit:
        """The same hit at another place, or at none."""
        hit = Hit(self.rule, self.tag, path, line, self.kind)
        hit.name, hit.permission, hit.id = self.name, self.permission, self.id
        return hit


def variable_before(text: str, low: int, start: int) -> str:
    """The name in `name = "` or `name: ` that ends at `start`, if it is plainly made of words."""
    before = text[max(low, start - _NAME_REACH) : start].rstrip("\"'` ")
    if not before.endswith(("=", ":", "=>")):
        return ""
    before = before.rstrip("=:> \"']")
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :].lstrip("-")
    # A name goes into the log, so it must not be a secret that no rule knows, or a URL's user.
    words = name.replace(".", "_").replace("-", "_").split("_")
    is_words = all(len(word) <= 20 and word.strip("0123456789").isalpha() for word in words)
    is_plain = sum(map(str.isdigit, name)) <= 2 and not lead.endswith("/")
    return name if is_words and is_plain else ""


class Verdict:
    """The policy's answer. Where it has no opinion, it returns None instead.

    `reason` is for the model (with a mask, the note that goes with it) and `message` for the user.
    `output` is the masked value, in the shape that it came in.
    """

    BLOCK = "block"
    GUARD = "guard"  # a block that a host may put to the user as a question
    MASK = "mask"
    WARN = "warn"
    NOTICE = "notice"  # for the user alone, beside whatever else is answered
    FAILURE = "failure"

    is_enforced = True  # False if audit mode or a pause let the call through

    findings: Sequence[Finding] = ()  # of a mask: where each hit is

    def __init__(
        self, kind: str, reason: str, message: str, hits: Sequence[Hit] = (), output: Any = None
    ) -> None:
        self.kind = kind
        self.reason = runnable(reason)
        self.message = runnable(message)
        self.hits = hits
        self.output = output


class Objection:
    """Why a call is refused for what it does, whatever secrets it holds.

    `action` completes "it would ...", and may name the absolute `path` as {path}. `advice` tells
    the model how to go on, where that depends on more than the rule.
    """

    def __init__(
        self,
        rule: str,
        action: str,
        path: str = "",
        kind: str = Verdict.BLOCK,
        advice: str = "",
        is_waivable: bool = False,
    ) -> None:
        self.rule = rule
        self.action = action
        self.path = path
        self.kind = kind
        self.advice = advice
        # A pause lifts the guards and the config's own lists. What protects us and files stays.
        self.is_waivable = is_waivable or kind == Verdict.GUARD
