"""What a stash from before the command brings into the index, when the command applies it."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.shell.git_call import GitCall
from secretgate.shell.git_index import Index
from secretgate.system.git_objects import FileChange, commits


def restored_changes(calls: list[GitCall], index: Index | None) -> Iterator[tuple[str, FileChange]]:
    """Each with its absolute path. What the calls stash themselves is still on disk."""
    if not calls[0].git().text("rev-parse", "-q", "--verify", "refs/stash", ok=(0, 1)):
        return
    shift = 0  # of the entries' numbers, by what the calls have stashed and dropped
    for call in [call for call in calls if call.verb == "stash"]:
        action, *named = call.options.operands or ["push"]
        entry = "".join(named[:1]).removeprefix("stash@{").removesuffix("}") or "0"
        if action in ("pop", "apply") and entry.isdecimal() and int(entry) >= shift:
            yield from _staged_after(call, f"stash@{{{int(entry) - shift}}}", index)
        shift += (action in ("push", "save") and _has_changes(call)) - (action in ("pop", "drop"))


def _has_changes(stash: GitCall) -> bool:
    """Without any, git makes no entry, and a `pop` takes an older one."""
    others = ["-o", "--exclude-standard"] if stash.options.has("-u --include-untracked") else []
    git = stash.git_without_filters()
    return bool(
        git.text("ls-files", "-m", *others, "--", ":/")
        or git.text("diff", "--cached", "--name-only", "--", ":/")
    )


def _staged_after(
    call: GitCall, entry: str, index: Index | None
) -> Iterator[tuple[str, FileChange]]:
    git = call.git()
    if not git.text("rev-parse", "-q", "--verify", entry, ok=(0, 1, 128)):
        return
    # An entry is a commit of the work tree, with parents for the index and for untracked files.
    for part in commits(git, [entry, f"^{entry}^"], renames=True):
        is_untracked = part.message.startswith("untracked files on ")
        by_path = {f"{call.top}/{change.path}": change for change in part.changes}
        ignored = git.ignored(by_path) if is_untracked else set()
        for path, change in by_path.items():
            is_staged = not is_untracked and (not change.earlier or "--index" in call.args)
            if is_staged or (index and path not in ignored and index.takes_in(path, call.step)):
                yield path, change
