"""What the checks find against one call, gathered until the verdict."""

from __future__ import annotations

from collections.abc import Callable

from secretgate.engine.finding import Finding
from secretgate.policy import messages
from secretgate.policy.call import Call
from secretgate.policy.project import Project
from secretgate.policy.session import Session
from secretgate.policy.verdict import Hit, Objection, Verdict
from secretgate.policy.write_back.pending import Repair
from secretgate.policy.write_back.stray_masks import stray_mask

_ENOUGH = 50


class Review:
    """What the checks have against one call: the secrets that it holds, and other objections."""

    def __init__(self, call: Call, project: Project, session: Session) -> None:
        self.call = call
        self.project = project
        self.session = session
        self.changed: list[str] = []  # the files that it would write or remove
        self.repairs: list[Repair] = []  # those that it would leave with masks in them
        self.secrets: Verdict | None = None
        self.objections: list[Objection] = []
        self.waived: list[Verdict] = []  # what audit mode or a pause lets through

    def add_secrets(self, hits: list[Hit], action: str) -> None:
        if hits and not self.secrets:
            self.refuse(messages.blocked_secrets(hits, action))

    def refuse(self, secrets: Verdict) -> None:
        self.secrets = secrets
        self.waive_secrets()

    def waive_secrets(self) -> None:
        """Where secrets stop no call, the checks that still do must go on."""
        if self.secrets and self.project.why_relaxed:
            self.waived.append(self.secrets)
            self.secrets = None

    def check_masks(self, text: str, before: str = "", path: str | None = None) -> None:
        if "[REDACTED:" in text and (
            objection := stray_mask(text, before, path, self.call, self.project)
        ):
            self.objections.append(objection)


def select(found: list[Finding], text: str, wanted: Callable[[str], bool]) -> list[Finding]:
    """The first findings whose value passes a costly test. A refusal needs only a few."""
    answers: dict[str, bool] = {}
    chosen: list[Finding] = []
    for finding in found:
        value = text[slice(*finding.parts[0])]
        if value not in answers:
            answers[value] = wanted(value)
        if answers[value]:
            chosen.append(finding)
        if len(chosen) == _ENOUGH:
            break
    return chosen
