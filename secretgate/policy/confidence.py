"""Which confidence blocks or masks where."""

from __future__ import annotations

from secretgate.rules.rule import HIGH, LOW, MEDIUM

CERTAIN = "certain"  # high, or a vendor's format that only failed its checksum


class Use:
    """Something that can be done with a secret, and the least confidence at which we stop it.

    `permission` is what an allow must grant. `example` is for tests, examples and docs, where
    made-up values are at home, `ignored_dotenv` for a dotenv file that git ignores, and
    `ignored_settings` for other configuration that it ignores, such as `local_settings.py`.
    """

    def __init__(
        self,
        permission: str,
        ordinary: str,
        example: str,
        dotenv: str,
        ignored_dotenv: str,
        ignored_settings: str,
    ) -> None:
        self.permission = permission
        self.ordinary = ordinary
        self.example = example
        self.dotenv = dotenv
        self.ignored_dotenv = ignored_dotenv
        self.ignored_settings = ignored_settings


SHOW = "show"  # the permission to let the model see a value
REPORT = "report"  # the permission to leave a value out of a scan's report

# fmt: off
#                                                    ignored  ignored
#            permission  ordinary  example  dotenv   dotenv   settings
MASK   = Use(SHOW,       LOW,      CERTAIN, LOW,     LOW,     LOW)
PROMPT = Use(SHOW,       MEDIUM,   MEDIUM,  LOW,     LOW,     MEDIUM)  # and the files sent with it
WRITE  = Use("write",    MEDIUM,   HIGH,    MEDIUM,  CERTAIN, CERTAIN)
COMMIT = Use("commit",   MEDIUM,   HIGH,    MEDIUM,  MEDIUM,  MEDIUM)
PUSH   = Use("push",     MEDIUM,   HIGH,    MEDIUM,  MEDIUM,  MEDIUM)
UPLOAD = Use("upload",   MEDIUM,   CERTAIN, LOW,     LOW,     MEDIUM)
SEND   = Use("send",     MEDIUM,   MEDIUM,  MEDIUM,  MEDIUM,  MEDIUM)  # in a command
PASS   = Use("pass",     MEDIUM,   MEDIUM,  MEDIUM,  MEDIUM,  MEDIUM)  # in another tool's arguments
SEARCH = Use("search",   CERTAIN,  CERTAIN, CERTAIN, CERTAIN, CERTAIN)  # a pattern is no setting
# fmt: on
