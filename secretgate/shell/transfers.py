"""What a command would send off the machine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from os import walk
from typing import TypeAlias

from secretgate.shell.inputs import files_read, zip_patterns
from secretgate.shell.options import Options
from secretgate.shell.programs import CURL_DATA, TEXT_TO_SEND
from secretgate.shell.script import Script
from secretgate.shell.step import Step
from secretgate.shell.wildcards import expand_globs, matches
from secretgate.system import files, paths
from secretgate.system.git import Git
from secretgate.system.locations import work_tree
from secretgate.system.virtual_disk import UNKNOWN, Outcome

_Sent: TypeAlias = tuple[list[str], list[str]]  # names of files ("-" for stdin), and texts

_LONGEST_PATH = 4096
_DEPENDENCIES = (".git", "node_modules", ".venv")


class Upload:
    """What one step sends. Paths are absolute."""

    def __init__(self, step: Step, script: Script) -> None:
        self.files: set[str] = set()
        self.folders: list[Folder] = []
        self.has_environment = False
        self._script = script
        names, texts = _SENDERS[step.sends](step)
        if "-" in names:
            names = [*names, step.stdin_file or ""]
            self._add_text(step.stdin, whole_files_only=False)
        self._add_names([name for name in names if name != "-"], step)
        for text in texts:
            self._add_text(text, whole_files_only=True)

    def _add_names(self, names: list[str], step: Step) -> None:
        disk = self._script.disk
        for name in expand_globs([name for name in names if len(name) < _LONGEST_PATH], step.cwd):
            path = disk.resolve(name, step.cwd)
            if files.is_folder(path):
                self.folders.append(Folder(path, step))
            if path not in self.files:
                self.files.add(path)
                for outcome in [o for p, o in disk.outcomes.items() if paths.within(p, path)]:
                    self._add_made(outcome, step)

    def _add_made(self, outcome: Outcome, step: Step) -> None:
        """A file that the command itself makes before it sends it."""
        if outcome.after:
            self.files.add(outcome.path)
            self._add_text(outcome.after, whole_files_only=False)
        elif not outcome.removed:
            self._add_names(sorted(outcome.made_from), step)

    def _add_text(self, text: str, whole_files_only: bool) -> None:
        """One value picked out of a file is a secret in use, unless it is piped to the sender."""
        script = self._script
        sources = script.disk.sources.items()
        self.files.update(path for path, held in sources if held.strip() and held.strip() in text)
        for origin in script.origins(text):
            passes_all = origin.traits.shows == "packed" or origin.program == "cat"
            if origin.program != "secretgate" and (passes_all or not whole_files_only):
                self.has_environment |= origin.words in (["env"], ["printenv"], ["set"])
                self._add_names(files_read(origin), origin)
                self._add_text(origin.stdin, whole_files_only)


class Folder:
    """A folder that is sent, less what the sender's options leave out."""

    def __init__(self, path: str, step: Step) -> None:
        options = step.options
        given = options.values("--exclude") + zip_patterns(step, "-x")
        self.path = path
        rule_files = "".join(options.values("--filter -f --exclude-from -X"))
        self._obeys_git = ".gitignore" in rule_files or options.has("--exclude-vcs-ignores")
        self._excluded = [*_DEPENDENCIES, *(paths.name(pattern.rstrip("/")) for pattern in given)]
        self._only = zip_patterns(step, "-i") or ["*"]

    def files(self) -> Iterator[str]:
        ignored = self._ignored_by_git()
        for folder, folders, names in walk(self.path):
            start = paths.slashed(folder) + "/"
            folders[:] = [n for n in folders if self._keeps(n) and f"{start}{n}/" not in ignored]
            if "pyvenv.cfg" in names:  # a virtual environment, whatever its name
                folders.clear()
            for name in filter(self._keeps, names):
                if any(matches(name, p) for p in self._only) and start + name not in ignored:
                    yield start + name

    def _ignored_by_git(self) -> set[str]:
        if not self._obeys_git or not work_tree(self.path):
            return set()
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return {f"{self.path}/{name}" for name in Git(self.path).fields(*listing)}

    def _keeps(self, name: str) -> bool:
        return not any(matches(name, pattern) for pattern in self._excluded)


def uploads(script: Script) -> list[Upload]:
    return [Upload(step, script) for step in script.steps if step.sends in _SENDERS]


def _options(step: Step) -> _Sent:
    options = step.options
    names = [name.rpartition("@")[2] for name in options.values(step.traits.attaches)]
    return names, options.values(TEXT_TO_SEND)


def _input(step: Step) -> _Sent:
    return ["-", *step.options.values(step.traits.attaches)], []


def _curl(step: Step) -> _Sent:
    data = step.options.values(CURL_DATA)
    return step.options.values(step.traits.attaches) + [_file_in(value) for value in data], data


def _httpie(step: Step) -> _Sent:
    return ["-", *map(_file_in, step.args)], []


def _copy(step: Step) -> _Sent:
    if step.options.has("--dry-run --dryrun") or (
        step.program == "rsync" and step.options.has("-n")
    ):
        return [], []
    *sources, target = step.options.operands or [""]
    is_remote = ":" in target[2:] or (target[1:2] == ":" and not paths.WINDOWS) or UNKNOWN in target
    return step.options.values(step.traits.attaches) + (sources if is_remote else []), []


def _put(step: Step) -> _Sent:
    commands = "\n".join([step.stdin, *step.options.values("-e -c")]).replace(";", "\n")
    puts = [words for line in commands.split("\n") if (words := line.split())]
    names = [Options(words[1:]).operands for words in puts if words[0] in ("put", "mput")]
    return [name.strip("'\"") for operands in names for name in operands[:1]], []


def _gh(step: Step) -> _Sent:
    operands = step.options.operands
    if operands[:1] == ["secret"]:
        return [], []  # a secret store is where secrets belong
    names, texts = _options(step)
    if operands[:1] in (["gist"], ["release"]) and operands[1:2] in (["create"], ["upload"]):
        names += [name.partition("#")[0] for name in operands[2:]] or ["-"]
    return names, texts + step.options.values("-b -f")


def _file_in(value: str) -> str:
    """The file in `@file`, `name=@file;type=x` or `name=<file`."""
    field, sign, name = value.replace("=<", "=@").partition("@")
    is_file = sign and "=" not in field.removesuffix("=")
    return name.partition(";")[0].replace("/dev/stdin", "-") if is_file else ""


_SENDERS: dict[str, Callable[[Step], _Sent]] = {
    "copy": _copy,
    "curl": _curl,
    "gh": _gh,
    "httpie": _httpie,
    "input": _input,
    "options": _options,
    "put": _put,
}
