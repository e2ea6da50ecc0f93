"""What a scan reads from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from os.path import relpath

from secretgate.rules.globs import Globs
from secretgate.scan.containers import SEPARATOR
from secretgate.scan.scan_results import EXCLUDED, ScanResults
from secretgate.system import paths
from secretgate.system.locations import Locations
from secretgate.system.text import Content

# A project-relative path, where its source keeps the content, whether the user named it, and in a
# history the blob that it replaced.
Item = tuple[str, str, bool, str]


class ScanSource:
    """Lists items in the main process, and reads them in any."""

    has_versions = False  # whether a path's items are its successive versions

    def __init__(
        self, locations: Locations, results: ScanResults, exclusions: Iterable[list[str]]
    ) -> None:
        self.locations = locations
        self.results = results
        self.globs = [Globs(patterns, locations) for patterns in exclusions if patterns]
        self.meanwhile: Callable[[], object] = lambda: None  # what to do before waiting for git

    def items(self) -> Iterator[Item]:
        raise NotImplementedError

    def size_of(self, items: list[Item]) -> int:
        """Their bytes, as far as that is known without reading them."""
        return 0

    def is_slow(self, item: Item) -> bool:
        """Whether the item may keep a worker busy for long, and can be taken out of its turn."""
        return False

    def contents(self, batch: list[Item]) -> Iterator[Content]:
        """Each item's content. Taking the next content abandons the one before."""
        raise NotImplementedError

    def file_on_disk(self, item: Item) -> str | None:
        """Where the item can be opened, for a reader that needs to seek."""
        return None

    def is_placeholder(self, content: bytes) -> bool:
        """Whether `content` only stands for a file that this source cannot give."""
        return False

    def close(self) -> None:
        """End whatever reading has started in this process."""

    def finish(self) -> None:
        """Give the gathered results their final form."""
        self.results.sort()

    def relative(self, location: str) -> str:
        """The name that reports and fingerprints use for an absolute path."""
        if paths.within(location, self.locations.root):
            return paths.relative(location, self.locations.root)
        return paths.slashed(relpath(location, self.locations.root))

    def as_named(self, target: str) -> str:
        """The name for a target that cannot be read. Resolved, `/dev/fd/63` would be a stranger."""
        if paths.is_absolute(target):
            return paths.slashed(target)
        return self.relative(paths.lexical(target, paths.absolute(".")))

    def excludes(self, location: str) -> bool:
        """Whether to pass over a path, which is then counted. A folder's ends with a slash."""
        if not self._matches(location):
            return False
        self.results.skipped.append((self.relative(location), EXCLUDED))
        return True

    def member_filter(self, container: str, results: ScanResults) -> Callable[[str], bool]:
        """`excludes` for the paths in a container. A pattern may write `a.zip!b` or `a.zip/b`."""
        root = self.locations.root.rstrip("/")
        if not self.globs or self._matches(f"{root}/{container}"):  # it was named all the same
            return lambda path: False

        def excludes(path: str) -> bool:
            as_folder = container + path[len(container) :].replace(SEPARATOR, "/")
            if matches := self._matches(f"{root}/{path}") or self._matches(f"{root}/{as_folder}"):
                results.skipped.append((path, EXCLUDED))
            return matches

        return excludes

    def _matches(self, location: str) -> bool:
        return any(globs.match(location) for globs in self.globs)
