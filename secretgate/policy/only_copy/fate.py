"""What a call does to the content of a file, where the virtual disk alone cannot say."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from secretgate.policy.only_copy.existence_tests import is_written_only_if_missing
from secretgate.rules.pattern import lazy, quick
from secretgate.shell.inputs import files_read
from secretgate.shell.line_filters import with_picked_lines
from secretgate.shell.sed import Sed
from secretgate.shell.sed_script import run_script
from secretgate.shell.step import Step
from secretgate.shell.wildcards import expand_globs
from secretgate.system import files, paths
from secretgate.system.virtual_disk import UNKNOWN, Outcome, VirtualDisk

# Their output has all that their input has, in some form. Of git, that is `git mv`.
_LOSSLESS = "age base64 cat cp git gpg gzip install mv openssl rsync sops sort tar tee zip"
_EXTENDED = "-E -r --regexp-extended"
_EXCERPTERS = ("cut", "head", "tail")
_PATH_VARIABLE = lazy(r"""\w ?= ?(?:[\w.]*Path\()?["']""")
_APPENDS_OR_MOVES = lazy(r"""["']ab?\+?["']|append|rename|\.move\(|os\.replace""")
_EDITORS = ("ed", "ex", "patch")
_ONE_VARIABLE = quick(r"/\^(?P<deleted>\w+)=/d|s[/|#]\^(?P<changed>\w+)=\.\*\$?[/|#][^;\n]*")
# A pattern such as `^NAME=.*`, which matches a value without capturing it.
_ANY_VALUE = quick(
    r"""(?P<name>\w*)(?:\\s\*|[ )\\])*[=:](?:\\s\*|[ "'])*(?:\.|\\S|\[\^[^]]*\])[*+]"""
)
_SET_FIELD = lazy(r"""\.(?P<name>\w+) *= *(?:\\?["$]|null|env\b|strenv)""")  # in jq and yq


class Fate:
    """`steps` are the programs that `command` runs; an edit tool has neither."""

    def __init__(self, disk: VirtualDisk, command: str = "", steps: Sequence[Step] = ()) -> None:
        self._disk = disk
        self._command = command
        self._steps = steps
        self.uses_git = any(step.program == "git" for step in steps)

    def replaces(self, path: str) -> bool:
        """Whether the call removes or writes this file."""
        outcome = self._outcome(path)
        if not outcome or outcome.stashed:
            return False
        if outcome.removed:
            return True
        if outcome.path != path:  # a folder is copied over the file's own
            rest = path[len(outcome.path) :]
            return any(paths.exists(origin + rest) for origin in outcome.made_from)
        if (step := self._step(outcome)) and step.writes == "copy" and step.options.has("-i"):
            return False  # it asks first
        if self._program(outcome) == "ln":
            return path in self._disk.links
        # A bare `> FILE` is no step of its own, so it counts as the test's.
        may_be_skipped = (
            not step or step.is_conditional or step.program == "test" or step.traits.runs == "code"
        )
        has_test = any(sign in self._command for sign in ("||", "if ", "! ", " or "))
        return not (may_be_skipped and has_test and is_written_only_if_missing(path, self._command))

    def text_of(self, path: str, names: Collection[str]) -> str | None:
        """What a file that is replaced then holds. None if it is made from its old text, unseen.

        `names` are the variables that matter.
        """
        outcome = self._outcome(path)
        if not outcome or outcome.removed or outcome.path != path:
            return ""
        if self._is_emptied_first(outcome):
            return ""
        if outcome.only_tail:
            return files.read_text(path)
        if outcome.exact or not self._is_reworked(outcome):
            return outcome.after or ""
        if (outcome.after or "").startswith(outcome.before):  # it is only added to
            return outcome.after
        if outcome.after and (filtered := self._after_filters(outcome.after)) is not None:
            return filtered
        return self._after_sed(path, outcome.before, names)

    def may_drop(self, path: str, name: str) -> bool:
        """Whether a rework that we cannot follow looks like one that loses this variable."""
        names = [match["name"] for match in _ANY_VALUE.finditer(self._command)]
        substitutes = any(word in self._command for word in ("s/", "s|", "s#", "sub(", "replace("))
        if substitutes and any(name.endswith(matched) for matched in names):
            return True
        if any(step.program in ("jq", "yq") for step in self._steps):
            return any(name.endswith(match["name"]) for match in _SET_FIELD.finditer(self._command))
        return any(
            step.program in _EXCERPTERS or _prints_names(step) for step in self._readers(path)
        )

    def backs_up(self, path: str) -> bool:
        """Whether the call first makes a copy that we cannot see into, such as an archive."""
        own = self._outcome(path)
        return any(
            not outcome.exact
            and outcome.path != path
            and own
            and outcome.changed_at <= own.changed_at
            for outcome in self.copies_of(path)
            if not self._outcome(paths.parent(outcome.path), only_removed=True)
        ) or any(map(_keeps_backup, self._steps))

    def copies_of(self, path: str) -> list[Outcome]:
        return [
            outcome
            for outcome in self._disk.outcomes.values()
            if any(paths.within(path, origin) for origin in outcome.made_from)
            and self._program(outcome) in _LOSSLESS.split()
            and not outcome.path.startswith("/dev/")
            and not self._is_excluded(paths.name(path))
        ]

    def texts_left(self) -> list[str]:
        """What the files that the call writes hold in the end."""
        outcomes = [o for o in self._disk.outcomes.values() if not self._is_emptied_first(o)]
        return [o.after for o in outcomes if o.after and not o.path.startswith("/dev/")]

    def _outcome(self, path: str, only_removed: bool = False) -> Outcome | None:
        """The file's own, or that of a folder above it."""
        while True:
            outcome = self._disk.outcomes.get(path)
            if outcome and not outcome.only_attributes and (outcome.removed or not only_removed):
                return outcome
            if path == (path := paths.parent(path)):
                return None

    def _is_excluded(self, name: str) -> bool:
        return any(name in rest[:40] for rest in self._command.split("--exclude")[1:])

    def _step(self, outcome: Outcome) -> Step | None:
        return self._steps[outcome.changed_at - 1] if outcome.changed_at and self._steps else None

    def _program(self, outcome: Outcome) -> str:
        step = self._step(outcome)
        return step.program if step else ""

    def _after_filters(self, text: str) -> str | None:
        """`text` with what `grep`, `head` and their like pick from the files as they are now."""
        for step in self._steps:
            inputs = [self._disk.resolve(name, step.cwd) for name in files_read(step)]
            reads_draft = any(x in self._disk.outcomes and not paths.exists(x) for x in inputs)
            has_pattern_file = step.program != "cut" and step.options.has("-f --file")
            if step.traits.picks and (reads_draft or has_pattern_file):
                return None
        text = with_picked_lines(text, self._steps, VirtualDisk())
        return None if UNKNOWN in text else text

    def _after_sed(self, path: str, before: str, names: Collection[str]) -> str | None:
        """The text after each `sed -i` on the file; None if there is none, or one is beyond us."""
        text: str | None = None
        for step in self._steps:
            sed = Sed(step) if step.writes == "sed" else None
            edited = expand_globs(sed.files, step.cwd) if sed and sed.is_in_place else []
            if not sed or path not in [paths.absolute(name, step.cwd) for name in edited]:
                continue
            script = "\n".join(sed.scripts)
            one = _ONE_VARIABLE.fullmatch(script)  # the usual case, which needs no costly run
            if (
                one
                and not sed.is_quiet
                and (one["deleted"] or (one["changed"] not in names and "" not in names))
            ):
                continue
            old = before if text is None else text
            text = run_script(script, old, extended=step.options.has(_EXTENDED), quiet=sed.is_quiet)
            if text is None or step.options.has("-z -f"):
                return None
        return text

    def _is_reworked(self, outcome: Outcome) -> bool:
        """Whether the file's new text, which we cannot know, comes from its old one."""
        step = self._step(outcome)
        if not step:
            return False
        if step.traits.runs == "code" and outcome.path not in outcome.made_from:
            return self._code_keeps(paths.name(outcome.path))
        # `echo "$(sort .env)" > .env`, or a way through a file whose name `mktemp` chose.
        is_captured = "$(" in self._command and bool(self._readers(outcome.path))
        return step.program in _EDITORS or outcome.path in outcome.made_from or is_captured

    def _is_emptied_first(self, outcome: Outcome) -> bool:
        """In `sort .env > .env`, the shell empties the file before the program reads it."""
        step = self._step(outcome)
        if not step or outcome.path not in outcome.made_from or len(self._disk.outcomes) > 1:
            return False
        is_redirected = step.program == "tee" or not (step.writes or step.traits.runs)
        is_appended = len(outcome.after or "") > sum(map(len, outcome.added))
        return is_redirected and not is_appended and "$(" not in self._command

    def _readers(self, path: str) -> list[Step]:
        """The steps that pass the file's text on, rather than show it."""
        return [
            step
            for step in self._steps
            if not step.is_shown and path in [paths.absolute(n, step.cwd) for n in files_read(step)]
        ]

    def _code_keeps(self, name: str) -> bool:
        code = self._command
        is_named_again = code.count(f"{name}'") + code.count(f'{name}"') > 1
        is_read = "read" in code and (is_named_again or bool(_PATH_VARIABLE.search(code)))
        return is_read or bool(_APPENDS_OR_MOVES.search(code))


def _prints_names(step: Step) -> bool:
    """As in `awk -F= '{print $1 "="}'`, which prints nothing but the first field."""
    code = "".join(step.options.operands[:1]).strip()
    fields = {rest[:1] for rest in code.partition("print")[2].split("$")[1:]}
    is_one_action = code.startswith("{") and code.endswith("}") and code.count("print") == 1
    return step.traits.picks == "awk" and is_one_action and fields == {"1"}


def _keeps_backup(step: Step) -> bool:
    if step.program in ("sed", "gsed", "perl"):
        suffixes = [arg.partition("i")[2] for arg in step.args if arg.startswith(("-i", "-pi"))]
        return any(suffix.startswith((".", "~")) for suffix in suffixes)
    return step.program in ("cp", "mv", "install") and step.options.has("-b --backup")
