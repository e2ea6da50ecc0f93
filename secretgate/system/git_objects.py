"""What the index or a set of commits newly holds, and a reader for that content.

Changes are listed as blob ids and read whole, so no attribute, diff driver or filter has a say.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence

from secretgate.system import files, paths
from secretgate.system.git import SMALLEST_PIPE, Git, GitError, GitProcess, decode_name
from secretgate.system.text import PIECE_BYTES, Content, in_pieces

_IDS_AT_ONCE = SMALLEST_PIPE // 65  # a SHA-256 id and a line break
_SYMLINK = "120000"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"
# Each of these overrides a setting that could hide a change or alter the format. Settings that
# are newer than our oldest git go by `-c`, since git passes over a name that it does not know.
_SETTINGS = (
    *("-c", "diff.relative=false", "-c", "log.follow=false"),
    *("-c", "diff.orderFile=/dev/null"),
)
_RAW = (
    *("--raw", "-z", "--no-abbrev", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules=all"),
)
_LOG = (
    *("log", "--date-order", "--reverse", "--root", "-c", "--full-history", "--no-show-signature"),
    *("--no-notes", "--encoding=UTF-8", "--format=%H%x00%aN%x00%aI%x00%B"),
)


class FileChange:
    """A file that was added or changed. `path` starts at the top of the work tree.

    `earlier` has the blobs that it replaces: none if it is new, and several in a merge.
    """

    __slots__ = ("blob", "earlier", "is_symlink", "path")

    def __init__(self, path: str, blob: str, earlier: list[str], is_symlink: bool = False) -> None:
        self.path = path
        self.blob = blob
        self.earlier = earlier
        self.is_symlink = is_symlink


class Revision:
    """A commit or a tag. `name` is a tag's, and empty for a commit; `date` is in ISO 8601."""

    __slots__ = ("author", "changes", "date", "id", "message", "name")

    def __init__(self, id: str, author: str, date: str, message: str, name: str = "") -> None:
        self.id = id
        self.author = author
        self.date = date
        self.message = message
        self.name = name
        self.changes: list[FileChange] = []


def staged_changes(
    git: Git, pathspecs: Sequence[str] = (), *, base: str = "", renames: bool = False
) -> Iterator[FileChange]:
    """What the index holds and `base` does not. By default that is HEAD, which need not exist."""
    command = ["diff", "--cached", *_RAW, *_rename_options(renames), *base.split()]
    fields = git.fields(*_SETTINGS, *command, "--", *pathspecs)
    return (change for field in fields if (change := _parse_change(field, fields)))


def commits(
    git: Git,
    revisions: Sequence[str],
    pathspecs: Sequence[str] = (),
    *,
    renames: bool = False,
    stdin: bytes = b"",
) -> Iterator[Revision]:
    """The commits that `git log` selects, oldest first, each with what none of its parents holds.

    With `renames`, a file that was moved has its old blob as `earlier`.
    """
    command = [*_LOG, *_RAW, *_rename_options(renames), *revisions]
    fields, commit = git.fields(*_SETTINGS, *command, "--", *pathspecs, stdin=stdin), None
    for field in fields:
        if commit and ":" in field:
            if change := _parse_change(field, fields):
                commit.changes.append(change)
        elif field := field.strip():
            if commit:
                yield commit
            commit = Revision(field, next(fields), next(fields), next(fields))
    if commit:
        yield commit


def tags(git: Git, revisions: Sequence[str]) -> Iterator[Revision]:
    """The annotated tags among `revisions`, which are given as for `commits`.

    A ref can also name a file or a folder, which no commit need hold. Those come as changes.
    """
    listed = [line for line in git.text("rev-parse", *revisions, "--").split() if line[0] != "-"]
    excluded = {line[1:] for line in listed if line[0] == "^"}
    ids = [line for line in dict.fromkeys(listed) if line[0] != "^" and line not in excluded]
    with ObjectReader(git) as reader:
        while ids:
            targets = []
            for id, (stored_kind, content) in zip(ids, reader.objects(ids), strict=True):
                kind, pieces = stored_kind.decode(), in_pieces(content)
                if kind == "tag":
                    tag, target, kind = _parse_tag(id, b"".join(pieces))
                    targets += [target] if kind == "tag" else []
                    tag.changes = _loose_files(git, target, kind, tag.name)
                    yield tag
                elif changes := _loose_files(git, id, kind, id):
                    tag = Revision(id, "", "", "", id)
                    tag.changes = changes
                    yield tag
                elif kind == "missing":
                    next(pieces)  # raises
            ids = [target for target in targets if target not in excluded]


def object_ids(git: Git, names: Iterable[str]) -> list[str]:
    """The ids of those of the names, such as `main~2` and `HEAD:a.py`, that exist."""
    asked = files.encode("".join(f"{name}\n" for name in names if "\n" not in name))
    lines = git.text("cat-file", "--batch-check", stdin=asked).split("\n") if asked else []
    return [line.partition(" ")[0] for line in lines if line.rpartition(" ")[2].isdecimal()]


def deleted_files(git: Git, old: str, new: str = "") -> list[str]:
    """The blobs of the files that `old` has and that `new`, or else the work tree, lacks."""
    command = ["diff-tree", "-r", old, new] if new else ["diff-index", old]
    listed = git.text(*command, "-z", "--no-renames", "--diff-filter=D", "--", ok=(0, 128))
    return [about.split()[2] for about in listed.split("\0")[:-1:2]]


def _rename_options(renames: bool) -> list[str]:
    return ["-M", "-l2000"] if renames else ["--no-renames"]


def _parse_change(field: str, fields: Iterator[str]) -> FileChange | None:
    """None for a deletion. `field` has the modes, the blobs and a status; ours come last."""
    words, path = field.lstrip("\n:").split(), next(fields)
    if words[4] == "M" and words[0] == words[1] == "100644":  # nearly all: worth a shortcut
        return FileChange(path, words[3], [words[2]])
    parents = len(words) // 2 - 1
    if parents == 1 and words[-1][0] in "RC":
        path = next(fields)
    mode = words[parents]
    if not mode.startswith("100") and mode != _SYMLINK:
        return None
    earlier = [words[parents + 1 + n] for n in range(parents) if words[n].startswith("100")]
    return FileChange(path, words[-2], earlier, mode == _SYMLINK)


def _parse_tag(id: str, data: bytes) -> tuple[Revision, str, str]:
    """The tag, and the id and the kind of what it names."""
    head, _, message = decode_name(data).partition("\n\n")
    header = dict(line.partition(" ")[::2] for line in head.split("\n"))
    author, _, rest = header.get("tagger", "").partition(" <")
    tag = Revision(id, author, _iso_date(rest.rpartition("> ")[2]), message, header.get("tag", id))
    return tag, header["object"], header["type"]


def _iso_date(raw: str) -> str:
    """`1709280000 +0200` as `2024-03-01T10:00:00+02:00`; empty if it is no date."""
    try:
        seconds, zone = raw.split()
        offset = int(zone[0] + "1") * (int(zone[1:3]) * 3600 + int(zone[3:]) * 60)
        local = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(int(seconds) + offset))
    except (ValueError, OverflowError, OSError):
        return ""
    return f"{local}{zone[:3]}:{zone[3:]}"


def _loose_files(git: Git, id: str, kind: str, name: str) -> list[FileChange]:
    if kind == "blob":
        return [FileChange(name, id, [])]
    if kind != "tree":
        return []
    rows = (row.partition("\t") for row in git.fields("ls-tree", "-rz", "--full-tree", id))
    return [FileChange(path, about.split()[2], []) for about, _, path in rows if about[:3] == "100"]


def is_lfs_pointer(data: bytes) -> bool:
    """What the reader gives for a file in Git LFS whose content this clone lacks."""
    return len(data) < 1024 and data.startswith(_LFS_POINTER)


class ObjectReader:
    """Reads objects through one git process, which `with` starts ahead of time and ends."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: GitProcess | None = None
        self._owed = 0  # answers that were asked for and not yet read in full
        self._lfs_folder = ""

    def __enter__(self) -> ObjectReader:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> GitProcess:
        if self._process is None:
            self._process = self._git.start("cat-file", "--batch", stdin=None)
        return self._process

    def close(self) -> None:
        if process := self._process:
            self._process, self._owed = None, 0
            process.close()

    def read(self, blob: str) -> bytes:
        """One blob's content, as `files` gives it."""
        [content] = [b"".join(pieces) for pieces in self.contents([blob])]
        return content

    def contents(self, blobs: Iterable[str]) -> Iterator[Iterator[bytes]]:
        """As `files`, but always in pieces."""
        return map(in_pieces, self.files(blobs))

    def files(self, blobs: Iterable[str]) -> Iterator[Content]:
        """Each blob's content; for a pointer of Git LFS, the file's, if it is at hand.

        Taking the next content abandons the one before. A blob that git cannot give raises an
        error when its pieces are read, and the others can still be had.
        """
        for _, content in self.objects(blobs):
            if isinstance(content, bytes) and is_lfs_pointer(content):
                content = self._from_lfs(content)
            yield content

    def objects(self, ids: Iterable[str]) -> Iterator[tuple[bytes, Content]]:
        """Each object's kind, and its content as git stores it."""
        wanted = list(ids)
        if self._owed:  # an earlier caller stopped halfway
            self.close()
        for index, id in enumerate(wanted):
            if self._owed <= _IDS_AT_ONCE // 2:  # git should never wait for us
                process = self.start()
                more = wanted[index + self._owed : index + _IDS_AT_ONCE]
                process.send("".join([f"{name}\n" for name in more]).encode())
                self._owed += len(more)
            header = process.output.readline().split()
            if len(header) != 3 or not header[2].isdigit():
                self.close()
                yield b"missing", self._failure(id)
            elif (size := int(header[2])) > PIECE_BYTES:
                pieces = self._pieces(process, id, size)
                yield header[1], (piece for piece in pieces)  # closing this leaves `pieces` open
                try:
                    for _ in pieces:
                        pass
                except GitError:
                    pass  # in a part that nobody wanted
            else:
                data = process.output.read(size)
                if process.output.read(1):
                    self._owed -= 1
                    yield header[1], data
                else:
                    self.close()
                    yield header[1], self._failure(id)

    def _pieces(self, process: GitProcess, id: str, size: int) -> Iterator[bytes]:
        while size:
            if not (piece := process.output.read(min(size, PIECE_BYTES))):
                self.close()
                yield from self._failure(id)
            size -= len(piece)
            yield piece
        process.output.read(1)
        self._owed -= 1

    def _failure(self, id: str) -> Iterator[bytes]:
        yield from ()
        self._git.output("rev-parse", "--git-dir")  # says why, if git cannot work here at all
        raise GitError(f"git cannot read object {id[:12]}: is this a partial or a damaged clone?")

    def _from_lfs(self, pointer: bytes) -> Iterator[bytes]:
        if stored := self._lfs_file(pointer):
            with open(stored, "rb") as file:
                while piece := file.read(PIECE_BYTES):
                    yield piece
        else:
            yield pointer

    def _lfs_file(self, pointer: bytes) -> str | None:
        digest = pointer.partition(b"\noid sha256:")[2][:64].decode("ascii", "replace")
        if len(digest) < 64 or not digest.isalnum():
            return None
        if not self._lfs_folder:
            git = self._git
            common = paths.absolute(git.text("rev-parse", "--git-common-dir"), git.folder)
            chosen = git.text("config", "--path", "lfs.storage", ok=(0, 1))
            self._lfs_folder = paths.absolute(chosen or "lfs", common)
        stored = f"{self._lfs_folder}/objects/{digest[:2]}/{digest[2:4]}/{digest}"
        return stored if files.is_file(stored) else None
