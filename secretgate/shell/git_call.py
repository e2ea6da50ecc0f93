"""One `git` step: its verb, its options, and the repository that it works on."""

from __future__ import annotations

from typing import TypeAlias

from secretgate.shell.options import Options
from secretgate.shell.step import Step
from secretgate.system import files, paths
from secretgate.system.git import Git, GitProcess, decode_name
from secretgate.system.locations import work_tree
from secretgate.system.virtual_disk import UNKNOWN

Setting: TypeAlias = tuple[str, str]

_MESSAGE = "-m --message -F --file --cleanup"
_STRATEGY = "-s --strategy -X --strategy-option"
# The options that take a value, by verb.
_VALUED = {
    "add": "--chmod --pathspec-from-file",
    "branch": "-u --set-upstream-to --sort --format",
    "checkout": "-b -B --orphan",
    "cherry-pick": "-m --mainline -X --strategy-option",
    "clean": "-e --exclude",
    "clone": "-b --branch -o --origin --depth -c --config --filter --reference -j",
    "commit": f"{_MESSAGE} -C -c --author --date --fixup --squash -t --template --trailer "
    "--reuse-message --reedit-message --pathspec-from-file",
    "config": "-f --file --type",
    "fetch": "--depth -j --jobs",
    "init": "-b --initial-branch --template --object-format",
    "merge": f"{_MESSAGE} {_STRATEGY}",
    "pull": f"--depth {_STRATEGY}",
    "push": "-o --push-option --repo --receive-pack --exec --recurse-submodules",
    "rebase": f"--onto -x --exec {_STRATEGY}",
    "remote": "-t -m",
    "restore": "-s --source",
    "revert": "-m --mainline -X --strategy-option",
    "stash": "-m --message",
    "subtree": "-P --prefix -m -b",
    "switch": "-c -C --create --force-create --orphan",
    "tag": f"{_MESSAGE} -u --local-user --sort --format",
}
_PLACES = {"--git-dir": "GIT_DIR", "--work-tree": "GIT_WORK_TREE"}
# The only settings of a command that our own git is given: others can name a program to run.
_PASSED_ON = ("safe.directory", "core.excludesfile")


class GitCall:
    def __init__(self, step: Step) -> None:
        self.step, self.cwd, args = step, step.cwd, step.args
        self.settings: list[Setting] = []  # beyond those in git's files
        places = {name: step.assignments.get(name, "") for name in _PLACES.values()}
        while args and args[0].startswith("-"):
            option, equals, value = args[0].partition("=")
            if takes_next := not equals and option in step.traits.valued.split():
                value = "".join(args[1:2])
            if option == "-C":
                self.cwd = paths.absolute(value, self.cwd)
            elif option == "-c":
                self.settings.append(setting(*value.partition("=")[::2]))
            elif option in _PLACES:
                places[_PLACES[option]] = value
            args = args[1 + takes_next :]
        self.global_args = step.args[: len(step.args) - len(args)]
        self.verb, self.args = "".join(args[:1]), args[1:]
        self.options = Options(self.args, _VALUED.get(self.verb, ""))
        self._places = {n: paths.absolute(place, self.cwd) for n, place in places.items() if place}
        self.is_located = UNKNOWN not in self.cwd + "".join(places.values())
        self.repository = self._places.get("GIT_DIR") or _repository_around(self.cwd)
        own_top = self.cwd if "GIT_DIR" in self._places else self.repository
        self.top = self._places.get("GIT_WORK_TREE") or own_top or self.cwd
        self._config: list[Setting] | None = None
        self._config_reader: GitProcess | None = None

    def move_into(self, top: str) -> None:
        """It works on a repository that an earlier step makes, and not on the one around that."""
        self.repository = self.top = top
        own = ("remote.", "branch.")
        self._config = [entry for entry in self.stored_config() if not entry[0].startswith(own)]

    def git(self, *options: str) -> Git:
        """Our own git, for questions about the same repository."""
        folder = self.cwd
        while not files.is_folder(folder) and folder != paths.parent(folder):
            folder = paths.parent(folder)  # the command has yet to make it
        given = [part for s in self.settings if s[0] in _PASSED_ON for part in ("-c", "=".join(s))]
        return Git(folder, [*given, *options], self._places)

    def pathspecs(self, names: list[str]) -> list[str]:
        """For our own git, which runs in a folder above if the step's is yet to be made."""
        if files.is_folder(self.cwd):
            return names
        return [name if name.startswith(":") else paths.lexical(name, self.cwd) for name in names]

    def git_without_filters(self, *options: str) -> Git:
        """To compare files with the index, git would run the programs that `filter.*` names."""
        names = {key.rpartition(".")[0] for key, _ in self.config() if key.startswith("filter.")}
        off = [f"{name}.{key}=" for name in names for key in ("clean", "process", "required")]
        return self.git(*options, *[part for setting in off for part in ("-c", setting)])

    def config(self) -> list[Setting]:
        return self.stored_config() + self.settings

    def stored_config(self) -> list[Setting]:
        if self._config is None:
            listed = decode_name(self.start_reading_config().finish()).split("\0")[:-1]
            self._config = [setting(*entry.partition("\n")[::2]) for entry in listed]
        return self._config

    def start_reading_config(self) -> GitProcess:
        """Early, so that git works while we do."""
        self._config_reader = self._config_reader or self.git().start("config", "-z", "--list")
        return self._config_reader

    def git_folders(self) -> tuple[str, str]:
        """The work tree's own git folder, and the one that all work trees share."""
        own = self.repository or self.top
        if paths.exists(f"{own}/.git"):
            pointer = files.read_text(f"{own}/.git") or ".git"
            own = paths.absolute(pointer.removeprefix("gitdir:").strip(), own)
        return own, paths.absolute((files.read_text(f"{own}/commondir") or ".").strip(), own)

    def values(self, key: str) -> list[str]:
        return [value for name, value in self.config() if name == key]

    def value(self, key: str) -> str:
        return "".join(self.values(key)[-1:])

    def is_set(self, key: str) -> bool:
        return (self.values(key) or ["no"])[-1].lower() not in ("false", "no", "off", "0")

    def new_settings(self) -> list[Setting]:
        """What `git config KEY VALUE` sets."""
        operands = self.options.operands[self.options.operands[:1] == ["set"] :]
        return [setting(*operands[:2])] if self.verb == "config" and len(operands) > 1 else []

    def current_branch(self) -> str:
        """The branch that is checked out now; empty if none is."""
        name = self.git().text("symbolic-ref", "-q", "HEAD", ok=(0, 1)) if self.repository else ""
        return name.removeprefix("refs/heads/")


def working_folder(step: Step, steps: list[Step]) -> str:
    """After `cd missing;`, git runs where the shell was before."""
    if files.is_folder(step.cwd) or UNKNOWN in step.cwd:
        return step.cwd
    earlier = steps[: step.number]
    if any(map(_may_make_folders, earlier)):
        return step.cwd
    return next((s.cwd for s in reversed(earlier) if files.is_folder(s.cwd)), step.cwd)


def _may_make_folders(step: Step) -> bool:
    if step.program == "git":
        return step.meets("init|clone|worktree")
    return step.program == "mkdir" or step.writes == "copy" or not step.is_predictable


def setting(key: str, value: str) -> Setting:
    """Only the middle of a key such as `remote.Origin.url` tells the cases apart."""
    section, _, rest = key.partition(".")
    middle, dot, name = rest.rpartition(".")
    return f"{section.lower()}.{middle}{dot}{name.lower()}", value


def is_bare_repository(folder: str) -> bool:
    return files.is_file(f"{folder}/HEAD") and files.is_folder(f"{folder}/objects")


def _repository_around(folder: str) -> str | None:
    return folder if is_bare_repository(folder) else work_tree(folder)
