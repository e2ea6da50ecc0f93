"""The secrets that `git commit` or `git push` would carry."""

from secretgate.policy.action import Hit, Verdict
from secretgate.policy.disk import UNKNOWN
from secretgate.policy.project import Project
from secretgate.policy.shell.script import Script
from secretgate.policy.shell.step import Options, Step
from secretgate.system import files, git, paths
from secretgate.system.places import work_tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_GLOBAL_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_VALUED = (
    "-m --message -F --file -C -c --author --date --fixup --squash -t --template --trailer "
    "--reuse-message --cleanup --push-option --repo --chmod"
)
_PATCH = "-p -M --full-index --no-color --no-ext-diff --no-textconv --no-relative --no-prefix"


class GitCall:
    def __init__(self, step: Step) -> None:
        self.step, self.cwd, args = step, step.cwd, step.args
        while args and args[0].startswith("-"):
            if args[0] == "-C" and len(args) > 1:
                self.cwd = paths.absolute(args[1], self.cwd)
            args = args[2 if args[0] in _GLOBAL_OPTIONS else 1 :]
        self.top = work_tree(self.cwd) or self.cwd
        self.verb = "".join(args[:1])
        self.options = Options(args[1:], f"{_VALUED} -o" if self.verb == "push" else _VALUED)

    def ask(self, *args: str) -> str:
        return (git.ask(self.cwd, *args) or b"").decode("utf-8", "surrogateescape")

    def blob(self, name: str) -> str:
        return files.decode(git.ask(self.cwd, "cat-file", "blob", name) or b"")

    def branch(self, script: Script) -> str:
        """The branch that is checked out when this step runs."""
        earlier = [
            GitCall(s) for s in script.steps[: script.steps.index(self.step)] if s.program == "git"
        ]
        for call in reversed(earlier):
            if call.verb in ("checkout", "switch") and "--" not in call.step.args:
                return "".join([*call.options.values("-c -C"), *call.options.operands][:1])
        return self.ask("symbolic-ref", "--short", "-q", "HEAD").strip()


def judge_git(script: Script, project: Project) -> Verdict | None:
    adds: list[GitCall] = []
    for call in [GitCall(step) for step in script.steps if step.program == "git"]:
        if call.verb in ("add", "stage"):
            adds.append(call)
        if call.verb not in ("commit", "push") or call.options.has("--dry-run --help -h"):
            continue
        changes = _committed(call, adds, script) if call.verb == "commit" else _pushed(call)
        if hits := [hit for change in changes for hit in change.new_secrets(call, project)]:
            from secretgate.policy import wording

            return wording.blocked_commit(hits, call.verb)
    return None


class _FileChange:
    """A file's new text, or a hunk of it. With no `before`, HEAD is asked if the need arises."""

    def __init__(self, name: str, before: str | None, after: str, first_line: int = 1) -> None:
        self.name = name
        self.before = before
        self.after = after
        self.first_line = first_line

    def new_secrets(self, call: GitCall, project: Project) -> list[Hit]:
        path = f"{call.top}/{self.name}"
        found = project.blocking(self.after, path)
        if not found:
            return []
        from secretgate.policy.added import added_secrets

        before = call.blob(f"HEAD:{self.name}") if self.before is None else self.before
        found = added_secrets(before, self.after, found, path, project, committing=True)
        hits = project.hits(self.after, found, path)
        return [Hit(h.rule, h.tag, h.path, h.line + self.first_line - 1) for h in hits]


def _committed(call: GitCall, adds: list[GitCall], script: Script) -> "Iterator[_FileChange]":
    options, top = call.options, call.top
    names = [name for add in adds for name in _added(add, script)]
    if options.has("-a --all") or options.operands:
        names += _listed(call, ["-m"], options.operands)
        names += _written(call, script, options.operands, tracked=True)
    # A commit that names files takes no others.
    only = [] if options.has("-i --include") else [n for n in options.operands if UNKNOWN not in n]
    places = [paths.absolute(name, call.cwd) for name in only if "*" not in "".join(only)] or [top]
    from_tree = {n for n in names if any(paths.within(f"{top}/{n}", place) for place in places)}
    staged = _changes(call, call.ask("diff", "--cached", *_PATCH.split(), "--", *only))
    yield from (change for change in staged if change.name not in from_tree)
    for name in sorted(from_tree):
        path = f"{top}/{name}"
        outcome = script.disk.outcomes.get(path)
        if outcome and (outcome.removed or outcome.after is not None):
            yield _FileChange(name, None, outcome.after or "")
        elif paths.absolute(path) == path and (_is_utf16(path) or 0 not in files.read_head(path)):
            yield _FileChange(name, None, files.read_text(path) or "")


def _is_utf16(path: str) -> bool:
    return files.encoding_of(files.read_head(path)) != "utf-8"


def _added(add: GitCall, script: Script) -> list[str]:
    """The files that a `git add` earlier in the command will have staged."""
    options = add.options
    if options.has("-n --dry-run") or not (options.operands or options.has("-A --all -u --update")):
        return []
    only_tracked = options.has("-u --update")
    untracked = ["-o"] if options.has("-f --force") else ["-o", "--exclude-standard"]
    names = _listed(add, ["-m"] if only_tracked else ["-m", *untracked], options.operands)
    return names + _written(add, script, options.operands, tracked=only_tracked)


def _listed(call: GitCall, which: list[str], pathspecs: list[str]) -> list[str]:
    known = [":/" if UNKNOWN in spec else spec for spec in pathspecs] or [":/"]
    return call.ask("ls-files", "-z", "--full-name", *which, "--", *known).split("\0")[:-1]


def _written(call: GitCall, script: Script, pathspecs: list[str], *, tracked: bool) -> list[str]:
    """The files that the command itself writes first, of those that git would then take."""
    top = call.top
    folders = [paths.absolute(spec, call.cwd) for spec in pathspecs] or [top]
    return [
        paths.relative(path, top)
        for path, outcome in script.disk.outcomes.items()
        if outcome.after
        and any(paths.within(path, folder) for folder in folders)
        and (
            _listed(call, ["-c"], [path])
            if tracked
            else call.options.has("-f") or not git.is_ignored(path)
        )
    ]


def _pushed(call: GitCall) -> "Iterator[_FileChange]":
    options = call.options
    if options.has("-n -d --delete"):
        return iter(())
    specs = [spec.lstrip("+").partition(":")[0] for spec in options.operands[1:]]
    revisions = ["HEAD" if UNKNOWN in spec else spec for spec in specs if spec and spec != "tag"]
    revisions += ["--branches"] * options.has("--all --branches --mirror")
    revisions += ["--tags"] * options.has("--tags --mirror")
    if not revisions and not specs:
        revisions = ["HEAD"]
    log = ("log", "--format=", "--no-show-signature", "--ignore-missing", *_PATCH.split())
    return _changes(
        call, call.ask(*log, *revisions, "--not", "--remotes", "--") if revisions else ""
    )


def _changes(call: GitCall, patch: str) -> "Iterator[_FileChange]":
    for section in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, *hunks = section.split("\n@@ -")
        if binary := header.partition("\nBinary files ")[2]:  # to git, UTF-16 is binary too
            name = binary.rpartition(" differ")[0].rpartition(" and ")[2]
            if _is_utf16(f"{call.top}/{name}"):
                old, _, new = header.partition("\nindex ")[2].split()[0].partition("..")
                yield _FileChange(name, call.blob(old), call.blob(new))
        name = header.partition("\n+++ ")[2].rstrip("\t")
        if name.startswith('"'):
            from secretgate.policy.shell.escapes import unescape_c

            name = unescape_c(name[1:-1])
        split = [hunk.split("\n") for hunk in hunks]
        before = "\n".join(line[1:] for lines in split for line in lines[1:] if line[:1] in " -")
        for heading, *lines in split if name != "/dev/null" else ():
            after = "\n".join([line[1:] for line in lines if line[:1] in " +"])
            first_line = heading.partition("+")[2].partition(" ")[0].partition(",")[0]
            yield _FileChange(name, before, after, int(first_line))
