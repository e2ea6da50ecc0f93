"""Follows a command's git steps, and gives each commit and push that it would make."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.shell.git_call import GitCall, Setting, setting
from secretgate.shell.git_index import Addition, Index, named_places
from secretgate.shell.git_push import PlannedPush, pushes, submodule_pushes
from secretgate.shell.git_refs import FETCHED, UNPREDICTABLE, Refs
from secretgate.shell.git_stash import restored_changes
from secretgate.shell.script import Script
from secretgate.shell.step import Step
from secretgate.system import files, paths
from secretgate.system.git_objects import FileChange, staged_changes
from secretgate.system.locations import Locations
from secretgate.system.virtual_disk import UNKNOWN

_CHANGES_INDEX = ("add", "stage", "update-index", "reset", "restore", "rm")
_STAGING_OPTIONS = "-a --all -p --patch --interactive --pathspec-from-file"


class PlannedCommit:
    """A commit, or an annotated tag, that the last of a repository's `calls` would make."""

    def __init__(
        self, calls: list[GitCall], index: Index | None, is_new: bool, script: Script
    ) -> None:
        *self._earlier_calls, call = calls
        self.call = call
        self.is_new = is_new  # the repository has yet to be made
        earlier = script.steps[: call.step.number]
        self.is_predictable = all(step.is_predictable for step in earlier)
        options = call.options
        names = [name for name in options.values("-F --file") if name != "-"]
        texts = [script.disk.read(name, call.cwd) or "" for name in names]
        self.message = "\n".join([*options.values("-m --message"), call.step.stdin, *texts])
        self.additions: list[Addition] = []
        self._index = index
        # A commit that names files takes no others.
        only = options.operands if call.verb == "commit" and not options.has("-i --include") else []
        self._only = [] if UNKNOWN in "".join(only) else only
        if index and call.verb != "tag":
            self.is_predictable &= index.is_predictable
            places = named_places(self._only, call)
            additions = index.additions(call.step)
            self.additions = [a for a in additions if any(paths.within(a.path, p) for p in places)]

    def staged(self) -> Iterator[tuple[str, FileChange]]:
        """The changes in today's index and stash that it would take, by absolute path."""
        call, index = self.call, self._index
        if not self.is_new and call.verb != "tag":
            for change in staged_changes(call.git(), call.pathspecs(self._only), renames=True):
                path = f"{call.top}/{change.path}"
                if not index or index.keeps_staged(path, call.step):
                    yield path, change
            if any(earlier.verb == "stash" for earlier in self._earlier_calls):
                places = named_places(self._only, call)
                for path, change in restored_changes(self._earlier_calls, index):
                    if any(paths.within(path, place) for place in places):
                        yield path, change


class Repository:
    """One repository, as the command leaves it after some of its steps."""

    def __init__(
        self, script: Script, locations: Locations, made_by: GitCall | None = None
    ) -> None:
        self.commits: list[PlannedCommit] = []
        self.is_new = made_by is not None
        self.cloned_from = ""
        self.settings: list[Setting] = []
        self._script = script
        self._locations = locations
        self._calls: list[GitCall] = []
        self._index: Index | None = None
        if made_by and made_by.verb == "clone":
            self.cloned_from = "".join(made_by.options.operands[:1])
            remote = made_by.options.value("-o --origin") or "origin"
            self.settings.append(setting(f"remote.{remote}.url", self.cloned_from))

    def follow(self, call: GitCall) -> PlannedCommit | None:
        self._calls.append(call)
        if call.verb == "remote":
            self._change_remote(call)
        is_commit = _commits(call)
        stages_too = call.options.operands or call.options.has(_STAGING_OPTIONS)
        if call.verb in _CHANGES_INDEX or (call.verb == "commit" and stages_too):
            self._index = self._index or Index(self._script.steps, self._locations, self.is_new)
            self._index.follow(call)
        if not is_commit and not (
            call.verb == "tag" and call.options.has("-m -F --message --file")
        ):
            return None
        self.commits.append(PlannedCommit(self._calls, self._index, self.is_new, self._script))
        return self.commits[-1]

    def pushes(self, push: GitCall) -> list[PlannedPush]:
        refs = Refs(push, self._script.steps, self.is_new)
        unpredictable = [commit.call for commit in self.commits if not commit.is_predictable]
        if self.cloned_from:
            refs.start_from(FETCHED + self.cloned_from)
        for call in self._calls[:-1]:
            known = len(call.settings)
            refs.follow(call, push.step)
            push.settings += call.settings[known:]
            if call.verb in ("add", "stage") and self._changes_ignore_rules(call, refs):
                refs.add_unpredictably()
            if call in unpredictable and _commits(call):
                refs.commit_unpredictably()
        found = pushes(push, refs, self.is_new)
        unchanged = GitCall(push.step)
        is_sure = all(push.step.follows_success_of(call.step) for call in self._calls[:-1])
        if not is_sure and not self.is_new and push.settings != unchanged.settings:
            found += pushes(unchanged, refs, is_new=False)  # a change of settings may not happen
        return found

    def _changes_ignore_rules(self, call: GitCall, refs: Refs) -> bool:
        """On another branch, `git add` may take in a file that is ignored on this one."""
        if any(c.verb == "revert" for c in self._calls[: self._calls.index(call)]):
            return True
        if refs.has_stashed and not self.is_new:
            changed = ("ls-files", "-mo", "--exclude-standard", "--", ":/*.gitignore")
            if call.git_without_filters().text(*changed):
                return True
        return not self.is_new and any(
            call.git().text("diff-tree", "-r", "HEAD", revision, "--", ":/*.gitignore", ok=(0, 128))
            for revision in refs.content_from_elsewhere()
            if not revision.startswith((FETCHED, UNPREDICTABLE, "-"))
        )

    def _change_remote(self, call: GitCall) -> None:
        action, remote, *rest = [*call.options.operands, "", ""]
        kind = "pushurl" if call.options.has("--push") else "url"
        if action in ("add", "set-url") and not call.options.has("--delete"):
            self.settings.append(setting(f"remote.{remote}.{kind}", rest[0]))
            if call.step.meets("--mirror"):
                self.settings.append(setting(f"remote.{remote}.mirror", "true"))
        elif action == "rename":
            urls = call.values(f"remote.{remote}.url")
            self.settings += [setting(f"remote.{rest[0]}.url", url) for url in urls]


def outgoing(script: Script, locations: Locations) -> Iterator[PlannedCommit | PlannedPush | None]:
    """In order. None stands for a push in a repository that we cannot find."""
    repositories: dict[str, Repository] = {}
    settings: list[Setting] = []  # that `git config` makes, in whichever repository
    for call in _calls_up_to_last_commit_or_push(script.steps):
        script.deadline.check()
        call.settings[:0] = settings
        settings += call.new_settings()
        if call.verb in ("init", "clone"):
            if (top := _made_folder(call)) != call.repository or call.verb == "clone":
                repositories.setdefault(top, Repository(script, locations, made_by=call))
            continue
        made = [top for top, r in repositories.items() if r.is_new and paths.within(call.cwd, top)]
        if made and len(max(made)) > len(call.repository or ""):
            call.move_into(max(made))
        elif not _is_found(call, script):
            yield from [None] if _pushes(call) else []
            continue
        if not call.repository:
            continue  # git will refuse it
        if call.repository not in repositories:
            repositories[call.repository] = Repository(script, locations)
        repository = repositories[call.repository]
        call.settings[:0] = repository.settings
        if commit := repository.follow(call):
            yield commit
        elif _pushes(call):
            yield from repository.pushes(call)
            yield from _submodules(call, script, locations, is_alone=not repository.commits)


def _submodules(
    call: GitCall, script: Script, locations: Locations, is_alone: bool
) -> Iterator[PlannedPush | None]:
    for inner in submodule_pushes(call):
        repository = Repository(script, locations)
        repository.follow(inner)
        yield from repository.pushes(inner)
        yield from _submodules(inner, script, locations, is_alone) if is_alone else [None]


def _is_found(call: GitCall, script: Script) -> bool:
    """Not if a program has yet to make its folder or its repository."""
    if not call.is_located or call.verb == "submodule":
        return False
    if call.repository and files.is_folder(call.cwd):
        return True
    earlier = script.steps[: call.step.number]
    return all(step.is_predictable and not step.meets("worktree add") for step in earlier)


def _made_folder(call: GitCall) -> str:
    operands = call.options.operands
    if call.verb == "clone":
        url = "".join(operands[:1]).rstrip("/").replace(":", "/")
        default = paths.name(
            url if call.step.meets("--bare|--mirror") else url.removesuffix(".git")
        )
        operands = operands[1:] or [default]
    return paths.absolute("".join(operands[:1]) or ".", call.cwd)


def _calls_up_to_last_commit_or_push(steps: list[Step]) -> list[GitCall]:
    """Staging alone carries nothing."""
    calls = []
    for step in steps:
        if step.program == "git" and not step.is_followed:
            calls.append(GitCall(step))
        elif step.sends == "gh" and "--push" in step.args:  # gh repo create
            source = step.options.value("--source") or "."
            calls.append(GitCall(step.standing_for(["git", "-C", source, "push", "new:"])))
    while calls and not (_commits(calls[-1]) or _pushes(calls[-1])):
        calls.pop()
    return calls


def _commits(call: GitCall) -> bool:
    resumes = (
        call.verb in ("merge", "rebase", "cherry-pick", "revert", "am")
        and "--continue" in call.args
    )
    return resumes or (call.verb == "commit" and not call.options.has("--dry-run --help -h"))


def _pushes(call: GitCall) -> bool:
    if call.verb == "submodule":  # as in `foreach git push`
        return "push" in " ".join(call.args).split()
    is_push = call.verb in ("push", "send-pack") or (call.verb, call.args[:1]) == (
        "subtree",
        ["push"],
    )
    return is_push and not call.options.has("-n --dry-run -d --delete --help -h")
