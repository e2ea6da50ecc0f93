"""What the index will hold at a commit, after the steps that come before it in one command."""

from __future__ import annotations

from collections.abc import Iterator
from os import walk

from secretgate.rules.globs import Globs
from secretgate.shell.git_call import GitCall
from secretgate.shell.step import Step
from secretgate.system import files, paths
from secretgate.system.git import Git, without_repository
from secretgate.system.locations import Locations
from secretgate.system.virtual_disk import UNKNOWN, Outcome

_UNPREDICTABLE = tuple("${" + name for name in ("step", "file", "earlier", "output", "errors"))


class Addition:
    """Content that `git add` takes in for the file at `path`: a real `file`'s, or else `text`."""

    def __init__(self, path: str, file: str = "", text: str = "") -> None:
        self.path = path
        self.file = file
        self.text = text


class Index:
    """Paths are absolute. Where a step may fail or be skipped, both results count."""

    def __init__(self, steps: list[Step], locations: Locations, is_new: bool) -> None:
        self.is_predictable = True
        self.is_new = is_new  # the command itself makes the repository
        self._steps = steps
        self._locations = locations
        self._added: list[tuple[Step, dict[str, list[Addition]]]] = []  # no addition: a deletion
        self._named: list[tuple[Step, list[str]]] = []  # the places that each addition covers
        self._unstaged: list[tuple[Step, list[str]]] = []

    def follow(self, call: GitCall) -> None:
        verb, options, specs = call.verb, call.options, call.options.operands
        if options.has("--dry-run") or (verb != "commit" and options.has("-n")):
            return
        picks = options.has("-p --patch --interactive --pathspec-from-file")
        if verb in ("add", "stage") and (specs or picks or options.has("-A --all -u --update -i")):
            self._add(call, options.has("-u --update"), options.has("-f --force"))
        elif verb == "update-index" and not options.has("--assume-unchanged --skip-worktree"):
            self._add(call, not options.has("--add"), is_forced=True)
        elif verb == "commit" and (specs or picks or options.has("-a --all")):
            self._add(call, only_tracked=True, is_forced=False)
        elif _unstages(call):
            named = [paths.absolute(name, call.cwd) for name in specs if name != "HEAD"]
            self._unstaged.append((call.step, named or [call.top]))

    def keeps_staged(self, path: str, commit: Step) -> bool:
        """Whether what the index holds now for this file may still be there at the commit."""
        return not self._is_replaced(path, -1, commit)

    def takes_in(self, path: str, since: Step) -> bool:
        """Whether a later step would stage what `since` leaves in this file."""
        return any(
            step.number > since.number and any(paths.within(path, place) for place in places)
            for step, places in self._named
        )

    def additions(self, commit: Step) -> Iterator[Addition]:
        for step, added in self._added:
            for path, additions in added.items():
                if not self._is_replaced(path, step.number, commit):
                    yield from additions

    def _is_replaced(self, path: str, since: int, commit: Step) -> bool:
        return any(
            step.number > since and path in added and _surely_adds(step, commit)
            for step, added in self._added
        ) or self._is_unstaged(path, since, commit)

    def _is_unstaged(self, path: str, since: int, later: Step) -> bool:
        return any(
            step.number > since
            and later.follows_success_of(step)
            and any(paths.within(path, place) for place in places)
            for step, places in self._unstaged
        )

    def _add(self, call: GitCall, only_tracked: bool, is_forced: bool) -> None:
        specs, changed = call.options.operands, call.step.files
        folders = named_places(specs, call)
        rules = _IgnoreRules(call, self._locations)
        self.is_predictable &= only_tracked or rules.are_predictable
        others = [] if only_tracked else ["-o"] if is_forced else ["-o", *rules.options]
        listed = self._listed(call, ["-m", *others], specs)
        added = {path: self._content(path, call) for path in listed}
        # Git cannot list what the command has yet to write, or to take out of the index.
        unlisted = {path: self._content(path, call) for path in _written(changed)}
        if places := [place for _, places in self._unstaged for place in places]:
            indexed = self._listed(call, ["-c"], [p for p in places if paths.within(p, call.top)])
            unlisted |= {path: self._content(path, call) for path in indexed}
        wanted = [
            p for p in unlisted if p not in added and any(paths.within(p, f) for f in folders)
        ]
        if wanted:
            left_out = set(wanted) if only_tracked else set()
            if not only_tracked and not is_forced:
                left_out = rules.ignored(wanted, self._git(call))
            left_out -= self._tracked(call) if left_out else set()
            added |= {path: unlisted[path] for path in wanted if path not in left_out}
        self.is_predictable &= not any(self._is_unknown(changed.get(path)) for path in added)
        self._added.append((call.step, added))
        self._named.append((call.step, folders))

    def _content(self, path: str, call: GitCall) -> list[Addition]:
        """What the file may hold when this call runs."""
        on_disk = [Addition(path, file=path)]
        outcome = _covering(path, call.step.files)
        if not outcome or outcome.only_attributes or outcome.stashed:
            return on_disk
        writer = self._steps[max(0, outcome.changed_at - 1)]
        may_fail = writer.is_conditional or writer.program in ("git", "mv")
        is_sure = not may_fail or call.step.follows_success_of(writer)
        content = [Addition(path, text=outcome.after)] if outcome.after else []
        if outcome.copy_of:
            content.append(Addition(path, file=outcome.copy_of + path[len(outcome.path) :]))
        is_whole = outcome.removed or (outcome.after is not None and not outcome.only_tail)
        is_reverted = writer.program == "git"
        return content if is_sure and (is_whole or is_reverted) else content + on_disk

    def _is_unknown(self, outcome: Outcome | None) -> bool:
        if not outcome or outcome.removed or outcome.only_attributes or outcome.copy_of:
            return False
        if outcome.after is None:  # what git writes comes from a revision, which `Refs` follows
            return self._steps[max(0, outcome.changed_at - 1)].program != "git"
        return any(stand_in in outcome.after for stand_in in _UNPREDICTABLE)

    def _tracked(self, call: GitCall) -> set[str]:
        """Those that the index surely no longer holds are tracked only if HEAD has them."""
        indexed = {*self._listed(call, ["-c"], []), *(p for _, added in self._added for p in added)}
        dropped = {path for path in indexed if self._is_unstaged(path, -1, call.step)}
        is_removal = all(GitCall(step).verb == "rm" for step, _ in self._unstaged)
        if dropped and not is_removal and not self.is_new:
            new = call.git().fields(
                "diff", "--cached", "--name-only", "-z", "--diff-filter=A", ":/"
            )
            dropped &= {paths.lexical(name, call.top) for name in new}
        return indexed - dropped

    def _listed(self, call: GitCall, which: list[str], pathspecs: list[str]) -> list[str]:
        if not files.is_folder(call.top):
            return []
        known = call.pathspecs([":/" if UNKNOWN in spec else spec for spec in pathspecs] or [":/"])
        names = self._git(call).fields("ls-files", "-z", "--full-name", *which, "--", *known)
        return [f"{call.top}/{name}" for name in names]

    def _git(self, call: GitCall) -> Git:
        if not self.is_new:
            return call.git_without_filters()
        top = call.top if files.is_folder(call.top) else call.git().folder
        return call.git(*without_repository(top, self._locations.cache))


class _IgnoreRules:
    """Git's ignore rules, once the command has changed the top `.gitignore`."""

    def __init__(self, call: GitCall, locations: Locations) -> None:
        self._locations = locations
        top_file = f"{call.top}/.gitignore"
        rules = call.step.files.get(top_file)
        self._patterns = _patterns(rules.after or "") if rules else []
        self._dropped = _dropped(rules) if rules else []
        self.are_predictable = all(
            _is_known(outcome) if path == top_file else _only_ignores_more(outcome)
            for path, outcome in call.step.files.items()
            if path.endswith(("/.gitignore", "/info/exclude"))
        )
        # Patterns on the command line outrank those in files.
        given = [*(f"!{pattern}" for pattern in self._dropped), *self._patterns]
        self.options = ["--exclude-standard", *(f"--exclude={pattern}" for pattern in given)]

    def ignored(self, candidates: list[str], git: Git) -> set[str]:
        anew = Globs(self._patterns, self._locations)
        found = set(filter(anew.match, candidates))
        if not self._dropped and not any(pattern[0] == "!" for pattern in self._patterns):
            found |= git.ignored(candidates, "--no-index")
        return found


def named_places(pathspecs: list[str], call: GitCall) -> list[str]:
    """The files and folders that hold all that the pathspecs match."""
    are_paths = pathspecs and not any(sign in "".join(pathspecs) for sign in (UNKNOWN, *"*?[:"))
    return [paths.absolute(spec, call.cwd) for spec in pathspecs] if are_paths else [call.top]


def _surely_adds(step: Step, commit: Step) -> bool:
    """`git add` fails as a whole for one name that matches nothing."""
    if step is commit or commit.follows_success_of(step):
        return True
    call = GitCall(step)
    names = [paths.absolute(name, call.cwd) for name in call.options.operands]
    return call.verb == "add" and not step.is_conditional and all(map(paths.exists, names))


def _unstages(call: GitCall) -> bool:
    if call.verb == "reset":
        return not call.options.has("--soft -p --patch --keep --merge")
    return call.verb in ("restore", "rm") and call.options.has("--staged -S --cached")


def _covering(path: str, changed: dict[str, Outcome]) -> Outcome | None:
    """The file's own outcome, or that of a folder around it."""
    while changed and path not in changed and path != "/":
        path = paths.parent(path)
    return changed.get(path)


def _written(changed: dict[str, Outcome]) -> Iterator[str]:
    for path, outcome in changed.items():
        if files.is_folder(outcome.copy_of):
            for folder, folders, names in walk(outcome.copy_of):
                folders[:] = [name for name in folders if name != ".git"]
                inside = paths.slashed(folder)[len(outcome.copy_of) :]
                yield from (f"{path}{inside}/{name}" for name in names)
        elif not outcome.only_attributes and "/.git/" not in path:
            yield path


def _patterns(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line[:1] not in ("", "#")]


def _is_known(rules: Outcome) -> bool:
    return rules.removed or rules.exact


def _only_ignores_more(rules: Outcome) -> bool:
    return _is_known(rules) and not _dropped(rules) and "!" not in "".join(rules.added)


def _dropped(rules: Outcome) -> list[str]:
    """A change that cannot be known is taken for an addition."""
    if rules.after is None and not rules.removed:
        return []
    kept = set(_patterns(rules.after or ""))
    return [pattern for pattern in _patterns(rules.before) if pattern not in kept]
