"""A check that cannot be finished ends in a refusal, never in a pass."""

from __future__ import annotations

import time

from secretgate.system import SecretgateError

CHECK_SECONDS = 15  # short of the hook's own deadline, so that the refusal can offer an allow


class LimitExceeded(SecretgateError):
    """The input is past a stated limit of size, nesting or time. `advice` says how to go on."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.advice = advice


class Deadline:
    """Work whose amount the call does not show, such as a folder's, checks this as it goes."""

    def __init__(self) -> None:
        self._end = time.monotonic() + CHECK_SECONDS

    def check(self) -> None:
        if time.monotonic() > self._end:
            raise LimitExceeded(
                f"checking it takes more than the limit of {CHECK_SECONDS} seconds",
                "Do it in smaller parts, or ask the user to list large data in ignore_paths.",
            )
