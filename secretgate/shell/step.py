"""One program run, with its wrappers taken off and its options sorted."""

from __future__ import annotations

from collections.abc import Sequence

from secretgate.shell.conditions import is_word
from secretgate.shell.options import Options
from secretgate.shell.programs import ALWAYS, PROGRAMS, UNKNOWN_PROGRAM
from secretgate.system import paths
from secretgate.system.virtual_disk import UNKNOWN, Outcome


class Step:
    """`words` is the command as written; `program` and `args` are what really runs."""

    def __init__(self, words: list[str], cwd: str, stdin: str = "") -> None:
        self.words = words
        self.cwd = cwd
        self.stdin = stdin
        self.stdin_file: str | None = None
        self.stdin_made_from: set[str] = set()  # the real files that its input comes from
        self.stand_in = ""  # for its output, where that cannot be known
        self.is_shown = True  # its output reaches the screen, at most through filters
        self.is_piped_into = False
        self.quoted_words: set[str] = set()  # those that are known to be no patterns
        self.number = 0  # its place among the command's steps
        self.is_conditional = False  # the shell may skip it
        self.requires: Step | None = None  # it runs only once that one has succeeded
        self.files: dict[str, Outcome] = {}  # for git: what earlier steps have changed
        self.wrappers: list[str] = []
        self.assignments: dict[str, str] = {}  # to its environment
        while True:
            self.program = program_name(words[0]) if words else ""
            self.traits = PROGRAMS.get(self.program, UNKNOWN_PROGRAM)
            self.args = words[1:]
            words = self._wrapped()
            if not words:
                break
            self.wrappers.append(self.program)
        traits = self.traits
        acts = self.meets(traits.when) and not (traits.unless and self._is_exempt())
        self.builds = acts and traits.builds
        self.writes = traits.writes if acts else ""
        self.sends = traits.sends if acts else ""
        self.danger = traits.danger if acts else ""
        self.is_followed = False  # the shell text that it runs has steps of its own

    @property
    def options(self) -> Options:
        args = self.args
        if self.program == "tar" and args and not args[0].startswith("-"):  # as in `tar czf`
            args = ["-" + args[0], *args[1:]]
        return Options(args, self.traits.valued)

    @property
    def is_predictable(self) -> bool:
        """Whether it changes no files but those that the virtual disk shows."""
        traits = self.traits
        is_modelled = traits.only_reads or traits.prints or traits.shows or traits.writes
        return self.is_followed or (bool(is_modelled) and not self.meets(traits.opaque))

    def meets(self, condition: str) -> bool:
        """Whether the arguments meet a condition of the table of programs."""
        return condition == ALWAYS or any(
            all(any(is_word(arg, word) for arg in self.args) for word in alternative.split())
            for alternative in condition.split("|")
            if alternative
        )

    def follows_success_of(self, earlier: Step) -> bool:
        step = self.requires
        while step and step.number > earlier.number:
            step = step.requires
        return step is earlier

    def standing_for(self, words: list[str]) -> Step:
        """What this step runs in its turn."""
        inner = Step(words, self.cwd)
        inner.number, inner.requires, inner.files = self.number, self.requires, self.files
        return inner

    def next_folder(self, home: str) -> str:
        """The shell's working directory after this step."""
        if self.program not in ("cd", "pushd", "popd"):
            return self.cwd
        target = (self.options.operands or [home])[0]
        if self.program == "popd" or target == "-" or "${" in target:
            return "/${PWD" + UNKNOWN
        return paths.absolute(target, self.cwd)

    def script_file(self) -> str:
        """The name of the shell script that it runs, if any."""
        if self.traits.runs == "shell" and not self.options.has("-c -s"):
            return "".join(self.options.operands[:1])
        return self.words[-len(self.args) - 1] if self.program.endswith(".sh") else ""

    def remote_script(self) -> str:
        """Shell text that runs elsewhere, or on files that we cannot name."""
        if self.program == "ssh":
            return " ".join(self.options.operands[1:])
        for shell, option, text in zip(self.args, self.args[1:], self.args[2:], strict=False):
            if option in ("-c", "-lc", "-ec") and Step([shell], "").traits.runs == "shell":
                return text
        return ""

    def in_container(self) -> list[Step]:
        """What `docker exec` and its like may run: any argument could be the program."""
        if self.traits.runs != "container" or not self.meets("exec|run"):
            return []
        starts = {self.args.index(name) for name in PROGRAMS.keys() & self.args}
        return [Step(self.args[start:], self.cwd, self.stdin) for start in sorted(starts)]

    def _is_exempt(self) -> bool:
        return "".join(self.options.operands[:1]) in self.traits.unless.split()

    def _wrapped(self) -> list[str]:
        program, args, wraps = self.program, self.args, self.traits.wraps
        if program == "python" and "-m" in args[:3]:
            return args[args.index("-m") + 1 :]
        if args[:1] == [wraps]:
            args = args[1:]
        elif wraps != ALWAYS or (program == "command" and args[:1] in (["-v"], ["-V"])):
            return []
        index, valued = 0, self.traits.valued.split()
        while index < len(args) and (args[index].startswith("-") or is_assignment(args[index])):
            if is_assignment(args[index]):
                name, _, value = args[index].partition("=")
                self.assignments[name] = value
            index += 2 if args[index] in valued else 1
        args = args[index + (program == "timeout") :]
        if program == "xargs" and args:
            marker = Options(self.args[:index], "-I").value("-I")
            if marker:
                return [arg.replace(marker, self.stdin.strip()) for arg in args]
            return args + self.stdin.split()
        return args


def join_pipeline(stages: list[list[Step]]) -> None:
    """A stage's output is shown only if all the stages that follow pass it on."""
    passes = True
    for stage in reversed(stages):
        for step in stage:
            step.is_shown = step.is_shown and passes
            step.is_piped_into |= stage is not stages[0]
        passes = passes and all(step.traits.shows or step.traits.prints == "tee" for step in stage)


def program_name(word: str) -> str:
    name = paths.name(word).lower().removesuffix(".exe")
    if name.rstrip("0123456789.") in ("python", "pypy", "py"):
        return "python"
    return name.partition(".")[0] if name.startswith(("mkfs.", "pip3.")) else name


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def origins(text: str, steps: Sequence[Step]) -> list[Step]:
    """The steps whose unknown output is part of `text`."""
    numbers = [rest.partition(UNKNOWN)[0] for rest in text.split("${step")[1:]]
    known = {int(n) for n in numbers if n.isdecimal() and len(n) < 9}
    return [steps[number] for number in sorted(known) if number < len(steps)]
