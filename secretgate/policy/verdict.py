"""The policy's answer to a call. Each host words it in its own reply format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from secretgate.engine.finding import MATCH


class Hit:
    """What the user and the audit log may know of a finding or a failed check."""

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
        return Hit(self.rule, self.tag, path, line, self.kind)


class Verdict:
    """The policy's answer. Where it has no opinion, it returns None instead.

    `reason` is for the model (with a mask, the note that goes with it) and `message` for the user.
    `output` is the masked value, in the shape that it came in.
    """

    BLOCK = "block"
    GUARD = "guard"  # a block that a host may put to the user as a question
    MASK = "mask"
    WARN = "warn"
    FAILURE = "failure"

    def __init__(
        self, kind: str, reason: str, message: str, hits: Sequence[Hit] = (), output: Any = None
    ) -> None:
        self.kind = kind
        self.reason = reason
        self.message = message
        self.hits = hits
        self.output = output


class Objection:
    """Why a call is refused for what it does, whatever secrets it holds.

    `action` completes "it would ...", and may name the absolute `path` as {path}.
    """

    def __init__(self, rule: str, action: str, path: str = "", kind: str = Verdict.BLOCK) -> None:
        self.rule = rule
        self.action = action
        self.path = path
        self.kind = kind
