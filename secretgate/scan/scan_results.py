"""What a scan yields. None of it holds a secret."""

from __future__ import annotations

from collections import Counter

from secretgate.engine.finding import MATCH

# Why a finding is not reported.
PRAGMA, BASELINED, ALLOWED, BELOW_CONFIDENCE = "pragma", "baseline", "allowed", "below --confidence"
# Why a path is not read.
IGNORED = "ignored by git"
EXCLUDED = "excluded"
BINARY = "binary"
SYMLINK = "symlink"
SPECIAL = "not a regular file"
ROUTINE = (IGNORED, EXCLUDED, BINARY, SYMLINK, SPECIAL)  # for any other reason, a report names it
NOT_FETCHED = "in Git LFS, and not fetched"
# What stands for the path of text that is in no file.
COMMIT_MESSAGE, TAG_MESSAGE = "(commit message)", "(tag message)"


# What a value is known again by: a hash of its start, its length, its `value_id` and its rule.
ValueHash = tuple[int, int, str, str]


class Commit:
    """`order` counts from the oldest commit of the scanned range."""

    def __init__(self, id: str, author: str, date: str, order: int) -> None:
        self.id = id
        self.author = author
        self.date = date
        self.order = order


class Leak:
    """A finding, placed in a file. Lines and columns count from 1; `end_column` is exclusive."""

    kind = MATCH
    suppressed_by = ""  # why it is not reported
    has_pragma = False  # whether or not it counts
    tag = ""  # as in its mask; only beside an excerpt
    excerpt = ""  # the line, with every secret on it masked
    value_id = ""  # like the fingerprint, but the same in every file
    file = ""  # `path` or, for a member of a container, the outermost container's
    blob = ""
    commit: Commit | None = None

    def __init__(
        self,
        path: str,
        start: tuple[int, int],
        end: tuple[int, int],
        rule: str,
        confidence: str,
        fingerprint: str,
    ) -> None:
        self.path = path
        self.line, self.column = start
        self.end_line, self.end_column = end
        self.rule = rule
        self.confidence = confidence
        self.fingerprint = fingerprint


class ScanResults:
    """`skipped` and `failures` are (path, reason). Only a failure makes a scan incomplete."""

    def __init__(self) -> None:
        self.leaks: list[Leak] = []
        self.skipped: list[tuple[str, str]] = []
        self.failures: list[tuple[str, str]] = []
        self.notes: list[str] = []
        self.value_hashes: set[ValueHash] = set()
        self.items = 0  # for the progress bar; `files` also counts those in containers
        self.files = 0
        self.bytes = 0

    def add(self, other: ScanResults) -> None:
        self.leaks += other.leaks
        self.skipped += other.skipped
        self.failures += other.failures
        self.value_hashes |= other.value_hashes
        self.files += other.files
        self.bytes += other.bytes

    def sort(self) -> None:
        """Put everything in an order that does not depend on the file system or the workers."""
        self.leaks.sort(key=lambda x: (x.path, x.commit.order if x.commit else 0, x.line, x.column))
        self.skipped = sorted(set(self.skipped))
        self.failures = sorted(set(self.failures))

    def reported(self) -> list[Leak]:
        return [leak for leak in self.leaks if not leak.suppressed_by]

    def unread(self) -> list[tuple[str, str]]:
        """What was skipped although it may hold text, such as an encrypted archive."""
        return [row for row in self.skipped if row[1] not in ROUTINE]

    def suppressions(self) -> Counter[str]:
        return Counter(leak.suppressed_by for leak in self.leaks if leak.suppressed_by)
