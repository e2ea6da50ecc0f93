"""The secrets that `git commit` or `git push` would carry."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.policy import messages
from secretgate.policy.confidence import COMMIT, PUSH
from secretgate.policy.new_findings import added_secrets
from secretgate.policy.project import Project
from secretgate.policy.verdict import Hit, Verdict
from secretgate.shell.escapes import unescape_c
from secretgate.shell.git_call import GitCall, git_calls
from secretgate.shell.script import Script
from secretgate.shell.staging import Staging
from secretgate.system import files, paths
from secretgate.system.virtual_disk import UNKNOWN

_PATCH = "-p -M --full-index --no-color --no-ext-diff --no-textconv --no-relative --no-prefix"


def judge_git(script: Script, project: Project) -> Verdict | None:
    staging = Staging(script, project.locations)
    for call in _git_calls(script):
        staging.follow(call)
        if call.verb not in ("commit", "push") or call.options.has("--dry-run --help -h"):
            continue
        changes = _committed(call, staging, script) if call.verb == "commit" else _pushed(call)
        if hits := [hit for change in changes for hit in change.new_secrets(call, project)]:
            return messages.blocked_commit(hits, call.verb)
    return None


def _git_calls(script: Script) -> list[GitCall]:
    """Those up to the last commit or push: staging alone carries nothing."""
    calls = git_calls(script.steps)
    while calls and calls[-1].verb not in ("commit", "push"):
        calls.pop()
    return calls


class _FileChange:
    """A file's new text, or a hunk of it. With no `before`, HEAD is asked if the need arises."""

    def __init__(self, name: str, before: str | None, after: str, first_line: int = 1) -> None:
        self.name = name
        self.before = before
        self.after = after
        self.first_line = first_line

    def new_secrets(self, call: GitCall, project: Project) -> list[Hit]:
        path = f"{call.top}/{self.name}"
        use = COMMIT if call.verb == "commit" else PUSH
        found = project.secrets(use, self.after, path)
        if not found:
            return []
        before = call.blob(f"HEAD:{self.name}") if self.before is None else self.before
        found = added_secrets(before, self.after, found, path, project, committing=True)
        hits = project.hits(use, self.after, found, path)
        return [hit.at(hit.path, hit.line + self.first_line - 1) for hit in hits]


def _committed(call: GitCall, staging: Staging, script: Script) -> Iterator[_FileChange]:
    options, top = call.options, call.top
    names = staging.added
    # A commit that names files takes no others.
    only = [] if options.has("-i --include") else [n for n in options.operands if UNKNOWN not in n]
    named = [paths.absolute(name, call.cwd) for name in only if "*" not in "".join(only)] or [top]
    from_tree = {n for n in names if any(paths.within(f"{top}/{n}", place) for place in named)}
    staged = _changes(call, call.ask("diff", "--cached", *_PATCH.split(), "--", *only))
    yield from (
        change
        for change in staged
        if change.name not in from_tree and not staging.drops(f"{top}/{change.name}")
    )
    for name in sorted(from_tree):
        path = f"{top}/{name}"
        outcome = script.disk.outcomes.get(path)
        if outcome and (outcome.removed or outcome.after is not None):
            yield _FileChange(name, None, outcome.after or "")
        elif paths.absolute(path) == path and (_is_utf16(path) or 0 not in files.read_head(path)):
            yield _FileChange(name, None, files.read_text(path) or "")


def _is_utf16(path: str) -> bool:
    return files.encoding_of(files.read_head(path)) != "utf-8"


def _pushed(call: GitCall) -> Iterator[_FileChange]:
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


def _changes(call: GitCall, patch: str) -> Iterator[_FileChange]:
    for section in f"\n{patch}".split("\ndiff --git ")[1:]:
        header, *hunks = section.split("\n@@ -")
        if binary := header.partition("\nBinary files ")[2]:  # to git, UTF-16 is binary too
            name = binary.rpartition(" differ")[0].rpartition(" and ")[2]
            if _is_utf16(f"{call.top}/{name}"):
                old, _, new = header.partition("\nindex ")[2].split()[0].partition("..")
                yield _FileChange(name, call.blob(old), call.blob(new))
        name = header.partition("\n+++ ")[2].rstrip("\t")
        if name.startswith('"'):
            name = unescape_c(name[1:-1])
        split = [hunk.split("\n") for hunk in hunks]
        before = "\n".join(line[1:] for lines in split for line in lines[1:] if line[:1] in " -")
        for heading, *lines in split if name != "/dev/null" else ():
            after = "\n".join([line[1:] for line in lines if line[:1] in " +"])
            first_line = heading.partition("+")[2].partition(" ")[0].partition(",")[0]
            yield _FileChange(name, before, after, int(first_line))
