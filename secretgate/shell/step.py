"""One program run, with its wrappers taken off and its options sorted."""

from __future__ import annotations

from secretgate.system import paths

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
# Programs that only start another, with those of their options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T --user --group",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "ionice": "-c -n",
    "timeout": "-s -k --signal --kill-after",
    "xargs": "-I -n -P -L -d -s -a -E",
    "uvx": "--from --with --python -p",
    "npx": "-p --package",
    "exec": "-a",
    **dict.fromkeys(("command", "builtin", "nohup", "time", "setsid", "stdbuf", "busybox"), ""),
}
_RUNNERS = ("uv", "pipx", "poetry", "pipenv", "pdm", "hatch", "conda")


class Step:
    """`words` is the command as written; `program` and `args` are what really runs."""

    def __init__(self, words: list[str], cwd: str, stdin: str) -> None:
        self.words = words
        self.cwd = cwd
        self.stdin = stdin
        self.stdin_file: str | None = None
        self.stand_in = ""  # for its output, where that cannot be known
        self.wrappers: list[str] = []
        self.assignments: dict[str, str] = {}  # as `env` and `sudo` take them
        while True:
            self.program = _program_name(words[0]) if words else ""
            self.args = words[1:]
            words = self._wrapped()
            if not words:
                break
            self.wrappers.append(self.program)

    def _wrapped(self) -> list[str]:
        program, args = self.program, self.args
        if program == "python" and "-m" in args[:3]:
            return args[args.index("-m") + 1 :]
        if program in _RUNNERS and args[:1] == ["run"]:
            valued, args = f"{_WRAPPERS['uvx']} --spec -n", args[1:]
        elif program in _WRAPPERS and not (program == "command" and args[:1] in (["-v"], ["-V"])):
            valued = _WRAPPERS[program]
        else:
            return []
        index = 0
        while index < len(args) and (args[index].startswith("-") or _is_assignment(args[index])):
            if _is_assignment(args[index]):
                name, _, value = args[index].partition("=")
                self.assignments[name] = value
            index += 2 if args[index] in valued.split() else 1
        args = args[index + (program == "timeout") :]
        if program == "xargs" and args:
            marker = Options(self.args[:index], "-I").value("-I")
            if marker:
                return [arg.replace(marker, self.stdin.strip()) for arg in args]
            return args + self.stdin.split()
        return args

    def remote_script(self) -> str:
        """Shell text that runs elsewhere, or on files that we cannot name."""
        if self.program == "ssh":
            return " ".join(Options(self.args, "-i -p -o -l -J -F").operands[1:])
        for shell, option, text in zip(self.args, self.args[1:], self.args[2:], strict=False):
            if option in ("-c", "-lc", "-ec") and paths.name(shell) in SHELLS:
                return text
        return ""


class Options:
    """Arguments sorted as getopt would. `valued` names the options that take a value."""

    def __init__(self, args: list[str], valued: str = "") -> None:
        self.operands: list[str] = []
        self.given: list[tuple[str, str]] = []
        takes_value, rest = valued.split(), iter(args)
        for arg in rest:
            if arg == "--":
                self.operands += rest
            elif arg.startswith("--") or arg in takes_value:
                name, equals, value = arg.partition("=")
                if not equals and name in takes_value:
                    value = next(rest, "")
                self.given.append((name, value))
            elif arg.startswith("-") and len(arg) > 1:
                for end, letter in enumerate(arg[1:64], 2):
                    if f"-{letter}" in takes_value:
                        self.given.append((f"-{letter}", arg[end:] or next(rest, "")))
                        break
                    self.given.append((f"-{letter}", ""))
            else:
                self.operands.append(arg)

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.given if name in wanted]

    def value(self, names: str) -> str:
        return (self.values(names) or [""])[-1]

    def has(self, names: str) -> bool:
        return bool(self.values(names))


def _program_name(word: str) -> str:
    name = paths.name(word).lower().removesuffix(".exe")
    return "python" if name.rstrip("0123456789.") in ("python", "pypy", "py") else name


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()
