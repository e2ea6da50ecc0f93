"""The files of the work tree that a git command removes or reverts."""

from __future__ import annotations

from secretgate.shell.git_call import GitCall
from secretgate.shell.patches import apply_patches
from secretgate.shell.step import Step
from secretgate.shell.wildcards import expand_globs
from secretgate.system import files, paths
from secretgate.system.virtual_disk import UNKNOWN, VirtualDisk


def apply_git_effects(step: Step, disk: VirtualDisk) -> None:
    call = GitCall(step)
    verb, options = call.verb, call.options
    if options.has("--dry-run -n -h --help") or not call.is_located or not call.repository:
        return
    names = [name for name in options.operands if UNKNOWN not in name]
    if verb == "rm" and not options.has("--cached"):
        for name in _listed(call, "--cached", "--", *names) if names else ():
            disk.remove(name, call.cwd)
    elif verb == "apply" and not options.has("--cached --check --stat --numstat"):
        apply_patches(names, step, disk, strip=1)
    elif verb == "mv":
        _move(names, call.cwd, disk)
    elif verb == "clean":
        for name in _cleaned(call, names):
            disk.remove(name, call.cwd)
    elif verb == "stash" and (options.operands or ["push"])[0] in ("push", "save"):
        _stash(call, names[1:] if names[:1] == ["push"] else [], disk)
    elif verb == "stash":
        _unstash(options.operands, disk)
    elif verb == "worktree" and names[:1] == ["remove"]:  # ignored files go too, even unforced
        for name in names[1:]:
            disk.remove(name, call.cwd)
    elif verb in ("checkout", "restore", "reset", "switch"):
        for name in _reverted(call, names):
            disk.write(name, call.cwd, None)


def _move(names: list[str], cwd: str, disk: VirtualDisk) -> None:
    for source in expand_globs(names[:-1], cwd):
        target = disk.resolve(names[-1], cwd)
        if files.is_folder(target):
            target += "/" + paths.name(source.rstrip("/"))
        disk.copy(source, target, cwd)
        disk.remove(source, cwd)


def _listed(call: GitCall, *args: str) -> list[str]:
    git = call.git_without_filters() if "--modified" in args else call.git()
    names = git.fields("ls-files", "-z", *args) if files.is_folder(call.cwd) else ()
    return [name.rstrip("/") for name in names]


def _cleaned(call: GitCall, names: list[str]) -> list[str]:
    options = call.options
    if len(names) < len(options.operands):
        return []  # we cannot know which
    rules = [f"--exclude={pattern}" for pattern in options.values("-e --exclude")]
    rules += [] if options.has("-x") else ["--exclude-standard"]
    if options.has("-X"):
        rules.append("--ignored")
    # A whole folder goes only if nothing in it is spared, so rules call for a list of files.
    whole = ["--directory"] if not rules or options.has("-X") else []
    found = _listed(call, "--others", *whole, *rules, "--", *names)
    if options.has("-d") or names:
        return found
    folders = tuple(
        n + "/" for n in _listed(call, "--others", "--directory") if _is_folder(n, call)
    )
    return [name for name in found if not (name + "/").startswith(folders)]


def _is_folder(name: str, call: GitCall) -> bool:
    return files.is_folder(f"{call.cwd}/{name}")


def _stash(call: GitCall, names: list[str], disk: VirtualDisk) -> None:
    if not call.options.has("-u --include-untracked -a --all"):
        return  # what it reverts is tracked, and safe in the stash
    which = "--directory" if call.options.has("-a --all") else "--exclude-standard"
    for name in _listed(call, "--others", which, "--", *(names or [":/"])):
        disk.remove(name, call.cwd).stashed = True


def _unstash(operands: list[str], disk: VirtualDisk) -> None:
    """What this very command has stashed comes back, or is lost with the stash."""
    if operands[1:] not in ([], ["stash@{0}"]):
        return
    for outcome in [outcome for outcome in disk.outcomes.values() if outcome.stashed]:
        if operands[0] in ("drop", "clear"):
            outcome.stashed = False
        elif operands[0] in ("apply", "pop"):
            del disk.outcomes[outcome.path]


def _reverted(call: GitCall, names: list[str]) -> list[str]:
    """The files that lose their changes."""
    options = call.options
    if call.verb == "restore" and options.has("-S --staged") and not options.has("-W --worktree"):
        return []
    named = [name for name in names if paths.exists(paths.absolute(name, call.cwd))]
    if call.verb in ("reset", "switch"):
        named = []
    discards_all = not named and options.has("--hard -f --force --discard-changes")
    folders = [":/"] if discards_all else [name for name in named if _is_folder(name, call)]
    changed = _listed(call, "--modified", "--", *folders) if folders else []
    return [name for name in named if name not in folders] + changed
