"""The files that a program writes, moves or removes by its arguments."""

from __future__ import annotations

from collections.abc import Callable
from os import R_OK, access, listdir, walk

from secretgate.shell.git_effects import apply_git_effects
from secretgate.shell.inputs import files_read
from secretgate.shell.patches import apply_patches
from secretgate.shell.sed import Sed
from secretgate.shell.step import Step
from secretgate.shell.wildcards import expand_globs, matches
from secretgate.system import files, paths
from secretgate.system.limits import Deadline
from secretgate.system.virtual_disk import UNKNOWN, VirtualDisk

_NO_TESTS = "-delete -exec -rf -r -f -mindepth -depth -xdev -type"


def apply_effects(step: Step, disk: VirtualDisk, previous: Step | None) -> None:
    _EFFECTS[step.writes](step, disk)
    is_after_find = previous and previous.program == "find" and step.writes == "remove"
    if previous and is_after_find and previous.stand_in.strip() in step.args:
        _find(previous, disk)  # `find ... | xargs rm` and `rm $(find ...)`


def find_starts(step: Step) -> list[str]:
    ends = [i for i, arg in enumerate(step.args) if arg.startswith(("-", "(", "!"))]
    return step.args[: ends[0] if ends else None] or ["."]


def _rewrite(names: list[str], step: Step, disk: VirtualDisk) -> None:
    for name in expand_globs(names, step.cwd):
        disk.write(name, step.cwd, None)


def _remove(step: Step, disk: VirtualDisk) -> None:
    for name in expand_globs(step.options.operands, step.cwd):
        disk.remove(name, step.cwd)


def _remove_empty(step: Step, disk: VirtualDisk) -> None:
    """`rmdir` fails on a folder that holds something. What empties it first is a step itself."""
    for name in expand_globs(step.options.operands, step.cwd):
        folder = disk.resolve(name, step.cwd)
        entries = listdir(folder) if files.is_folder(folder) and access(folder, R_OK) else []
        if not any(disk.exists(entry, folder) for entry in entries):
            disk.remove(name, step.cwd)


def _patch(step: Step, disk: VirtualDisk) -> None:
    options = step.options
    if not options.has("--dry-run"):
        _rewrite(options.operands[:1], step, disk)
        patches = [] if options.operands else options.values("-i --input") or ["-"]
        strip = int(level) if (level := options.value("-p")).isdecimal() else 0
        if patches:
            apply_patches(patches, step, disk, strip)


def _shred(step: Step, disk: VirtualDisk) -> None:
    if step.options.has("-u --remove"):
        _remove(step, disk)
    else:
        _rewrite(step.options.operands, step, disk)


def _tee(step: Step, disk: VirtualDisk) -> None:
    for name in step.options.operands:
        outcome = disk.write(name, step.cwd, step.stdin, append=step.options.has("-a --append"))
        outcome.made_from |= step.stdin_made_from


def _touch(step: Step, disk: VirtualDisk) -> None:
    for name in step.options.operands:
        disk.write(name, step.cwd, "", append=True)


def _attributes(step: Step, disk: VirtualDisk) -> None:
    for name in expand_globs([arg for arg in step.args if not arg.startswith("-")], step.cwd):
        disk.change_attributes(name, step.cwd)


def _output(step: Step, disk: VirtualDisk) -> None:
    inputs = files_read(step)
    for name in expand_globs(step.options.values(step.traits.output), step.cwd):
        if name != "-":
            disk.rework(name, step.cwd, None, inputs)


def _download(step: Step, disk: VirtualDisk) -> None:
    options, is_curl = step.options, step.program == "curl"
    folder = options.value("--output-dir" if is_curl else "-P --directory-prefix") or "."
    given = options.values(step.traits.output)
    names = [f"{folder}/{name}" if is_curl and folder != "." else name for name in given]
    if options.has("-O --remote-name --remote-name-all") if is_curl else not given:
        urls = [word.partition("?")[0] for word in options.operands if "://" in word]
        own = [f"{folder}/{url.rpartition('/')[2] or 'index.html'}" for url in urls]
        overwrites = is_curl or options.has("-N --timestamping")
        names += [name for name in own if overwrites or not disk.exists(name, step.cwd)]
    for name in expand_globs(names, step.cwd):
        if paths.name(name) != "-":
            disk.rework(name, step.cwd, None, [])


def _fetch(step: Step, disk: VirtualDisk) -> None:
    """A copy from a bucket or a container, whose path has a colon."""
    source, target = ["", "", *step.options.operands][-2:]
    if step.meets("cp|mv|copy|copyto|scp|get") and ":" in source and ":" not in target:
        if files.is_folder(paths.absolute(target, step.cwd)):
            target += "/" + paths.name(source.rpartition(":")[2])
        if target != "-" and not target.endswith("/") and not step.meets("--dry*"):
            disk.rework(target, step.cwd, None, [])


def _pull(step: Step, disk: VirtualDisk) -> None:
    """`vercel env pull` replaces a dotenv file."""
    disk.rework("".join(step.options.operands[2:3]) or ".env.local", step.cwd, None, [])


def _key(step: Step, disk: VirtualDisk) -> None:
    if not step.options.has("-l -y -e -F"):  # these only read it
        _output(step, disk)


def _in_place(step: Step, disk: VirtualDisk) -> None:
    if step.options.has("-i --inplace"):
        for name in expand_globs(step.args, step.cwd):
            if files.is_file(paths.absolute(name, step.cwd)):
                disk.rework(name, step.cwd, None, [name])


def _copy(step: Step, disk: VirtualDisk) -> None:
    program, options, cwd = step.program, step.options, step.cwd
    sources, target = options.operands, options.value("-t --target-directory")
    if not target and len(sources) > 1:
        *sources, target = sources
    is_trial = program == "rsync" and options.has("-n --dry-run")
    if not target or is_trial or (step.sends and (":" in target or UNKNOWN in target)):
        return
    contents_only = ("/.", "/") if program == "rsync" else ("/.",)
    sources = [s.removesuffix(".") + "*" if s.endswith(contents_only) else s for s in sources]
    several = len(sources) > 1 or any(source.endswith("*") for source in sources)
    into_folder = several or target.endswith("/") or files.is_folder(paths.absolute(target, cwd))
    keeps_old = options.has("--no-clobber --ignore-existing") or (
        program in ("cp", "mv") and (options.has("-n") or options.value("--update") == "none")
    )
    for source in expand_globs(sources, cwd) or [UNKNOWN]:
        name = f"{target}/{paths.name(source.rstrip('/'))}" if into_folder else target
        if program == "ln":
            _link(source, name, step, disk)
        elif not (keeps_old and disk.exists(name, cwd)):
            disk.copy(source, name, cwd)
            if program == "mv":
                disk.remove(source, cwd)
    if program == "rsync" and step.meets("--del*"):
        _delete_extra(options.operands[:-1], target, step, disk)


def _delete_extra(sources: list[str], target: str, step: Step, disk: VirtualDisk) -> None:
    """`rsync --delete` removes from its target what the source lacks."""
    spared = [paths.name(pattern.rstrip("/")) for pattern in step.options.values("--exclude")]
    for source in sources:
        origin = paths.absolute(source, step.cwd)
        inside = "" if source.endswith(("/", ".")) else paths.name(source)
        copy = paths.absolute(f"{target}/{inside}", step.cwd)
        for folder, folders, names in walk(copy) if files.is_folder(origin) else ():
            kept = [n for n in folders + names if not any(matches(n, p) for p in spared)]
            extra = {n for n in kept if not paths.exists(f"{origin}{folder[len(copy) :]}/{n}")}
            folders[:] = [name for name in folders if name in kept and name not in extra]
            for name in extra:
                disk.remove(name, folder)


def _link(source: str, name: str, step: Step, disk: VirtualDisk) -> None:
    cwd = step.cwd
    link = paths.absolute(paths.parent(paths.lexical(name, cwd))) + "/" + paths.name(name)
    disk.remove(name, cwd)
    disk.write(name, cwd, None)
    disk.links[link] = paths.absolute(source, paths.parent(link))
    if not step.options.has("-s --symbolic"):  # a hard link is a second way in
        disk.write(source, cwd, None)


def _archive(step: Step, disk: VirtualDisk) -> None:
    options = step.options
    if step.program == "unzip" or (step.program == "tar" and options.has("-x --extract")):
        for folder in options.values("-C --directory -d"):
            disk.write(f"{folder}/...", step.cwd, None)
    elif step.program == "zip" or options.has("-c --create"):
        names = options.operands[:1] if step.program == "zip" else options.values("-f --file")
        for name in set(names) - {"-"}:
            # An upload looks up by the stand-in what went into it.
            disk.rework(name, step.cwd, step.stand_in, files_read(step))


def _dd(step: Step, disk: VirtualDisk) -> None:
    given = dict(arg.split("=", 1) for arg in step.args if "=" in arg)
    if "of" in given:
        text = None if "if" in given or "seek" in given else step.stdin
        disk.write(given["of"], step.cwd, text, append="append" in given.get("oflag", ""))


def _find(step: Step, disk: VirtualDisk) -> None:
    """`find ... -delete`: every file of that name goes. Other tests only narrow it."""
    patterns, any_case = step.options.values("-name"), step.options.values("-iname")
    tests = {arg for arg in step.args if arg.startswith(("-", "!"))} - set(_NO_TESTS.split())
    if not tests and "d" not in step.args:
        patterns = ["*"]
    if not (patterns or any_case) or tests & {"!", "-not", "-prune"}:
        return
    deadline = Deadline()
    for start in expand_globs(find_starts(step), step.cwd):
        top = paths.absolute(start, step.cwd)
        if top != step.cwd and paths.within(step.cwd, top):
            continue  # all of the home or the disk: the guard's affair
        for folder, folders, names in walk(top):
            deadline.check()
            folders[:] = [name for name in folders if name not in ("node_modules", ".git")]
            for name in names if "f" in step.args else folders + names:
                if any(matches(name, p) for p in patterns) or any(
                    matches(name.lower(), pattern.lower()) for pattern in any_case
                ):
                    disk.remove(name, folder)


_EFFECTS: dict[str, Callable[[Step, VirtualDisk], None]] = {
    "archive": _archive,
    "attributes": _attributes,
    "copy": _copy,
    "dd": _dd,
    "download": _download,
    "fetch": _fetch,
    "find": _find,
    "git": lambda step, disk: apply_git_effects(step, disk),
    "in-place": _in_place,
    "key": _key,
    "operands": lambda step, disk: _rewrite(step.options.operands, step, disk),
    "output": _output,
    "patch": _patch,
    "pull": _pull,
    "remove": _remove,
    "remove-empty": _remove_empty,
    "sed": lambda step, disk: Sed(step).edit_files(disk),
    "shred": _shred,
    "tee": _tee,
    "touch": _touch,
}
