"""Which files came with the clone. A file that is only staged did not."""

from __future__ import annotations

from secretgate.system import paths
from secretgate.system.git import Git, GitError, decode_name

_NAMES_AT_ONCE = 200


def committed(top: str, candidates: list[str]) -> set[str]:
    """Those of the absolute paths that HEAD holds, in the work tree `top`."""
    git, names = Git(top, ["--literal-pathspecs"]), [paths.relative(p, top) for p in candidates]
    found: set[str] = set()
    for first in range(0, len(names), _NAMES_AT_ONCE):
        some = names[first : first + _NAMES_AT_ONCE]
        try:
            found.update(git.fields("ls-tree", "-z", "--name-only", "HEAD", "--", *some))
        except GitError:
            if git.succeeds("rev-parse", "--verify", "--quiet", "HEAD"):
                raise
    return {path for path, name in zip(candidates, names, strict=True) if name in found}


def indexed(top: str) -> set[str]:
    """The names of all the files that are tracked or staged, which is quicker to ask of many."""
    return set(decode_name(Git(top).output("ls-files", "-z")).split("\0"))
