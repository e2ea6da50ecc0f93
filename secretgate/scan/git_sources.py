"""Content that git holds: the index, and history."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from secretgate.scan.commit_messages import MessageScanner
from secretgate.scan.containers import outer_paths
from secretgate.scan.file_history import FileHistory, first_appearances
from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.scan_results import COMMIT_MESSAGE, SYMLINK, TAG_MESSAGE, Commit, ScanResults
from secretgate.scan.scan_source import Item, ScanSource
from secretgate.system import SecretgateError, git_objects, paths
from secretgate.system.git import Git
from secretgate.system.git_objects import FileChange, ObjectReader, Revision
from secretgate.system.locations import Locations, work_tree
from secretgate.system.text import Content

_GIT_OPTIONS = (
    "--literal-pathspecs",
    *("-c", "core.bigFileThreshold=16m"),  # stream large blobs
    *("-c", "core.deltaBaseCacheLimit=32m"),  # ample for one file's versions, and fewer page faults
)
_RUN = 48  # so many versions of one file are scanned without waiting for the end of the log


class GitSource(ScanSource):
    def __init__(
        self,
        locations: Locations,
        results: ScanResults,
        exclusions: Iterable[list[str]],
        targets: list[str],
    ) -> None:
        super().__init__(locations, results, exclusions)
        self.top = work_tree(locations.root) or locations.root  # a bare repository has no work tree
        self._pathspecs = [path for t in targets if (path := paths.absolute(t)) != self.top]
        self._targets = targets
        self._paths: dict[str, str | None] = {}
        self.git = Git(self.top, _GIT_OPTIONS)
        self._reader = ObjectReader(self.git)

    def _path_of(self, change: FileChange) -> str | None:
        """None for a file that is passed over."""
        if change.is_symlink:
            self.results.skipped.append((self.relative(f"{self.top}/{change.path}"), SYMLINK))
            return None
        return self._path(change.path)

    def _check_targets(self) -> None:
        for target in self._targets:
            if fault := self._problem_with(target):
                self.results.failures.append((self.as_named(target), fault))

    def _problem_with(self, target: str) -> str | None:
        """Git passes over a path that it does not know, which would look like a clean scan."""
        location = paths.absolute(target)
        if location == self.top or paths.relative(location, self.top) in self._paths:
            return None
        if os.path.lexists(target):
            inner = work_tree(paths.parent(location))
            is_nested = inner and inner != self.top and paths.within(inner, self.top)
            return "lies in another repository; scan from there" if is_nested else None
        questions = ["ls-files"], ["rev-list", "-1", "--full-history", *self._every_ref()]
        if any(self.git.output(*question, "--", location) for question in questions):
            return None
        return "no such path, on disk or in git"

    def _every_ref(self) -> list[str]:
        """`--all` has only the newest stash: the others are in its reflog."""
        stashes = self.git.output("rev-list", "--walk-reflogs", "--glob=refs/stas[h]")
        return ["--all", *stashes.decode().split()]

    def _path(self, name: str) -> str | None:
        if name not in self._paths:
            location = f"{self.top}/{name}"
            self._paths[name] = None if self.excludes(location) else self.relative(location)
        return self._paths[name]

    def contents(self, batch: list[Item]) -> Iterator[Content]:
        if len(batch) > 8:
            self._reader.start().widen_pipe()
        return self._reader.files([blob for _, blob, _, _ in batch])

    def is_placeholder(self, content: bytes) -> bool:
        return git_objects.is_lfs_pointer(content)

    def close(self) -> None:
        self._reader.close()


class StagedFiles(GitSource):
    """The files that the next commit would add or change, as they are staged."""

    def items(self) -> Iterator[Item]:
        if not work_tree(self.top) and "GIT_DIR" not in os.environ:
            raise SecretgateError(f"--staged needs a git repository, and {self.top} is not in one")
        self._reader.start()  # it starts up while the diff runs
        for change in git_objects.staged_changes(self.git, self._pathspecs):
            if path := self._path_of(change):
                yield path, change.blob, False, ""
        self._check_targets()


class History(GitSource):
    """Each blob that the commits of `revisions` brought in; with a `scanner`, their messages too.

    With `every_copy`, a value is also reported under each path that its file moved to.
    """

    has_versions = True

    def __init__(
        self,
        locations: Locations,
        results: ScanResults,
        exclusions: Iterable[list[str]],
        targets: list[str],
        revisions: list[str],
        scanner: FileScanner | None = None,
        every_copy: bool = False,
    ) -> None:
        super().__init__(locations, results, exclusions, targets)
        if any(word.startswith("-") for word in revisions):
            raise SecretgateError("RANGE takes revisions, such as main..HEAD, and no options")
        self._revisions = revisions or self._every_ref()
        self._every_copy = every_copy
        baselined = (
            {entry["path"] for entry in scanner.baseline.entries.values()} if scanner else set()
        )
        self._baselined_paths = baselined.union(*map(outer_paths, baselined))
        self._messages = MessageScanner(scanner) if scanner and not self._pathspecs else None
        self._files: dict[str, FileHistory] = {}
        self._blobs_by_name: dict[str, dict[str, str]] = {}

    def items(self) -> Iterator[Item]:
        """A file's versions go in runs: git stores, and we scan, only what changes between them."""
        if self.git.is_shallow():
            self.results.notes.append("The clone is shallow: `git fetch --unshallow` gets more.")
        for order, revision in enumerate(self._commits_and_tags()):
            commit = Commit(revision.id, revision.author, revision.date, order)
            if self._messages:
                place = TAG_MESSAGE if revision.name else COMMIT_MESSAGE
                self._messages.add(place, revision.message, commit)
            for change in revision.changes:
                file = self._files.get(change.path) or self._new_file(change)
                if change.is_symlink:
                    self._path_of(change)
                elif file.path:
                    file.add(change, commit)
                    if len(file.waiting) >= _RUN:
                        yield from file.take_waiting()
        self._check_targets()
        for file in sorted(self._files.values(), key=lambda file: paths.name(file.path)):
            yield from file.take_waiting()

    def _new_file(self, change: FileChange) -> FileHistory:
        path = self._path(change.path) or ""
        # A copy is read again only if its name could change the verdict.
        by_path = self._every_copy or path in self._baselined_paths
        read_as = {} if by_path else self._blobs_by_name.setdefault(paths.name(path), {})
        self._files[change.path] = FileHistory(path, read_as)
        return self._files[change.path]

    def _commits_and_tags(self) -> Iterator[Revision]:
        """A tag counts if the range names it, or holds its commit."""
        seen = set()
        for commit in git_objects.commits(self.git, self._revisions, self._pathspecs):
            seen.add(commit.id)
            yield commit
        if self._pathspecs:
            return
        on_commits = []
        if "--all" not in self._revisions:
            listed = self.git.text("for-each-ref", "--format=%(*objectname) %(objectname)")
            pairs = (line.partition(" ") for line in listed.split("\n"))
            on_commits = [tag for commit_id, _, tag in pairs if commit_id in seen]
        yield from git_objects.tags(self.git, [*on_commits, *self._revisions])

    def finish(self) -> None:
        """Keep each value of each file only in the commit that brought it in."""
        self.results.leaks = first_appearances(
            self.results.leaks, self._files.values(), self._every_copy
        )
        if self._messages:
            self._messages.flush()
            self.results.add(self._messages.results)
        super().finish()
