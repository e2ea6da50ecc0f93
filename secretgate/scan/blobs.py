"""Content that git holds: the index, and history."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from subprocess import Popen
from typing import IO

from secretgate.scan import git
from secretgate.scan.results import SYMLINK, Commit, Results
from secretgate.scan.source import Item, Source
from secretgate.scan.windows import CHUNK
from secretgate.system import SecretgateError, paths
from secretgate.system.locations import Locations, work_tree

# Each of these overrides a setting that could hide a change or alter the format.
_RAW_CHANGES = (
    *("--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules=all"),
)
_OLDEST_FIRST = (
    *("log", "--date-order", "--reverse", "--root", "-c", "--full-history", "--no-follow"),
    *("--no-show-signature", "--no-notes", "--encoding=UTF-8", "--format=%H%x00%aN%x00%aI"),
)
_RUN = 48  # so many versions of one file are scanned without waiting for the end of the log


class Blobs(Source):
    largest_batch = 96  # the smallest pipe, 4 KB, takes this many ids at once

    def __init__(
        self,
        locations: Locations,
        results: Results,
        exclusions: Iterable[list[str]],
        targets: list[str],
    ) -> None:
        super().__init__(locations, results, exclusions)
        self.top = work_tree(locations.root) or locations.root  # a bare repository has no work tree
        self._pathspecs = [path for t in targets if (path := paths.absolute(t)) != self.top]
        self._targets = targets
        self._paths: dict[str, str | None] = {}
        self._reader: Popen[bytes] | None = None

    def changes(self, *command: str) -> Iterator[tuple[str, str, list[str], Commit | None]]:
        """Each file that a diff or a log changes: its path, its blob, and the blobs before."""
        fields, commit = git.fields(self.top, *command, "--", *self._pathspecs), None
        for order, field in enumerate(fields):
            field = field.lstrip("\n")
            if field.startswith(":"):
                # A colon for each parent, then their modes and ours, their blobs and ours.
                words, name = field.lstrip(":").split(), next(fields)
                parents = len(words) // 2 - 1
                if words[parents] == "120000":
                    self.results.skipped.append((self.relative(f"{self.top}/{name}"), SYMLINK))
                elif words[parents].startswith("100") and (path := self._path(name)):
                    before = [
                        words[parents + 1 + n] for n in range(parents) if words[n][:3] == "100"
                    ]
                    yield path, words[-2], before, commit
            elif field:
                author, date = islice(fields, 2)
                commit = Commit(field, author, date, order)
        for target in self._targets:
            if fault := self._fault_of(target):
                self.results.failures.append((self.as_named(target), fault))

    def _fault_of(self, target: str) -> str | None:
        """Git passes over a path that it does not know, which would look like a clean scan."""
        location = paths.absolute(target)
        if location == self.top or paths.relative(location, self.top) in self._paths:
            return None
        if os.path.lexists(target):
            inner = work_tree(paths.parent(location))
            is_nested = inner and inner != self.top and paths.within(inner, self.top)
            return "lies in another repository; scan from there" if is_nested else None
        questions = ["ls-files"], ["rev-list", "-1", "--full-history", *self._every_ref()]
        if any(git.output(self.top, *question, "--", location) for question in questions):
            return None
        return "no such path, on disk or in git"

    def _every_ref(self) -> list[str]:
        """`--all` has only the newest stash: the others are in its reflog."""
        stashes = git.output(self.top, "rev-list", "--walk-reflogs", "--glob=refs/stas[h]")
        return ["--all", *stashes.decode().split()]

    def _path(self, name: str) -> str | None:
        if name not in self._paths:
            location = f"{self.top}/{name}"
            self._paths[name] = None if self.excludes(location) else self.relative(location)
        return self._paths[name]

    def contents(self, batch: list[Item]) -> Iterator[Iterator[bytes]]:
        requests, answers = self._pipes()
        try:
            # A batch of ids is smaller than a pipe, so this write cannot block.
            os.write(requests.fileno(), "".join([f"{blob}\n" for _, blob, _ in batch]).encode())
        except BrokenPipeError:
            pass  # each read will report it
        for _ in batch:
            pieces = self._read(answers)
            yield pieces
            for _ in pieces:  # what a binary left unread
                pass

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        if self._reader is None or self._reader.poll() is not None:
            self.close()
            self._reader = git.start(self.top, ["cat-file", "--batch"], quiet=True)
            assert self._reader.stdout
            git.widen(self._reader.stdout)
        assert self._reader.stdin and self._reader.stdout
        return self._reader.stdin, self._reader.stdout

    def _read(self, answers: IO[bytes]) -> Iterator[bytes]:
        header = answers.readline().split()
        if len(header) != 3:
            raise SecretgateError("git cannot read it: is this a partial or a damaged clone?")
        left = int(header[2])
        while left:
            piece = answers.read(min(left, CHUNK))
            if not piece:
                raise SecretgateError("git ended before the end of it")
            left -= len(piece)
            yield piece
        answers.read(1)

    def close(self) -> None:
        if reader := self._reader:
            self._reader = None
            with reader:
                reader.kill()


class Index(Blobs):
    """The files that the next commit would add or change, as they are staged."""

    def items(self) -> Iterator[Item]:
        if not work_tree(self.top) and "GIT_DIR" not in os.environ:
            raise SecretgateError(f"--staged needs a git repository, and {self.top} is not in one")
        self._pipes()  # the reader starts up while the diff runs
        changes = self.changes("diff", "--cached", *_RAW_CHANGES)
        return ((path, blob, False) for path, blob, _, _ in changes)


class History(Blobs):
    """Every blob that the commits of `revisions` brought in, once.

    With `every_copy`, a value is also reported under each path that its file moved to.
    """

    has_versions = True

    def __init__(
        self,
        locations: Locations,
        results: Results,
        exclusions: Iterable[list[str]],
        targets: list[str],
        revisions: list[str],
        baselined_paths: Collection[str] = (),
        every_copy: bool = False,
    ) -> None:
        super().__init__(locations, results, exclusions, targets)
        if any(word.startswith("-") for word in revisions):
            raise SecretgateError("RANGE takes revisions, such as main..HEAD, and no options")
        self._revisions = ["--end-of-options", *revisions] if revisions else self._every_ref()
        self._every_copy = every_copy
        self._baselined_paths = baselined_paths
        # The commit that first put a blob at a path; None if that was before the range.
        self._origins: dict[tuple[str, str], Commit | None] = {}

    def items(self) -> Iterator[Item]:
        """A file's versions go in runs: git stores, and we scan, only what changes between them."""
        if git.is_shallow(self.top):
            self.results.notes.append("The clone is shallow: `git fetch --unshallow` gets more.")
        copies, queued = set(), set()
        runs: dict[str, list[str]] = {}
        log = self.changes(*_OLDEST_FIRST, *_RAW_CHANGES, *self._revisions)
        for path, blob, before, commit in log:
            # A copy is read again only if its name could change the verdict.
            by_path = self._every_copy or path in self._baselined_paths
            copy = blob, path if by_path else path.rpartition("/")[2]
            run = runs.setdefault(path, [])
            # What the versions before held already, this commit did not bring in.
            for version in before if copy in copies else [*before, blob]:
                if (key := (path, version)) not in queued:
                    queued.add(key)
                    run.append(version)
                    self._origins.setdefault(key, commit if version is blob else None)
            self._origins.setdefault((path, blob), commit)
            copies.add(copy)
            if len(run) >= _RUN:
                yield from self._in_order(path, runs.pop(path))
        for path, run in runs.items():
            yield from self._in_order(path, run)

    def _in_order(self, path: str, blobs: list[str]) -> list[Item]:
        blobs.sort(key=lambda blob: _order(self._origins[path, blob]))
        return [(path, blob, False) for blob in blobs]

    def settle(self) -> None:
        """Keep each value of each file only in the commit that brought it in."""
        leaks, self.results.leaks = self.results.leaks, []
        for leak in leaks:
            leak.commit = self._origins[leak.path, leak.blob]
        first_path = {blob: path for path, blob in reversed(self._origins)}
        first_blob: dict[tuple[str, str, str], str] = {}
        for leak in sorted(leaks, key=lambda leak: (_order(leak.commit), leak.path)):
            blob = first_blob.setdefault((leak.path, leak.value_id, leak.excuse), leak.blob)
            original = first_path[leak.blob]
            is_copy = original != leak.path and (original, leak.value_id, leak.excuse) in first_blob
            if leak.commit and blob == leak.blob and (self._every_copy or not is_copy):
                self.results.leaks.append(leak)
        super().settle()


def _order(commit: Commit | None) -> int:
    return commit.order if commit else -1
