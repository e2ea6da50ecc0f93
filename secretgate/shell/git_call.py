"""One `git` step, and the questions that we put to the repository about it."""

from __future__ import annotations

from secretgate.shell.step import Options, Step
from secretgate.system import files, git, paths
from secretgate.system.locations import work_tree

_COMMIT = (
    "-m --message -F --file -C -c --author --date --fixup --squash -t --template --trailer "
    "--reuse-message --reedit-message --cleanup --pathspec-from-file"
)
# The options that take a value, by verb.
_VALUED = {
    "add": "--chmod --pathspec-from-file",
    "checkout": "-b -B --orphan",
    "clean": "-e --exclude",
    "commit": _COMMIT,
    "push": "-o --push-option --repo --receive-pack --exec",
    "restore": "-s --source",
    "stash": "-m --message",
    "switch": "-c -C --create --force-create --orphan",
}


class GitCall:
    def __init__(self, step: Step) -> None:
        self.step, self.cwd, args = step, step.cwd, step.args
        valued = step.traits.valued.split()
        while args and args[0].startswith("-"):
            if args[0] == "-C" and len(args) > 1:
                self.cwd = paths.absolute(args[1], self.cwd)
            args = args[2 if args[0] in valued else 1 :]
        self.top = work_tree(self.cwd) or self.cwd
        self.verb = "".join(args[:1])
        self.args = args[1:]
        self.options = Options(self.args, _VALUED.get(self.verb, ""))

    def ask(self, *args: str) -> str:
        return (git.ask(self.cwd, *args) or b"").decode("utf-8", "surrogateescape")

    def blob(self, name: str) -> str:
        return files.decode(git.ask(self.cwd, "cat-file", "blob", name) or b"")

    def branch(self, steps: list[Step]) -> str:
        """The branch that is checked out when this one of `steps` runs."""
        for call in reversed(git_calls(steps[: steps.index(self.step)])):
            if call.verb in ("checkout", "switch") and "--" not in call.args:
                return "".join([*call.options.values("-c -C -b -B"), *call.options.operands][:1])
        return self.ask("symbolic-ref", "--short", "-q", "HEAD").strip()


def git_calls(steps: list[Step]) -> list[GitCall]:
    """The git calls among the steps, and those that another program makes."""
    calls = []
    for step in steps:
        if step.program == "git":
            calls.append(GitCall(step))
        elif step.sends == "gh" and "--push" in step.args:  # gh repo create
            calls.append(GitCall(Step(["git", "push"], step.cwd)))
    return calls
