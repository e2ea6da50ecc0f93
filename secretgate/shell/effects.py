"""The files that a program writes, moves or removes by its arguments."""

from __future__ import annotations

from fnmatch import fnmatch
from glob import glob
from os import walk
from typing import TYPE_CHECKING

from secretgate.shell.inline import read_inline_code
from secretgate.shell.step import Options, Step
from secretgate.system import files, paths
from secretgate.system.virtual_disk import UNKNOWN, VirtualDisk

if TYPE_CHECKING:
    from secretgate.shell.script import Script

INTERPRETERS = ("python", "node", "nodejs", "ruby", "perl", "php", "deno", "bun")
REMOVERS = ("rm", "rmdir", "unlink", "shred", "trash", "rimraf")
_COPIERS = ("cp", "mv", "ln", "install", "rsync", "scp")
_COPY_OPTIONS = "-t --target-directory -m -g -e -i --exclude --include"
# Programs that write something unknown to the file after one of these options.
_OUTPUT_OPTIONS = {
    "curl": "-o --output",
    "wget": "-O --output-document",
    "sort": "-o --output",
    "openssl": "-out",
    "ssh-keygen": "-f",
}


def apply_effects(step: Step, script: Script) -> None:
    program, args, cwd, disk = step.program, step.args, step.cwd, script.disk
    if program == "git":
        options = Options(args, "-C -c -s --source -b -B")
        program, *names = options.operands or [""]
        cwd, args = paths.absolute(options.value("-C") or ".", cwd), names
        if program in ("checkout", "restore") and not options.has("--staged"):
            _rewrite([name for name in names if paths.exists(paths.absolute(name, cwd))], cwd, disk)
        if program not in ("rm", "mv") or options.has("--cached"):
            return
    if program == "shred" and not Options(args).has("-u --remove"):
        _rewrite(Options(args, "-n -s").operands, cwd, disk)
    elif program in REMOVERS:
        for name in expand_globs(Options(args).operands, cwd):
            disk.remove(name, cwd)
    elif program in _COPIERS:
        _copy(program, Options(args, _COPY_OPTIONS if program != "cp" else "-t"), cwd, disk)
    elif program in ("tee", "sponge"):
        options = Options(args)
        for name in options.operands:
            disk.write(name, cwd, step.stdin, append=options.has("-a --append"))
    elif program == "dd":
        _dd(step, disk)
    elif program in ("chmod", "chown", "chattr"):
        for name in expand_globs([arg for arg in args if not arg.startswith("-")], cwd):
            disk.change_attributes(name, cwd)
    elif program == "touch":
        for name in Options(args, "-d -r -t").operands:
            disk.write(name, cwd, "", append=True)
    elif program == "find":
        _find(step, disk)
    elif program in ("tar", "zip", "unzip"):
        _archive(step, disk)
    elif program in _OUTPUT_OPTIONS and not (program == "ssh-keygen" and _only_reads_key(args)):
        names = Options(args, _OUTPUT_OPTIONS[program]).values(_OUTPUT_OPTIONS[program])
        _rewrite([name for name in names if name != "-"], cwd, disk)
    elif program in ("truncate", "ed", "ex", "patch"):
        _rewrite(Options(args, "-s -r -i -p" if program != "ed" else "").operands, cwd, disk)
    elif program in ("perl", "ruby", "yq", "awk") and Options(args, "-e -M").has("-i --inplace"):
        _rewrite([arg for arg in args if files.is_file(paths.absolute(arg, cwd))], cwd, disk)
    if program in (*INTERPRETERS, "awk", "gawk", "jq"):
        read_inline_code(step, script)


def expand_globs(names: list[str], cwd: str) -> list[str]:
    """The files that shell patterns match. A name that we cannot know is left out."""
    expanded = []
    for name in names:
        if not name or UNKNOWN in name:
            continue
        if any(sign in name for sign in "*?["):
            expanded += sorted(glob(name, root_dir=cwd)) or [name]
        else:
            expanded.append(name)
    return expanded


def _only_reads_key(args: list[str]) -> bool:
    return Options(args, "-f -t -C -N").has("-l -y -e -F")


def _rewrite(names: list[str], cwd: str, disk: VirtualDisk) -> None:
    for name in expand_globs(names, cwd):
        disk.write(name, cwd, None)


def _copy(program: str, options: Options, cwd: str, disk: VirtualDisk) -> None:
    sources, target = options.operands, options.value("-t --target-directory")
    if not target and len(sources) > 1:
        *sources, target = sources
    if not target or (program in ("rsync", "scp") and ":" in target):
        return
    contents_only = ("/.", "/") if program == "rsync" else ("/.",)
    sources = [s.removesuffix(".") + "*" if s.endswith(contents_only) else s for s in sources]
    several = len(sources) > 1 or any(source.endswith("*") for source in sources)
    into_folder = several or target.endswith("/") or files.is_folder(paths.absolute(target, cwd))
    for source in expand_globs(sources, cwd) or [UNKNOWN]:
        name = f"{target}/{paths.name(source.rstrip('/'))}" if into_folder else target
        if program == "ln":
            link = paths.absolute(paths.parent(paths.lexical(name, cwd))) + "/" + paths.name(name)
            disk.remove(name, cwd)
            disk.write(name, cwd, None)
            disk.links[link] = paths.absolute(source, paths.parent(link))
            if not options.has("-s --symbolic"):  # a hard link is a second way in
                disk.write(source, cwd, None)
            continue
        disk.write(name, cwd, disk.read(source, cwd))
        if program == "mv":
            disk.remove(source, cwd)


def _archive(step: Step, disk: VirtualDisk) -> None:
    args = step.args
    if step.program == "tar" and args and not args[0].startswith("-"):
        args = ["-" + args[0], *args[1:]]
    options = Options(args, "-C --directory -d -f --file")
    if step.program == "unzip" or (step.program == "tar" and options.has("-x --extract")):
        for folder in options.values("-C --directory -d"):
            disk.write(f"{folder}/...", step.cwd, None)
    elif step.program == "zip" or options.has("-c --create"):
        names = options.operands[:1] if step.program == "zip" else options.values("-f --file")
        for name in set(names) - {"-"}:
            disk.write(name, step.cwd, step.stand_in)  # an upload looks up what went into it


def _dd(step: Step, disk: VirtualDisk) -> None:
    given = dict(arg.split("=", 1) for arg in step.args if "=" in arg)
    if "of" in given:
        text = None if "if" in given or "seek" in given else step.stdin
        disk.write(given["of"], step.cwd, text, append="append" in given.get("oflag", ""))


def _find(step: Step, disk: VirtualDisk) -> None:
    """`find ... -delete` with a name: every match goes. Other tests only narrow it."""
    if "-delete" not in step.args and "rm" not in step.args:
        return
    patterns = Options(step.args, "-name -iname").values("-name -iname")
    if not patterns or any(arg in ("!", "-not", "-prune") for arg in step.args):
        return
    for start in expand_globs(find_starts(step), step.cwd):
        if paths.within(paths.absolute(start, step.cwd), step.cwd):
            for folder, folders, names in walk(paths.absolute(start, step.cwd)):
                folders[:] = [name for name in folders if name not in ("node_modules", ".git")]
                for name in folders + names:
                    if any(fnmatch(name, pattern) for pattern in patterns):
                        disk.remove(name, folder)


def find_starts(step: Step) -> list[str]:
    ends = [i for i, arg in enumerate(step.args) if arg.startswith(("-", "(", "!"))]
    return step.args[: ends[0] if ends else None] or ["."]
