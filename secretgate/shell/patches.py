"""The files that a unified diff changes."""

from __future__ import annotations

from secretgate.shell.step import Step
from secretgate.system import files
from secretgate.system.virtual_disk import VirtualDisk


def apply_patches(names: list[str], step: Step, disk: VirtualDisk, strip: int) -> None:
    """`names` are the diffs' files. With none, or for "-", the diff is the step's input."""
    for name in names or ["-"]:
        diff = step.stdin if name == "-" else disk.read(name, step.cwd, files.MAX_FILE_BYTES)
        lines = (diff or "").splitlines()
        for old, new in zip(lines, lines[1:], strict=False):  # noqa: RUF007
            if old.startswith("--- ") and new.startswith("+++ "):
                source, target = (_path(line, strip) for line in (old, new))
                if target:
                    disk.rework(target, step.cwd, None, [source])
                elif source:
                    disk.remove(source, step.cwd)


def _path(line: str, strip: int) -> str:
    name = line[4:].partition("\t")[0].strip('"')
    return "" if name == "/dev/null" else name.split("/", strip)[-1]
