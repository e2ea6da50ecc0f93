"""Asks git what it ignores, so that the rules are exactly git's: a tracked file never is."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from select import select

from secretgate.scan.scan_results import ScanResults
from secretgate.system import SecretgateError, paths, printable
from secretgate.system.git import Git, GitProcess, without_repository
from secretgate.system.locations import Locations, is_work_tree, work_tree

Pending = Callable[[], set[str]]  # waits for an answer that git is already working on
_PATIENCE_SECONDS = 0.5
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


class GitIgnores:
    """Answers are absolute paths, a folder's with a final slash; None where no rules apply yet."""

    def __init__(self, locations: Locations, results: ScanResults) -> None:
        self._locations = locations
        self._notes = results.notes

    def above(self, folder: str) -> set[str] | None:
        """What the rules of the folders above `folder` ignore in it."""
        top = work_tree(folder)
        if top and top != folder:
            return self._ask(folder.rstrip("/") + "/")()
        root = self._locations.root
        if not top and paths.within(paths.parent(folder), root):
            return self.inside(root + "/")() if _has_rules(root) else None
        return None

    def inside(self, folder: str) -> Pending:
        """What is ignored below a repository, or a folder with the outermost `.gitignore`."""
        return self._ask(folder, has_repository=is_work_tree(folder))

    def _ask(self, folder: str, has_repository: bool = True) -> Pending:
        try:
            options = [] if has_repository else without_repository(folder, self._locations.cache)
            return partial(self._answer, folder, Git(folder, options).start(*_LIST_IGNORED))
        except SecretgateError as error:
            return partial(self._without_answer, error)

    def _without_answer(self, error: SecretgateError) -> set[str]:
        if "not superset of" not in str(error):  # git's way to say that a parent is ignored
            self._notes.append(f"Ignored files were scanned too ({error}).")
        return set()

    def _answer(self, folder: str, process: GitProcess) -> set[str]:
        try:
            _end_if_stuck(process, folder)
            names = os.fsdecode(process.finish()).split("\0")[:-1]
        except SecretgateError as error:
            return self._without_answer(error)
        # A folder that was named is scanned, even if all of it is ignored.
        return set() if "./" in names else {folder + name for name in names}


def _end_if_stuck(process: GitProcess, top: str) -> None:
    """Git waits forever on a FIFO named `.gitignore`. Only a slow answer is worth the search."""
    if paths.WINDOWS or select([process.output], [], [], _PATIENCE_SECONDS)[0]:
        return
    below = (Path(folder) for folder, _, _ in os.walk(top))
    for folder in chain(Path(top).parents, below):
        if select([process.output], [], [], 0)[0]:
            return
        rules = str(folder / ".gitignore")
        if paths.exists(rules) and Path(rules).is_fifo():
            process.close()
            raise SecretgateError(f"git cannot read the FIFO {printable(rules)}")


def _has_rules(folder: str) -> bool:
    return paths.exists(f"{folder}/.gitignore")
