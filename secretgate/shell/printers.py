"""The output of the programs that build text: echo, printf, cat, and decoders."""

from __future__ import annotations

from base64 import b32decode
from binascii import a2b_base64
from collections.abc import Callable

from secretgate.rules.pattern import quick
from secretgate.shell.escapes import unescape_c
from secretgate.shell.lexer import TooComplex
from secretgate.shell.options import Options
from secretgate.shell.sed import Sed
from secretgate.shell.step import Step
from secretgate.system import paths
from secretgate.system.locations import work_tree
from secretgate.system.virtual_disk import UNKNOWN, VirtualDisk

_CONVERSION = quick(r"(%%|%[-+ #0]*+\d*+(?:\.\d{0,9}+)?[a-zA-Z])")
_RANGE = quick(r"(?s)(.)-(.)")
_MAX_OUTPUT = 16 << 20


def output_of(step: Step, disk: VirtualDisk, converted: list[tuple[str, str]]) -> str | None:
    """What the step prints, or None if only running it would tell.

    A filter's input and output are added to `converted`.
    """
    kind = step.traits.prints
    if kind not in _FILTERS:
        return _FROM_ARGUMENTS[kind](step) if kind else None
    takes_files, convert = _FILTERS[kind]
    options = step.options
    names = options.operands if takes_files and options.operands else ["-"]
    inputs = [step.stdin if name == "-" else disk.read(name, step.cwd) for name in names]
    if None in inputs:
        return None
    text = "".join(filter(None, inputs))
    if convert is None:
        return text
    try:
        output = None if UNKNOWN in text else convert(text, options)
    except ValueError:
        return None
    if output:
        converted.append((text, output))
    return output


def _echo(step: Step) -> str:
    args, flags = step.args, ""
    while args and args[0].startswith("-") and args[0][1:] and not args[0][1:].strip("neE"):
        flags, args = flags + args[0], args[1:]
    text = " ".join(args)
    if "e" in flags:
        text, stop, _ = text.partition("\\c")
        return unescape_c(text) + ("" if stop or "n" in flags else "\n")
    return text + ("" if "n" in flags else "\n")


def _printf(step: Step) -> str | None:
    template, *values = step.args[step.args[:1] == ["--"] :] or [""]
    pieces, output, used = _CONVERSION.split(template), [], 0
    if len(template) * len(values) > _MAX_OUTPUT * 4:
        raise TooComplex
    while True:  # the format is used again until the values run out
        for index, piece in enumerate(pieces):
            if index % 2 == 0 or piece == "%%":
                output.append("%" if index % 2 else unescape_c(piece))
                continue
            value, used = values[used] if used < len(values) else "", used + 1
            precision = piece[:-1].partition(".")[2]
            value = unescape_c(value) if piece[-1] == "b" else value
            output.append(value[: 1 if piece[-1] == "c" else int(precision) if precision else None])
        if not 0 < used < len(values):
            return "".join(output)


def _git(step: Step) -> str | None:
    asks_for_top = step.args == ["rev-parse", "--show-toplevel"]
    top = work_tree(step.cwd) if asks_for_top else None
    return top and top + "\n"


def _dirname(step: Step) -> str | None:
    name = "".join(step.args[-1:]).rstrip("/")
    return None if UNKNOWN in name else (paths.parent(name) if "/" in name else ".") + "\n"


def _base64(text: str, options: Options) -> str | None:
    return _text(a2b_base64(text + "==")) if options.has("-d -D --decode") else None


def _base32(text: str, options: Options) -> str | None:
    return _text(b32decode("".join(text.split()))) if options.has("-d --decode") else None


def _openssl(text: str, options: Options) -> str | None:
    coded = options.operands[:1] == ["base64"] or options.has("-a")
    return _base64(text, options) if coded else None


def _xxd(text: str, options: Options) -> str | None:
    if not options.has("-r"):
        return None
    if not options.has("-p"):  # a dump: an offset, the bytes, and the same as text
        text = "".join(line.partition(": ")[2].partition("  ")[0] for line in text.splitlines())
    return _text(bytes.fromhex("".join(text.split())))


def _rev(text: str, options: Options) -> str:
    return "\n".join([line[::-1] for line in text.split("\n")])


def _tr(text: str, options: Options) -> str | None:
    sets = [_characters(operand) for operand in options.operands]
    if not sets or not all(sets) or options.has("-c -C -s"):
        return None
    if options.has("-d --delete"):
        return text.translate(dict.fromkeys(map(ord, sets[0])))
    old, new = sets[0], sets[-1]
    return text.translate(str.maketrans(old, new.ljust(len(old), new[-1])[: len(old)]))


def _characters(spec: str) -> str:
    for name, members in (("space", " \t\r\n"), ("upper", "A-Z"), ("lower", "a-z")):
        spec = spec.replace(f"[:{name}:]", members)
    spec = unescape_c(spec)
    return _RANGE.sub(lambda m: "".join(map(chr, range(ord(m[1]), min(ord(m[2]), 255) + 1))), spec)


def _paste(text: str, options: Options) -> str | None:
    joint = unescape_c(options.value("-d")).replace("\0", "")[:1] if options.has("-d") else "\t"
    return joint.join(text.splitlines()) + "\n" if options.has("-s") else None


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


_FROM_ARGUMENTS: dict[str, Callable[[Step], str | None]] = {
    "echo": _echo,
    "printf": _printf,
    "git": _git,
    "dirname": _dirname,
    "pwd": lambda step: step.cwd + "\n",
    "sed": lambda step: Sed(step).output(),
    "nothing": lambda step: "",
}
# Each filter: whether its operands are files, and what it does to their text.
_FILTERS: dict[str, tuple[bool, Callable[[str, Options], str | None] | None]] = {
    "cat": (True, None),
    "tee": (False, None),
    "base64": (True, _base64),
    "base32": (True, _base32),
    "openssl": (False, _openssl),
    "xxd": (True, _xxd),
    "rev": (True, _rev),
    "tr": (False, _tr),
    "paste": (True, _paste),
}
