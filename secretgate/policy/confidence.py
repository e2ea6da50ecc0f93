"""Which confidence blocks or masks where."""

from __future__ import annotations

from secretgate.rules.rule import HIGH, LOW, MEDIUM

CERTAIN = "certain"  # high, or a vendor's format that only failed its checksum


class Use:
    """Something that can be done with a secret, and the least confidence at which we stop it.

    `permission` is what an allow must grant. `example` is for tests, examples and docs, where
    made-up values are at home, and `ignored_dotenv` for a dotenv file that git ignores.
    """

    def __init__(
        self, permission: str, ordinary: str, example: str, dotenv: str, ignored_dotenv: str
    ) -> None:
        self.permission = permission
        self.ordinary = ordinary
        self.example = example
        self.dotenv = dotenv
        self.ignored_dotenv = ignored_dotenv


SHOW = "show"  # the permission to let the model see a value
REPORT = "report"  # the permission to leave a value out of a scan's report

# fmt: off
#            permission  ordinary  example  dotenv   ignored dotenv
MASK   = Use(SHOW,       LOW,      CERTAIN, LOW,     LOW)
PROMPT = Use(SHOW,       MEDIUM,   MEDIUM,  LOW,     LOW)  # with its attached and instruction files
WRITE  = Use("write",    MEDIUM,   HIGH,    MEDIUM,  CERTAIN)
COMMIT = Use("commit",   MEDIUM,   HIGH,    MEDIUM,  MEDIUM)
PUSH   = Use("push",     MEDIUM,   HIGH,    MEDIUM,  MEDIUM)
UPLOAD = Use("upload",   MEDIUM,   CERTAIN, LOW,     LOW)
SEND   = Use("send",     MEDIUM,   MEDIUM,  MEDIUM,  MEDIUM)  # in a command or a tool's arguments
SEARCH = Use("send",     CERTAIN,  CERTAIN, CERTAIN, CERTAIN)  # a pattern only looks like a setting
# fmt: on
