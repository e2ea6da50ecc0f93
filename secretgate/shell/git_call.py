"""One `git` step, and the questions that we put to the repository about it."""

from __future__ import annotations

from secretgate.shell.script import Script
from secretgate.shell.step import Options, Step
from secretgate.system import files, git, paths
from secretgate.system.locations import work_tree

_GLOBAL_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_VALUED = (
    "-m --message -F --file -C -c --author --date --fixup --squash -t --template --trailer "
    "--reuse-message --cleanup --push-option --repo --chmod --source"
)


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
