"""What the index will hold at a commit, after the steps that come before it in one command."""

from __future__ import annotations

from secretgate.rules.globs import Globs
from secretgate.shell.git_call import GitCall
from secretgate.shell.script import Script
from secretgate.system import git, paths
from secretgate.system.locations import Locations, work_tree
from secretgate.system.virtual_disk import UNKNOWN, Outcome


class Staging:
    """Names start at the top of the work tree."""

    def __init__(self, script: Script, locations: Locations) -> None:
        self.added: set[str] = set()  # these come from the work tree
        self._unstaged: list[str] = []
        self._script = script
        self._locations = locations

    def follow(self, call: GitCall) -> None:
        verb, options = call.verb, call.options
        if options.has("--dry-run") or (verb != "commit" and options.has("-n")):
            return
        if verb in ("add", "stage") and (options.operands or options.has("-A --all -u --update")):
            self._add(call, only_tracked=options.has("-u --update"))
        elif verb == "commit" and (options.operands or options.has("-a --all")):
            self._add(call, only_tracked=True)
        elif _unstages(call):
            named = [paths.absolute(name, call.cwd) for name in options.operands if name != "HEAD"]
            self._unstaged += named or [call.top]
            self.added = {name for name in self.added if not self.drops(f"{call.top}/{name}")}

    def drops(self, path: str) -> bool:
        """Whether what the index now holds for the file is taken out."""
        return any(paths.within(path, place) for place in self._unstaged)

    def _add(self, call: GitCall, only_tracked: bool) -> None:
        specs, is_forced = call.options.operands, call.options.has("-f --force")
        new_rules = self._new_rules(call)
        others = [] if only_tracked else ["-o"] if is_forced else ["-o", *_ignoring(new_rules)]
        self.added.update(self._listed(call, ["-m", *others], specs))
        are_paths = specs and not any(sign in "".join(specs) for sign in (UNKNOWN, *"*?[:"))
        folders = [paths.absolute(spec, call.cwd) for spec in specs] if are_paths else [call.top]
        # Git cannot list what the command has yet to write, or to take out of the index.
        unlisted = [path for path, outcome in self._script.disk.outcomes.items() if outcome.after]
        if self._unstaged:
            staged = call.ask("diff", "--cached", "--name-only", "--no-relative", "-z").split("\0")
            unlisted += filter(self.drops, [f"{call.top}/{name}" for name in staged[:-1]])
        for path in unlisted:
            if any(paths.within(path, folder) for folder in folders):
                is_taken = not only_tracked and (
                    is_forced or not self._ignores(call, path, new_rules)
                )
                if is_taken or self._is_tracked(call, path):
                    self.added.add(paths.relative(path, call.top))

    def _new_rules(self, call: GitCall) -> Outcome | None:
        """The top `.gitignore`, if the command has made its last change to it before this call."""
        rules = self._script.disk.outcomes.get(f"{call.top}/.gitignore")
        return rules if rules and rules.changed_at <= self._script.steps.index(call.step) else None

    def _is_tracked(self, call: GitCall, path: str) -> bool:
        if self.drops(path):
            return bool(call.ask("ls-tree", "HEAD", "--", path))
        return bool(self._listed(call, ["-c"], [path]))

    def _listed(self, call: GitCall, which: list[str], pathspecs: list[str]) -> list[str]:
        known = [":/" if UNKNOWN in spec else spec for spec in pathspecs] or [":/"]
        return self._ask(call, "ls-files", "-z", "--full-name", *which, "--", *known).split("\0")[
            :-1
        ]

    def _ignores(self, call: GitCall, path: str, new_rules: Outcome | None) -> bool:
        if new_rules and Globs(_patterns(new_rules.after or ""), self._locations).match(path):
            return True
        keeps_rules = not new_rules or not _dropped(new_rules)
        return keeps_rules and bool(self._ask(call, "check-ignore", "--no-index", "--", path))

    def _ask(self, call: GitCall, *args: str) -> str:
        if work_tree(call.cwd):
            return call.ask(*args)
        return call.ask(
            *git.without_repository(call.cwd, self._locations.cache), *args
        )  # `git init`


def _unstages(call: GitCall) -> bool:
    if call.verb == "reset":
        return not call.options.has("--soft -p --patch")
    return call.verb in ("restore", "rm") and call.options.has("--staged -S --cached")


def _ignoring(new_rules: Outcome | None) -> list[str]:
    """The options for git's ignore rules. Those on the command line outrank the file's."""
    if not new_rules:
        return ["--exclude-standard"]
    undone = [f"!{pattern}" for pattern in _dropped(new_rules)]
    patterns = undone + _patterns(new_rules.after or "")
    return ["--exclude-standard", *(f"--exclude={pattern}" for pattern in patterns)]


def _patterns(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line[:1] not in ("", "#")]


def _dropped(rules: Outcome) -> list[str]:
    """A change that cannot be known is taken for an addition."""
    if rules.after is None and not rules.removed:
        return []
    kept = set(_patterns(rules.after or ""))
    return [pattern for pattern in _patterns(rules.before) if pattern not in kept]
