"""Pragmas and baseline entries: how a repository says that a value is no secret."""

from secretgate.engine.finding import Finding
from secretgate.system.places import Places


def has_pragma(text: str, finding: Finding) -> bool:
    """Whether a comment on the finding's line, or the line above, excuses it."""
    end = text.find("\n", finding.start)
    line = text[text.rfind("\n", 0, finding.start) + 1 : end if end >= 0 else None]
    return "pragma: allowlist secret" in line or "gitleaks:allow" in line


def pragma_lines(text: str) -> list[str]:
    """The lines of `text` that carry a pragma."""
    return [x for x in text.splitlines() if "pragma: allowlist" in x or "gitleaks:allow" in x]


class Baseline:
    """The project's accepted findings."""

    def __init__(self, places: Places) -> None:
        self._entries: set[tuple[str, str]] = set()

    def excuses(self, path: str, value: str) -> bool:
        """Whether `value` is accepted in the file at the project-relative `path`."""
        return (path, value) in self._entries
