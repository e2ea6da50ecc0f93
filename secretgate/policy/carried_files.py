"""Searches the files that a commit or a push carries, for the secrets that they bring in."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from secretgate.policy.confidence import Use
from secretgate.policy.new_findings import added_secrets
from secretgate.policy.project import Project
from secretgate.policy.verdict import Hit
from secretgate.policy.whole_files import Workload, text_of_file, text_of_pieces
from secretgate.system.git import Git
from secretgate.system.git_objects import FileChange, ObjectReader, object_ids
from secretgate.system.limits import Deadline


class CarriedFiles:
    """Paths are absolute. `with` ends the git processes that it starts."""

    def __init__(self, project: Project, use: Use, git: Git, deadline: Deadline) -> None:
        # Names the objects in which a file's secrets may have been committed before.
        self.older_versions: Callable[[str], list[str]] = lambda path: []
        self.reader = ObjectReader(git)
        self._older_reader = ObjectReader(git)
        self._project = project
        self._use = use
        self._git = git
        self._workload = Workload(project, deadline)
        self._texts: dict[str, str] = {}  # of older blobs

    def __enter__(self) -> CarriedFiles:
        return self

    def __exit__(self, *_: object) -> None:
        self.reader.close()
        self._older_reader.close()

    def in_message(self, text: str, place: str) -> list[Hit]:
        found = self._project.secrets(self._use, text) if text.strip() else []
        return [hit.at(place) for hit in self._project.hits(self._use, text, found)]

    def in_blobs(self, changes: Iterable[tuple[str, FileChange]]) -> list[Hit]:
        wanted = [
            (path, change)
            for path, change in changes
            if change.blob not in change.earlier and not self._is_ignored(path)
        ]
        contents = self.reader.contents(change.blob for _, change in wanted)
        return [
            hit
            for (path, change), pieces in zip(wanted, contents, strict=False)
            for hit in self.in_text(path, text_of_pieces(pieces, path), change.earlier)
        ]

    def in_file(self, path: str, file: str) -> list[Hit]:
        """The real `file`, as it would be committed at `path`."""
        return (
            [] if self._is_ignored(path) else self.in_text(path, text_of_file(file, follow=False))
        )

    def in_text(self, path: str, text: str, earlier: Iterable[str] = ()) -> list[Hit]:
        project = self._project
        self._workload.add(text)
        found = project.secrets(self._use, text, path) if text else []
        if not found:
            return []
        before = [self._older_text(blob) for blob in earlier]
        added = added_secrets("\n".join(before), text, found, path, project, committing=True)
        if added and (names := self.older_versions(path)):
            others = map(self._older_text, set(object_ids(self._git, names)) - set(earlier))
            values = {text[slice(*finding.parts[0])] for finding in added}
            before += [other for other in others if any(value in other for value in values)]
            added = added_secrets("\n".join(before), text, found, path, project, committing=True)
        return project.hits(self._use, text, added, path)

    def _older_text(self, blob: str) -> str:
        if blob not in self._texts:
            self._workload.add("")
            self._texts[blob] = text_of_pieces(next(self._older_reader.contents([blob])), blob)
        return self._texts[blob]

    def _is_ignored(self, path: str) -> bool:
        return self._project.matches(self._project.config.ignore_paths, path)
