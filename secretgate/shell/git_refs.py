"""What a repository's branches and tags may hold, after the git steps of one command.

The answer is a set of revisions that exist now, and holds at least the truth. A push that runs by
itself is exact.
"""

from __future__ import annotations

from secretgate.shell.git_call import GitCall, setting
from secretgate.shell.step import Step
from secretgate.shell.wildcards import matches
from secretgate.system.virtual_disk import UNKNOWN

# In a set of revisions: what only running would tell and, before a URL, what a fetch brings.
UNPREDICTABLE = "?"
FETCHED = "<"

_DETACHED = "HEAD"
_BRANCHES, _TAGS, _TRACKING = "refs/heads/", "refs/tags/", "refs/remotes/"
_RESUMES = "--continue --skip --abort --quit -x --exec --update-refs"
_NEW_BRANCH = "-b -B -c -C --create --force-create --orphan"
# They move no ref. `Index` and the virtual disk follow what they do to files.
_KEEPS_REFS = (
    "status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list describe "
    "shortlog reflog cat-file show-ref for-each-ref merge-base check-ignore help version add stage "
    "rm mv clean apply config init clone gc fsck count-objects lfs diff-index diff-files diff-tree "
    "update-index format-patch archive name-rev cherry range-diff whatchanged verify-commit"
)
_KEEPING_ACTIONS = ("list", "show", "remove", "prune", "status")  # as in `git worktree list`


class Refs:
    def __init__(self, call: GitCall, steps: list[Step], is_new: bool) -> None:
        self._steps = steps
        if not is_new:
            call.start_reading_config()
        listing = ("for-each-ref", "--format=%(refname) %(objectname) %(HEAD)")
        rows = [line.split() for line in ("" if is_new else call.git().text(*listing)).splitlines()]
        self.ids = {row[0]: row[1] for row in rows}  # by full name
        current = [row[0].removeprefix(_BRANCHES) for row in rows if row[-1] == "*"]
        # The branches that it may be on. One that has no commit yet is not listed.
        self.heads = set(current) or {"" if is_new else call.current_branch() or _DETACHED}
        self._previous: set[str] = set()
        self._moved: dict[str, set[str]] = {}  # by short name
        self._loose: set[str] = set()  # whose content may be in the index or the work tree
        self._fetched: dict[str, str] = {}  # the URL of each remote
        self._is_lost = self.has_stashed = self._has_popped = False

    def holds(self, revision: str) -> set[str]:
        """The revisions whose history covers all that `revision` may then name."""
        if self._is_lost or UNKNOWN in revision:
            return self._holds_unknown(revision)
        if ".." in revision:
            return self.holds_all(
                [end or "HEAD" for end in revision.replace("...", "..").split("..")]
            )
        end = min((revision + sign).index(sign) for sign in ("~", "^", ":", "@{"))
        name, rest = _short(revision[:end]), revision[end:]
        if name == "stash" and (self.has_stashed or self._has_popped):
            return {UNPREDICTABLE}
        is_head = name in ("HEAD", "@", "")
        moved = self.heads & self._moved.keys() if is_head else {name} & self._moved.keys()
        if rest.startswith(("@{", ":/")) or name == "ORIG_HEAD":
            is_upstream = rest.startswith(("@{u", "@{push")) and not self._previous
            return self._existing(revision) if is_upstream or not self._moved else {UNPREDICTABLE}
        if is_head and (moved or self._previous or not rest):
            return {held for head in self.heads for held in self._branch(head)}
        return self._moved[name] if moved else self._existing(revision)

    def holds_all(self, revisions: list[str]) -> set[str]:
        return {held for revision in revisions for held in self.holds(revision)}

    def matching(self, pattern: str) -> set[str]:
        """The same for every ref that a pattern such as `refs/tags/*` matches."""
        names = [
            name for name in self.ids if matches(name, pattern) or matches(_short(name), pattern)
        ]
        held = {name for name in names if _short(name) not in self._moved}.union(
            *self._moved.values()
        )
        brought = set() if pattern.startswith(_BRANCHES) else self._brought("")
        is_lost = self._is_lost or (self.has_stashed and matches("refs/stash", pattern))
        return held | brought | ({UNPREDICTABLE} if is_lost else set())

    def follow(self, call: GitCall, push: Step) -> None:
        """Take in a step that comes before `push`."""
        verb, options, operands = call.verb, call.options, call.options.operands
        is_sure = push.follows_success_of(call.step)
        if verb in _KEEPS_REFS.split() or options.has("--dry-run -h --help"):
            return
        if verb in ("checkout", "switch"):
            self._switch(call, is_sure)
        elif verb == "restore":
            self._loose |= self.holds_all(options.values("-s --source"))
        elif verb == "reset":
            self._reset(call, is_sure)
        elif verb in ("merge", "rebase", "cherry-pick", "revert"):
            self._merge(call, is_sure)
        elif verb in ("fetch", "pull") or (verb == "remote" and call.step.meets("update|-f")):
            self._fetch(call)
        elif verb in ("branch", "tag"):
            self._name(call)
        elif verb == "stash":
            self._stash(operands)
        elif verb == "commit":
            reused = options.values("-C -c --reuse-message --reedit-message --fixup --squash")
            self._grow(self._loose | self.holds_all(reused) | {"MERGE_HEAD"})
        elif verb == "push":  # to this very repository, it moves a branch
            self._is_lost |= operands[:1] == ["."]
        elif verb != "remote" and "".join(operands[:1]) not in _KEEPING_ACTIONS:
            self._is_lost = True

    def start_from(self, source: str) -> None:
        """In a fresh clone, every name leads to this."""
        self._fetched["origin"] = source.removeprefix(FETCHED)
        self._grow({source})

    def add_unpredictably(self) -> None:
        self._loose.add(UNPREDICTABLE)

    def commit_unpredictably(self) -> None:
        self._grow({UNPREDICTABLE})

    def content_from_elsewhere(self) -> set[str]:
        """The revisions that the work tree may have been filled from."""
        return self._loose | (self.holds("HEAD") if self._previous or self._moved else set())

    def _holds_unknown(self, revision: str) -> set[str]:
        numbers = [part.partition(UNKNOWN)[0] for part in revision.split("${step")[1:]]
        origins = [
            self._steps[int(n)] for n in numbers if n.isdecimal() and int(n) < len(self._steps)
        ]
        names_head = "branch --show-current|rev-parse HEAD|symbolic-ref HEAD"
        if not self._is_lost and len(origins) == 1 and origins[0].meets(names_head):
            return self.holds("HEAD").union(*map(self._branch, self._previous))
        return self.matching("refs/heads/*") | self.matching("refs/tags/*") | {"HEAD"}

    def _existing(self, revision: str) -> set[str]:
        is_own = revision.startswith("HEAD") or _BRANCHES + _short(revision) in self.ids
        return {revision} if is_own else {revision} | self._brought(_short(revision))

    def _brought(self, name: str) -> set[str]:
        """What a fetch may have put under this name."""
        remote = name.partition("/")[0]
        urls = [self._fetched[remote]] if remote in self._fetched else self._fetched.values()
        return {FETCHED + url for url in urls}

    def _branch(self, name: str) -> set[str]:
        return self._moved.get(name) or {name if name == _DETACHED else _BRANCHES + name}

    def _grow(self, revisions: set[str]) -> None:
        self._moved |= {head: self._branch(head) | revisions for head in self.heads}

    def _create(self, name: str, start: set[str]) -> None:
        """It fails if the name is taken, and then the old ref stays."""
        self._is_lost |= UNKNOWN in name and bool(start - self.holds("HEAD"))
        self._moved[name] = self._branch(name) | {_TAGS + name} | start

    def _go_to(self, heads: set[str], is_sure: bool) -> None:
        self._previous, self.heads = self.heads, heads if is_sure else self.heads | heads

    def _switch(self, call: GitCall, is_sure: bool) -> None:
        options, target = call.options, "".join(call.options.operands[:1])
        has_paths = "--" in call.args[:-1] or len(options.operands) > 1 or options.has("-p --patch")
        if options.has("-m --merge --orphan"):
            self._loose |= self.holds("HEAD")
        if call.verb == "switch" and options.has("--orphan"):
            self.add_unpredictably()  # it removes every tracked file, and so the ignore rules
        tracked = [n for n in self.ids if n.startswith(_TRACKING) and n.endswith("/" + target)]
        new = options.value(_NEW_BRANCH)
        if options.has("-t --track") and not new:
            new = _short(target).partition("/")[2]
        if new:
            self._create(new, self.holds(target or "HEAD"))
            self._track(call, new, _TRACKING + _short(target))
            self._go_to({new}, is_sure)
        elif has_paths:
            self._loose |= self.holds(target)
        elif target in ("-", "@{-1}"):
            earlier = ("rev-parse", "--abbrev-ref", "@{-1}")
            self._go_to(self._previous or {call.git().text(*earlier, ok=(0, 128))}, is_sure)
        elif target and not options.has("-d --detach") and self._is_branch(target):
            self._go_to({target}, is_sure)
        else:  # a new branch from a remote's, a commit, or a file: then nothing moves
            start = self.holds(target or "HEAD") | self.holds_all(tracked)
            self._create(target if tracked else _DETACHED, start)
            self._track(call, target, "".join(tracked[:1]))
            self._go_to({target if tracked else _DETACHED}, is_sure and bool(tracked))

    def _is_branch(self, name: str) -> bool:
        return name in self._moved or _BRANCHES + name in self.ids

    def _track(self, call: GitCall, branch: str, start: str) -> None:
        if start in self.ids:
            call.settings.append(setting(f"branch.{branch}.remote", start.split("/")[2]))

    def _reset(self, call: GitCall, is_sure: bool) -> None:
        target = self.holds_all(call.options.operands[:1])
        if target and is_sure and call.options.has("--hard") and len(self.heads) == 1:
            self._moved |= dict.fromkeys(self.heads, target)
        elif target:
            self._loose |= self.holds("HEAD") | target
            self._grow(target)

    def _merge(self, call: GitCall, is_sure: bool) -> None:
        options, operands = call.options, call.options.operands
        if call.verb != "merge" and options.has(_RESUMES):
            self._is_lost = True
        named = ["@{-1}" if name == "-" else name for name in operands] or ["@{u}"]
        if "@{-1}" in named and self._previous:
            named = [*(name for name in named if name != "@{-1}"), *self._previous]
        brought = self.holds_all([*named, *options.values("--onto")])
        if options.has("--continue"):
            brought = self._loose | {"MERGE_HEAD"}
        if call.verb == "rebase" and len(operands) > 1:  # it first goes to that branch
            self._go_to({operands[1] if self._is_branch(operands[1]) else _DETACHED}, is_sure)
        self._loose |= brought  # after a conflict, or with --squash
        self._grow(brought)

    def _fetch(self, call: GitCall) -> None:
        operands = call.options.operands
        if call.verb == "remote" or call.options.has("--all --multiple"):
            operands, remotes = (
                [],
                [key[7:-4] for key, _ in call.config() if matches(key, "remote.*.url")],
            )
        else:
            usual = [call.value(f"branch.{head}.remote") or "origin" for head in self.heads]
            remotes = operands[:1] or usual
        self._fetched |= {
            remote: call.value(f"remote.{remote}.url") or remote for remote in remotes
        }
        brought = {FETCHED + self._fetched[remote] for remote in remotes}
        for refspec in operands[1:]:
            self._is_lost |= "*" in refspec.partition(":")[2]
            if ":" in refspec:
                self._create(_short(refspec.partition(":")[2]), brought)
        if call.verb == "pull":
            self._loose |= brought
            self._grow(brought)

    def _name(self, call: GitCall) -> None:
        options, operands = call.options, call.options.operands
        if options.has("-u --set-upstream-to") and call.verb == "branch":
            for branch in operands[:1] or self.heads:
                self._track(call, branch, _TRACKING + options.value("-u --set-upstream-to"))
        elif not operands or options.has("-d -D --delete -l --list --contains --merged"):
            return
        elif call.verb == "branch" and options.has("-m -M --move -c -C --copy"):
            old = operands[0] if len(operands) > 1 else "HEAD"
            self._create(operands[-1], self.holds(old))
            if old == "HEAD" or old in self.heads:
                self._go_to({operands[-1]}, is_sure=False)
        else:
            self._create(operands[0], self.holds("".join(operands[1:2]) or "HEAD"))

    def _stash(self, operands: list[str]) -> None:
        action, *named = operands or ["push"]
        if action in ("pop", "apply"):
            entries = [f"stash@{{{name}}}" if name.isdecimal() else name for name in named]
            shifted = self.has_stashed and named
            self._loose |= {UNPREDICTABLE} if shifted else set(entries or ["refs/stash"])
            self._is_lost |= self._has_popped  # the next one is an older entry
            self._has_popped = True
        elif action in ("push", "save"):
            self._loose |= self.holds("HEAD")  # a conflict can bring back a whole file
            self.has_stashed = True
        elif action in ("drop", "clear"):
            self._has_popped = True
        elif action not in ("list", "show"):
            self._is_lost = True


def _short(name: str) -> str:
    for prefix in ("refs/", "heads/", "tags/", "remotes/"):
        name = name.removeprefix(prefix)
    return name
