"""`--policy-from REF`: what suppresses findings, from a commit that a pull request cannot alter.

Whatever cannot be read there is an error, never a reason to fall back on the work tree.
"""

from __future__ import annotations

import copy
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path

from secretgate.engine.finding import Finding
from secretgate.policy.pragmas import Pragmas
from secretgate.rules.config import config_texts
from secretgate.scan.scan_results import PRAGMA, ScanResults
from secretgate.system import SecretgateError, files, paths, printable
from secretgate.system.encodings import as_utf8
from secretgate.system.git import Git, GitError
from secretgate.system.git_objects import ObjectReader
from secretgate.system.locations import BASELINE, PROJECT_CONFIG, Locations, work_tree

Search = Callable[[bytes], tuple[str, list[Finding]]]
_FETCH = "fetch it first, as `fetch-depth: 0` does in GitHub's checkout step"


class TrustedRef:
    """The commit `ref`, in the repository around `near`. Its `locations` are the project's then."""

    def __init__(self, ref: str, near: Locations, targets: list[str]) -> None:
        top = work_tree(near.root)
        if top is None:
            raise SecretgateError(
                f"--policy-from needs a git work tree, and {near.root} is in none"
            )
        self.name, self.top, self.git = printable(ref), top, Git(top)
        self.commit = self._resolve(ref)
        rows = (row.partition("\t") for row in self.git.fields("ls-tree", "-rz", self.commit))
        self.blobs = {name: about.split()[2] for about, _, name in rows if " blob " in about}
        self.locations = moved = copy.copy(near)
        moved.root = root = self._project_root(near.root, targets)
        moved.project_config, moved.baseline = f"{root}/{PROJECT_CONFIG}", f"{root}/{BASELINE}"
        self._readers: dict[int, ObjectReader] = {}  # one for each worker process
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._refuse_committed_user_files()

    def _resolve(self, ref: str) -> str:
        if not ref.strip() or ref.startswith("-"):
            raise SecretgateError(
                "--policy-from needs a branch, tag or commit, such as origin/main"
            )
        spellings = [f"refs/{kind}/{ref}" for kind in ("tags", "heads", "remotes")]
        listed = self.git.text("for-each-ref", "--format=%(refname)", *spellings).split()
        if len(named := [name for name in listed if name in spellings]) > 1:
            # Git would prefer the tag, which anybody who can push may have added.
            raise SecretgateError(printable(f"--policy-from: say which of {' and '.join(named)}"))
        commit = self.git.text("rev-parse", "-q", "--verify", f"{ref}^{{commit}}", ok=(0, 1))
        if not commit.isalnum():
            raise SecretgateError(f"--policy-from: this clone has no commit {self.name}; {_FETCH}")
        return commit

    def _project_root(self, root_on_disk: str, targets: list[str]) -> str:
        """As `project_of` would have found it then: a config added or removed since has no say."""

        def has_config(folder: str) -> bool:
            return self._name_of(f"{folder}/{PROJECT_CONFIG}") in self.blobs

        if len(targets) == 1 and has_config(named := paths.absolute(targets[0])):
            return named
        here = paths.absolute(".")
        folder = here if paths.within(here, self.top) else root_on_disk
        while not paths.same(folder, self.top) and not has_config(folder):
            folder = paths.parent(folder)
        return folder

    def _refuse_committed_user_files(self) -> None:
        """Some CI systems make the checkout the home folder."""
        own = self.locations.config, self.locations.cache, self.locations.state
        inside = [self._name_of(folder) for folder in own if paths.within(folder, self.top)]
        # From the first part of the path, since any part could be a committed symlink.
        starts = sorted({name.partition("/")[0] for name in inside})
        tracked = self.git.fields("ls-files", "-z", "--", *starts) if starts else ()
        for name in tracked:
            if any(paths.within(name, x) or paths.within(x, name) for x in inside):
                raise SecretgateError(
                    "--policy-from: the repository holds files of the user's own secretgate "
                    "folders; set HOME to a folder outside the checkout"
                )

    def _name_of(self, location: str) -> str:
        return paths.relative(location, self.top)

    def read(self, location: str) -> bytes | None:
        """A file as it was, through the symlinks of that time; None if there was none."""
        name = self._name_of(location)
        if name not in self.blobs:
            return None
        request = os.fsencode(f"{self.commit}:{name}\n")
        answer = self.git.output("cat-file", "--batch", "--follow-symlinks", stdin=request)
        header, _, content = answer.partition(b"\n")
        if header.split()[-2:-1] != [b"blob"]:
            raise GitError(
                f"--policy-from: cannot read {printable(name)} at {self.name}: "
                "it links out of the repository, or this is a partial clone"
            )
        return content[:-1]

    def text(self, location: str) -> str:
        return files.decode(self.read(location) or b"").removeprefix("\ufeff")

    def config_texts(self) -> dict[str, str]:
        """The user's and the system's config are as on disk: no pull request can reach them."""
        project = self.locations.project_config
        texts = {x: text for x, text in config_texts(self.locations).items() if x != project}
        return texts | {project: text} if (text := self.text(project)) else texts

    def plugin(self, file: str) -> str:
        """The file to run for `--plugin`. One in the repository is run as it was."""
        spellings = paths.lexical(paths.slashed(file), paths.absolute(".")), paths.absolute(file)
        location = next((x for x in spellings if paths.within(x, self.top)), None)
        if location is None:
            return file
        if (source := self.read(location)) is None:
            raise SecretgateError(f"--plugin: {self.name} has no {printable(file)}")
        self._scratch = self._scratch or tempfile.TemporaryDirectory()
        saved = Path(tempfile.mkdtemp(dir=self._scratch.name), paths.name(location))
        saved.write_bytes(source)
        return str(saved)

    def pragma_test(self, path: str, data: bytes, search: Search) -> Callable[[str], bool]:
        """A test of whether a pragma suppressed a value in the file, which now holds `data`."""
        suppressed = cache(lambda: self._suppressed_values(path, data, search))  # few files need it
        return lambda value: (values := suppressed()) is None or value in values

    def _suppressed_values(self, path: str, data: bytes, search: Search) -> set[str] | None:
        """None if the file is unchanged, so that all its pragmas count."""
        name = self._name_of(paths.lexical(path, self.locations.root))
        blob = self.blobs.get(name) or self.blobs.get(self._earlier_names.get(name, ""))
        if blob is None:
            return set()
        if blob == _blob_id(data, len(blob)):
            return None
        old = self._readers.setdefault(os.getpid(), ObjectReader(self.git)).read(blob)
        text, findings = search(b"".join(as_utf8(iter([old]))))
        pragmas = Pragmas(text)
        return {finding.value(text) for finding in findings if pragmas.excuse(finding)}

    @cached_property
    def _earlier_names(self) -> dict[str, str]:
        fields = list(self._diff("--name-status", "-M", "--diff-filter=R", self.commit))
        return dict(zip(fields[2::3], fields[1::3], strict=True))

    def has_changed(self, file_name: str) -> bool:
        """Whether a tracked file of this name, in any folder, is not as it was."""
        pathspec = f":(glob,icase)**/{file_name}"
        return bool(list(self._diff("--name-only", "--no-renames", self.commit, "--", pathspec)))

    def _diff(self, *args: str) -> Iterator[str]:
        return self.git.fields("diff", "-z", "--no-ext-diff", "--no-textconv", *args)

    def require_whole_range(self, revisions: list[str]) -> None:
        """In a shallow clone, a range may end before the commit that added a secret."""
        revisions = revisions or ["--all"]
        if self.git.is_shallow() and self.git.text("rev-list", "--max-parents=0", *revisions, "--"):
            raise SecretgateError(f"--policy-from: this clone lacks part of the history; {_FETCH}")

    def finish(self, results: ScanResults) -> None:
        """Honour the pragmas of commits that were merged already, and say what did not count."""
        for reader in self._readers.values():
            reader.close()
        refused = [leak for leak in results.reported() if leak.has_pragma]
        if any(leak.commit for leak in refused):
            merged = set(self.git.text("rev-list", self.commit, "--").split())
            for leak in refused:
                leak.suppressed_by = PRAGMA if leak.commit and leak.commit.id in merged else ""
        if count := sum(not leak.suppressed_by for leak in refused):
            results.notes.append(
                f"New pragmas count only once {self.name} has them; {count:,} did not."
            )
        for location in (self.locations.project_config, self.locations.baseline):
            if (files.read_text(location) or "").split() != self.text(location).split():
                name = paths.name(location)
                results.notes.append(f"{name} was used as it is at {self.name}, not as it is here.")


def _blob_id(data: bytes, digits: int) -> str:
    stored = b"blob %d\0%b" % (len(data), data)
    return hashlib.new("sha1" if digits == 40 else "sha256", stored).hexdigest()
