"""What a command reads and shows: the questions to ask once it has run."""

from __future__ import annotations

from collections.abc import Container

from secretgate.shell.quick_path import plain_steps
from secretgate.shell.script import Script
from secretgate.shell.secret_files import is_secret_file
from secretgate.shell.step import Step
from secretgate.shell.wildcards import expand_globs
from secretgate.system import files, paths
from secretgate.system.limits import LimitExceeded

_LONGEST_PATH = 4096


class Reading:
    """A plain command is read without the parser.

    `files` are the existing files that it names or reads, as absolute paths. `quoted` is the one
    file whose lines make up all of its output, or None. `shown` are the steps whose output reaches
    the screen, at most through filters.
    """

    def __init__(self, command: str, cwd: str, home: str) -> None:
        plain = plain_steps(command, cwd, home)
        if plain and any(step.builds and step.traits.runs for step in plain):
            plain = None  # as in `sh -c` and `python -c`
        self.is_plain = plain is not None
        self.steps = plain or []
        self.files: list[str] = []
        self.shown = [step for step in self.steps if step.is_shown]
        if plain is None:
            self._parse(command, cwd, home)
        self.shown += [inner for step in self.shown for inner in step.in_container()]
        for step in self.steps:
            self._add_files([*step.args, step.stdin_file or ""], step.cwd, step.quoted_words)
        self.files = list(dict.fromkeys(self.files))
        self.quoted = _quoted_file(self.steps) if self.is_plain else None

    def prints_secret(self) -> bool:
        """Whether a step prints a secret and nothing else, as `gh auth token` does."""
        return any(step.meets(step.traits.reveals) for step in self.shown) or bool(
            self.secret_files()
        )

    def prints_encoded_secrets(self) -> bool:
        """Whether a step prints names with secrets in base64, as `kubectl get secret` can."""
        return any(step.meets(step.traits.encoded_secrets) for step in self.steps)

    def secret_files(self) -> list[str]:
        """The files that it prints and that hold only a secret, as in /run/secrets."""
        pagers = [step for step in self.shown if step.traits.shows == "pager"]
        names = [
            (n, step.cwd) for step in pagers for n in (*paged_names(step), step.stdin_file) if n
        ]
        return [name for name, cwd in names if is_secret_file(paths.lexical(name, cwd))]

    def has_other_output(self) -> bool:
        """Whether more than one pipeline prints."""
        starts = [step for step in self.steps if not step.is_piped_into]
        return sum(step.traits.prints != "nothing" for step in starts) > 1

    def _parse(self, command: str, cwd: str, home: str) -> None:
        try:
            script = Script(command, cwd, home, asks_git=False)
        except LimitExceeded:  # it ran, so the user allowed it: any word may be a file
            self._add_files([word.strip("'\";()<>|&") for word in set(command.split())], cwd)
            return
        self.steps = script.steps
        self.shown = [step for step in script.steps if step.is_shown]
        for step in [step for step in self.shown if step.program in ("echo", "printf")]:
            self.shown += script.origins("".join(step.args))
        self.files += script.disk.sources
        for folder in {step.cwd for step in script.steps if step.traits.runs == "code"}:
            self._add_files(list(dict.fromkeys(script.literals)), folder, set(script.literals))

    def _add_files(self, words: list[str], cwd: str, quoted: Container[str] = ()) -> None:
        names = [word for word in words if 0 < len(word) < _LONGEST_PATH]
        patterns = [n for n in names if ("*" in n or "?" in n or "[" in n) and n not in quoted]
        # As in --env-file=.env, -d @.env and git show HEAD:.env
        names += [word.rpartition(sign)[2] for word in names for sign in "=@:" if sign in word]
        names += expand_globs(patterns, cwd) if patterns else []
        for name in names:
            if files.is_file(name if paths.is_absolute(name) else f"{cwd}/{name}"):
                self.files.append(paths.absolute(name, cwd))


def paged_names(step: Step) -> list[str]:
    """The names of the files that a pager such as `cat`, `head` or `sed` is given."""
    has_script = step.traits.prints == "sed" and not step.options.has(step.traits.valued)
    return [name for name in step.options.operands if name][has_script:]


def _quoted_file(steps: list[Step]) -> str | None:
    printing = [step for step in steps if step.traits.prints != "nothing"]
    if any(step.traits.shows != "pager" or step.wrappers for step in printing):
        return None
    named = [(name, step.cwd) for step in printing for name in paged_names(step)]
    path = paths.absolute(*named[0]) if len(named) == 1 else ""
    return path if files.is_file(path) else None
