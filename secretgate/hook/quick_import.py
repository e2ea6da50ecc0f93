"""Imports the hook's modules from one file of bytecode, at a tenth of the usual cost.

Finding, checking and loading thirty small modules is half of what a hook call adds to Python's own
start. The bundle lives in `__pycache__` and is as safe to lose as a .pyc: whatever it lacks, or
holds stale or damaged, is imported in the ordinary way. Only launch.py switches this on, and it
does so before anything of ours can be imported.
"""

import _imp
import builtins
import marshal
import sys
from _frozen_importlib import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from types import ModuleType
    from typing import Any

    # A module's path, that file's version, and the place and checksum of its code, if it has any.
    Entry = tuple[str, tuple[int, int], int, int, bytes]
else:
    os = sys.modules["nt" if sys.platform == "win32" else "posix"]

BUNDLE = f"{__file__[: -len('quick_import.py')]}__pycache__/all.{sys.implementation.cache_tag}.bin"
_ordinary_import = builtins.__import__


def version(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def checksum(data: bytes) -> bytes:
    return _imp.source_hash(0, data)


def origin() -> tuple[str, ...]:
    """A bundle serves one interpreter and one set of libraries."""
    return (sys.version, *sys.path)


class _Importer:
    def __init__(self) -> None:
        self._file = open(BUNDLE, "rb", buffering=0)  # noqa: SIM115
        head = self._file.read(12)
        table = self._read(12, int.from_bytes(head[:4], "little") & 0xFFFFF, head[4:])
        if table[0] != origin():
            raise ValueError
        self._start = self._file.tell()
        self._entries: dict[str, Entry] = table[1]

    def __call__(
        self, name: str, scope: "Any" = None, _: "Any" = None, fromlist: "Any" = (), level: int = 0
    ) -> "ModuleType":
        if not level and name in self._entries:
            module = sys.modules.get(name) or self._load(name)
            for item in fromlist if module and fromlist else ():
                if f"{name}.{item}" in self._entries and not hasattr(module, item):
                    self._load(f"{name}.{item}")
        return _ordinary_import(name, scope, None, fromlist, level)

    def _read(self, offset: int, size: int, expected: bytes) -> "Any":
        self._file.seek(offset)
        data = self._file.read(size)
        if checksum(data) != expected:
            raise ValueError
        return marshal.loads(data)

    def _load(self, name: str) -> "ModuleType | None":
        path, built_from, offset, size, expected = self._entries[name]
        package, _, last = name.rpartition(".")
        if package and package not in sys.modules:
            self(package)
        if name in sys.modules:
            return sys.modules[name]
        try:
            if version(path) != built_from:
                raise ValueError
            code = size and self._read(self._start + offset, size, expected)
        except (OSError, ValueError):
            try:
                os.unlink(BUNDLE)  # the next call writes a new one
            except OSError:
                pass
            return None
        if not code:
            module: ModuleType = _imp.create_dynamic(ModuleSpec(name, None, origin=path))
            _imp.exec_dynamic(module)
            return sys.modules.setdefault(name, module)
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = path
        if path.endswith("__init__.py"):
            module.__path__ = [path[: -len("/__init__.py")]]
        try:
            exec(code, module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
        if package:
            setattr(sys.modules[package], last, module)
        return module


if __name__ == "quick":
    try:
        builtins.__import__ = _Importer()  # type: ignore[assignment]
    except (OSError, ValueError):
        from secretgate.hook.bundling import write_bundle

        write_bundle()
