"""What one `git push` sends, and where to."""

from __future__ import annotations

from secretgate.shell.git_call import GitCall
from secretgate.shell.git_refs import FETCHED, UNPREDICTABLE, Refs
from secretgate.shell.git_remotes import Destination, fetch_address, push_urls
from secretgate.shell.step import Step
from secretgate.system import files
from secretgate.system.git_objects import object_ids
from secretgate.system.locations import is_work_tree
from secretgate.system.virtual_disk import UNKNOWN


class PlannedPush:
    """`ids` name commits and tags that exist now. Steps before the push may add to them."""

    def __init__(self, call: GitCall, refs: Refs, remote: str, url: str, is_new: bool) -> None:
        self.call = call
        self.remote = (
            remote if call.values(f"remote.{remote}.url") else ""
        )  # a URL may hold a token
        self.destination = None if is_new else Destination(call, url, refs.ids)
        self._refs = refs
        sources = self._sources(remote)
        own = FETCHED + fetch_address(call, url)
        fetched = {s for s in sources if s.startswith(FETCHED)}
        self.is_predictable = UNPREDICTABLE not in sources and all(
            FETCHED + fetch_address(call, source[1:]) == own for source in fetched
        )
        self.ids = [] if is_new else self._resolved(sources - fetched - {UNPREDICTABLE})
        self.follows_tags = call.options.has("--follow-tags") or call.is_set("push.followtags")
        self.tag_ids = [id for name, id in refs.ids.items() if name.startswith("refs/tags/")]

    def _sources(self, remote: str) -> set[str]:
        call, refs, options = self.call, self._refs, self.call.options
        operands = options.operands[call.verb == "subtree" :]
        refspecs = ["HEAD"] if call.verb == "subtree" else [s for s in operands[1:] if s != "tag"]
        refspecs += ["refs/heads/*"] * options.has("--all --branches")
        refspecs += ["refs/tags/*"] * options.has("--tags")
        if options.has("--mirror") or call.is_set(f"remote.{remote}.mirror"):
            refspecs.append("refs/*")
        usual = ":" if call.value("push.default") == "matching" else "HEAD"
        sources: set[str] = set()
        for refspec in refspecs or call.values(f"remote.{remote}.push") or [usual]:
            source = (
                refspec.lstrip("+").rpartition(":")[0] if ":" in refspec else refspec.lstrip("+")
            )
            if refspec.lstrip("+") == ":":
                sources |= self._matching_branches(remote)
            elif source and not source.startswith("^"):
                sources |= refs.matching(source) if "*" in source else refs.holds(source)
        return sources

    def _matching_branches(self, remote: str) -> set[str]:
        """The branches that both sides have; all, if we do not know the remote's."""
        prefix, known = f"refs/remotes/{remote}/", self.destination.held if self.destination else ()
        ids = {
            n.removeprefix(prefix): id for n, id in self._refs.ids.items() if n.startswith(prefix)
        }
        if not ids or not all(id in known for id in ids.values()):
            return self._refs.matching("refs/heads/*")
        return self._refs.holds_all(["HEAD", *(f"refs/heads/{name}" for name in ids)])

    def _resolved(self, revisions: set[str]) -> list[str]:
        """A name that does not exist sends nothing."""
        ids, git = self._refs.ids, self.call.git()
        found = {ids[name] for name in revisions if name in ids}
        asked = [name for name in revisions if name not in ids]
        if "MERGE_HEAD" in asked:  # it has a line for each branch that is being merged
            asked.remove("MERGE_HEAD")
            asked += (files.read_text(f"{self.call.git_folders()[0]}/MERGE_HEAD") or "").split()
        # `@{u}` without an upstream is an error, where another name is only missing.
        for name in [name for name in asked if "@{" in name]:
            asked.remove(name)
            asked += git.text("rev-parse", "-q", "--verify", name, ok=(0, 1, 128)).split()
        return sorted(found.union(object_ids(git, asked)))


def pushes(call: GitCall, refs: Refs, is_new: bool) -> list[PlannedPush]:
    """One for each URL that the call may push to."""
    named = call.options.operands[call.verb == "subtree" :][:1] or call.options.values("--repo")
    remotes = set(named) or {_usual_remote(call, head) for head in refs.heads}
    return [
        PlannedPush(call, refs, r, url, is_new)
        for r in sorted(remotes)
        for url in push_urls(call, r)
    ]


def submodule_pushes(call: GitCall) -> list[GitCall]:
    """The pushes that `--recurse-submodules` starts."""
    mode = call.options.value("--recurse-submodules") or call.value("push.recursesubmodules")
    recurses = mode in ("on-demand", "only") or (not mode and call.is_set("submodule.recurse"))
    if not recurses or not files.is_file(f"{call.top}/.gitmodules"):
        return []
    entries = call.git().fields("config", "-z", "--list", "-f", f"{call.top}/.gitmodules")
    folders = [f"{call.top}/{e.partition(chr(10))[2]}" for e in entries if ".path\n" in e]
    push = ["git", "push", "--recurse-submodules=on-demand"]
    return [GitCall(Step(push, f)) for f in folders if is_work_tree(f) and UNKNOWN not in f]


def _usual_remote(call: GitCall, branch: str) -> str:
    keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    remotes = {k[7:-4] for k, _ in call.config() if k.startswith("remote.") and k.endswith(".url")}
    return next(
        filter(None, map(call.value, keys)), remotes.pop() if len(remotes) == 1 else "origin"
    )
