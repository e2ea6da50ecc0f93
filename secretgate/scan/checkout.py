"""A work tree in which changes to `.gitignore` and `.gitattributes` since REF hide nothing."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from secretgate.scan.scan_results import IGNORED
from secretgate.scan.scan_source import Item, ScanSource
from secretgate.scan.tree import Tree
from secretgate.scan.trusted_ref import TrustedRef
from secretgate.system import files, paths
from secretgate.system.git import Git
from secretgate.system.git_objects import ObjectReader
from secretgate.system.text import Content

# With these, git checks out other text than was committed.
_REWRITING_ATTRIBUTES = ("working-tree-encoding", "ident", "filter")


class Checkout(ScanSource):
    """`tree`, plus the files that only a new rule ignores. Rewritten files are as committed."""

    def __init__(self, tree: Tree, ref: TrustedRef, targets: list[str]) -> None:
        super().__init__(tree.locations, tree.results, [])
        self._tree, self._ref, self.globs = tree, ref, tree.globs
        self._folders = [paths.absolute(x) for x in targets if files.is_folder(x)]
        self._rewritten = _rewritten_files(ref) if ref.has_changed(".gitattributes") else {}

    def items(self) -> Iterator[Item]:
        seen = set()
        for item in self._tree.items():
            seen.add(item[1])
            yield item
        if not self._ref.has_changed(".gitignore"):
            return
        added = set()
        for location in _newly_ignored_files(self._ref):
            is_wanted = any(paths.within(location, folder) for folder in self._folders)
            is_file = files.is_file(location) and not os.path.islink(location)
            if is_wanted and is_file and location not in seen and not self._tree.excludes(location):
                added.add((self.relative(location), IGNORED))
                yield self.relative(location), location, False, ""
        self.results.skipped[:] = [row for row in self.results.skipped if row not in added]

    def size_of(self, items: list[Item]) -> int:
        return self._tree.size_of(items)

    def file_on_disk(self, item: Item) -> str | None:
        return None if item[1] in self._rewritten else self._tree.file_on_disk(item)

    def contents(self, batch: list[Item]) -> Iterator[Content]:
        for item, on_disk in zip(batch, self._tree.contents(batch), strict=True):
            blob = self._rewritten.get(item[1])
            yield self._committed(blob) if blob else on_disk

    def _committed(self, blob: str) -> Iterator[bytes]:
        with ObjectReader(self._ref.git) as reader:
            for pieces in reader.contents([blob]):
                yield from pieces


def _rewritten_files(ref: TrustedRef) -> dict[str, str]:
    """The blob in the index of each file that git rewrites on checkout."""
    rows = (row.partition("\t") for row in ref.git.fields("ls-files", "-z", "--stage"))
    blobs = {name: about.split()[1] for about, _, name in rows}
    asked = "check-attr", "-z", "--stdin", *_REWRITING_ATTRIBUTES
    fields = list(ref.git.fields(*asked, stdin=_listed(blobs)))
    return {
        f"{ref.top}/{name}": blobs[name]
        for name, value in zip(fields[::3], fields[2::3], strict=True)
        if value not in ("unspecified", "unset")
    }


def _newly_ignored_files(ref: TrustedRef) -> list[str]:
    """Git itself judges the ignored files again, in a folder that holds only the earlier rules."""
    ignored = list(ref.git.fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard"))
    if not ignored:
        return []
    # A virtual environment brings its own rules, which came with no commit.
    rules = {x: files.read_bytes(f"{ref.top}/{x}") for x in ignored if _holds_rules(x)}
    rules |= {x: ref.read(f"{ref.top}/{x}") for x in ref.blobs if _holds_rules(x)}
    repository = ref.git.text("rev-parse", "--absolute-git-dir")
    with tempfile.TemporaryDirectory() as folder:
        for name, content in rules.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content or b"")
        git = Git(folder, [f"--git-dir={repository}", f"--work-tree={folder}"])
        asked = [f"./{name}" for name in ignored]  # a leading colon would be magic
        before = git.ignored(asked, "--no-index")
    return [f"{ref.top}/{name}" for name in ignored if f"./{name}" not in before]


def _holds_rules(name: str) -> bool:
    return paths.name(name) == ".gitignore" and ".." not in name.split("/")


def _listed(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
