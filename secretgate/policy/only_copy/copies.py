"""Looks for another copy of a value that is about to be lost."""

from __future__ import annotations

import os
from collections.abc import Iterator

from secretgate.engine.known_value import KnownValue
from secretgate.inventory import Inventory
from secretgate.policy.only_copy.fate import Fate
from secretgate.policy.only_copy.memory import Memory
from secretgate.system import files, paths
from secretgate.system.git import Git, GitError, decode_name
from secretgate.system.locations import work_tree
from secretgate.system.text import searchable_text
from secretgate.system.worktrees import main_checkout

_MAX_FILE_BYTES = 1 << 20
_MOST_NEIGHBOURS = 100
_MOST_COMMITS = 50


def contains(text: str, value: KnownValue) -> bool:
    """A private key may be indented or escaped otherwise, so it is sought line by line."""
    return all(line in text for line in value.text.split("\n"))


def found_nowhere(
    values: list[KnownValue], path: str, fate: Fate, memory: Memory, inventory: Inventory
) -> list[KnownValue]:
    """Those of a file's `values` that nothing else will hold after the call."""
    values = [v for v in values if all(map(fate.replaces, inventory.holders(v.text)))]
    backups = [backup for backup in memory.backups_of(path) if not fate.replaces(backup)]
    if any(_is_current_archive(backup, path) for backup in backups):
        return []
    for text in _other_texts(values, path, fate, backups) if values else ():
        if not (values := [value for value in values if not contains(text, value)]):
            break
    return values


def _other_texts(
    values: list[KnownValue], path: str, fate: Fate, backups: list[str]
) -> Iterator[str]:
    """The cheapest to get come first."""
    yield from fate.texts_left()
    top = work_tree(paths.parent(path))
    # A worktree's `.env` is usually a copy of the main checkout's.
    in_main = [paths.absolute(paths.relative(path, top), main_checkout(top))] if top else []
    for other in [*backups, *_namesakes(path), *in_main]:
        if not fate.replaces(other) and (data := _read(other)):
            yield searchable_text(data) or ""
    if top:
        try:
            yield from _in_repository(Git(top), values, paths.relative(path, top), fate)
        except GitError:
            return  # what git cannot show, we cannot count on


def _namesakes(path: str) -> list[str]:
    """Files beside it such as `settings.py.bak` and `env.old`, which git may well ignore."""
    folder, stem = paths.parent(path), paths.name(path).lstrip(".").partition(".")[0]
    names = [name for name in sorted(os.listdir(folder)) if stem in name]
    return [paths.absolute(name, folder) for name in names[:_MOST_NEIGHBOURS]]


def _read(path: str) -> bytes | None:
    try:
        return files.read_bytes(path) if os.stat(path).st_size <= _MAX_FILE_BYTES else None
    except OSError:
        return None


def _is_current_archive(backup: str, path: str) -> bool:
    """We cannot see into an archive or an encrypted copy, so it counts if it is the newer."""
    is_opaque = b"\0" in (head := files.read_head(backup)) or b"-----BEGIN" in head[:20]
    return is_opaque and os.stat(backup).st_mtime_ns >= os.stat(path).st_mtime_ns


def _in_repository(git: Git, values: list[KnownValue], name: str, fate: Fate) -> Iterator[str]:
    file = f":(literal){name}"
    as_text = ("-p", "--text", "--no-ext-diff", "--no-textconv", "--no-color")
    history = git.output("log", "--all", "--root", "-m", f"-{_MOST_COMMITS}", *as_text, "--", file)
    yield files.decode(history)
    if not fate.uses_git:  # it may be about to drop what is staged
        yield files.decode(git.output("diff", "--cached", *as_text, "--", file))
    patterns = files.encode("\n".join([value.text.strip() for value in values]))
    search = ("grep", "--untracked", "--no-color", "-I", "-l", "-z", "-F", "-f", "-")
    for other in git.output(*search, stdin=patterns, ok=(0, 1)).split(b"\0")[:_MOST_NEIGHBOURS]:
        path = paths.absolute(decode_name(other), git.folder)
        if other and not fate.replaces(path):
            yield files.decode(_read(path) or b"")
