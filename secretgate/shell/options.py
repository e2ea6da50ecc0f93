"""A program's arguments, sorted into options and operands."""

from __future__ import annotations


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
                for end, letter in enumerate(arg[1:], 2):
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
