"""Imports our modules from one file of bytecode, in which every import is lazy.

A hook is a new process on every call, so imports are most of its cost. The bundle is a cache, as
safe to lose as a .pyc: a module that it lacks, or holds stale or damaged, is compiled and added.
Where no bundle can be kept, Python imports our modules as it does any others.

This module runs before there is a bundle, so it imports only what Python has already loaded.
"""

import _imp
import _thread
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any, TypeAlias

    # A module's path, that file's version, and the offset, size and checksum of its code.
    Entry: TypeAlias = tuple[str, tuple[int, int], int, int, bytes]
    # Returns a module's path, version and code; None if it is not one for the bundle.
    Compiler: TypeAlias = Callable[[str], tuple[str, tuple[int, int], bytes] | None]
else:
    os = sys.modules["nt" if sys.platform == "win32" else "posix"]

_HEAD_BYTES = 12  # the table's size and checksum
_FOLDER = __file__[: -len("/bundle.py")]
_NOT_BUNDLED = ("secretgate.startup.bundler", "secretgate.startup.lazy_imports")
# Searching the path for one of these takes longer than loading it.
_EXTENSIONS = ("_bisect", "_blake2", "_json", "ahocorasick", "binascii", "fcntl", "math", "zlib")


def activate(path: str | None = None) -> None:
    """Import the rest of secretgate from the bundle. For a process that is ours alone."""
    machinery = sys.modules.get("_frozen_importlib")
    if machinery and hasattr(_imp, "source_hash") and (path := path or location()):
        sys.meta_path.insert(0, _Importer(_Bundle(path), machinery.ModuleSpec))


def launch_hook() -> None:
    """For hook/launch.py, which imports this file by itself so that no package has to load."""
    libraries, *host_and_event = sys.argv[1:4]
    del sys.path[0]
    sys.path += _FOLDER[: -len("/secretgate/startup")], libraries
    if host_and_event[0] == "-m":
        # `-m MODULE BUNDLE ...` runs in a host's sandbox, where no bundle is found writable.
        activate(sys.argv[4])
        load(sys.argv[3]).main(*sys.argv[5:])
    activate()
    load("secretgate.hook.entry").main(*host_and_event)


def load(name: str) -> "Any":
    """`importlib.import_module`."""
    if isinstance(importer := sys.meta_path[0], _Importer):
        return importer.load(name)
    return __import__(name, fromlist=["__name__"])


def _version(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def location() -> str | None:
    name = f"bundle.{sys.implementation.cache_tag}.bin"
    if os.access(f"{_FOLDER}/__pycache__", os.W_OK):
        return f"{_FOLDER}/__pycache__/{name}"
    # Not XDG_CACHE_HOME: a host may hand us a project's .env, and this file is run as code.
    variables: Any = os.environ
    home = b"" if sys.platform == "win32" else variables.get(b"HOME", b"")
    if not home.startswith(b"/"):
        return None
    folder = home.decode(sys.getfilesystemencoding(), "surrogateescape")
    for part in (".cache", "secretgate", "bundles"):
        if not os.access(folder := f"{folder}/{part}", os.F_OK):
            try:
                os.mkdir(folder, 0o700)
            except OSError:
                return None
    is_mine = os.access(folder, os.W_OK) and os.stat(folder).st_uid == os.geteuid()
    return f"{folder}/{_checksum(ascii(_FOLDER).encode()).hex()}.{name}" if is_mine else None


def _checksum(data: bytes) -> bytes:
    return _imp.source_hash(0, data)


class _Bundle:
    """The file: a table of entries by module name, then each module's code."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._origin = sys.version, _FOLDER, _version(f"{_FOLDER}/lazy_imports.py")
        self._read_table()

    def get(self, name: str) -> tuple[str, bytes] | None:
        """A module's path and code, if the bundle holds them as they are today."""
        try:
            path, built_from, offset, size, checksum = self._entries[name]
            if _version(path) == built_from:
                return path, self._read(self._body_start + offset, size, checksum)
        except (KeyError, OSError, ValueError):
            pass
        return None

    def add(self, name: str, compiler: "Compiler") -> tuple[str, bytes] | None:
        self._read_table()  # another process may have added it
        if found := self.get(name):
            return found
        if not (compiled := compiler(name)):
            return None
        modules = {
            other: (entry[0], entry[1], kept[1])
            for other, entry in self._entries.items()
            if (kept := self.get(other))
        }
        self._write(modules | {name: compiled})
        self._read_table()
        return compiled[0], compiled[2]

    def _read_table(self) -> None:
        self._entries: dict[str, Entry] = {}
        try:
            self._file = open(self._path, "rb", buffering=0)  # noqa: SIM115
            head = self._file.read(_HEAD_BYTES)
            size = int.from_bytes(head[:4], "little") & 0xFFFFF
            origin, entries = marshal.loads(self._read(_HEAD_BYTES, size, head[4:]))
        except (OSError, ValueError):
            return
        if origin == self._origin:
            self._entries, self._body_start = entries, _HEAD_BYTES + size

    def _read(self, offset: int, size: int, checksum: bytes) -> bytes:
        if sys.platform == "win32":
            self._file.seek(offset)
            data = self._file.read(size)
        else:  # forked workers share the file's position
            data = os.pread(self._file.fileno(), size, offset)
        if _checksum(data) != checksum:
            raise ValueError
        return data

    def _write(self, modules: dict[str, tuple[str, tuple[int, int], bytes]]) -> None:
        entries, offset = {}, 0
        for name, (path, built_from, code) in modules.items():
            entries[name] = path, built_from, offset, len(code), _checksum(code)
            offset += len(code)
        table = marshal.dumps((self._origin, entries))
        head = len(table).to_bytes(4, "little") + _checksum(table)
        draft = f"{self._path}.{os.getpid()}"
        try:
            if self._entries:
                self._file.close()  # Windows replaces no open file
            with open(draft, "wb") as file:
                file.writelines([head, table, *(code for _, _, code in modules.values())])
            os.replace(draft, self._path)
        except OSError:
            pass  # a full disk: the next process compiles the module again


class _Imports(dict[str, object]):
    """One module's imports, each made when it is first used. See lazy_imports.py."""

    def __init__(self, importer: "_Importer", namespace: "dict[str, Any]", targets: "Any") -> None:
        self._importer = importer
        self._namespace = namespace
        self._targets: dict[str, tuple[str, str | None]] = targets
        namespace.update(dict.fromkeys(targets))

    def __missing__(self, key: str) -> object:
        source, name = self._targets[key]
        value: object = self._importer.load(source)
        if name is not None:
            try:
                value = getattr(value, name)
            except AttributeError:
                value = self._importer.load(f"{source}.{name}")
        self[key] = self._namespace[key] = value
        return value


class _Importer:
    """A finder and loader for `sys.meta_path`. Lazy imports skip that protocol, and call `load`."""

    def __init__(self, bundle: _Bundle, spec_type: "type[ModuleSpec]") -> None:
        self._bundle = bundle
        self._spec_type = spec_type
        self._loading = _thread.RLock()  # type: ignore[attr-defined, unused-ignore]

    def load(self, name: str) -> "ModuleType":
        with self._loading:
            if module := sys.modules.get(name):
                return module
            package, _, last = name.rpartition(".")
            if package and package not in sys.modules:
                self.load(package)
            if not (found := self._find(name)) or name in sys.modules:
                __import__(name)
                return sys.modules[name]
            module = sys.modules[name] = self._create(name, *found)
            try:
                self._execute(module, found[1])
            except BaseException:
                del sys.modules[name]
                raise
            if package:
                setattr(sys.modules[package], last, module)
            return module

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if not (found := self._find(name)):
            return None
        return self._spec_type(name, self, origin=found[0], loader_state=found)  # type: ignore[arg-type]

    def create_module(self, spec: "ModuleSpec") -> "ModuleType":
        return self._create(spec.name, *spec.loader_state)

    def exec_module(self, module: "Any") -> None:
        self._execute(module, module.__spec__.loader_state[1])

    def _find(self, name: str) -> tuple[str, bytes] | None:
        if found := self._bundle.get(name):
            return found
        is_ours = name.partition(".")[0] == "secretgate" and name not in _NOT_BUNDLED
        if not is_ours and (name not in _EXTENSIONS or name in sys.builtin_module_names):
            return None
        with self._loading:
            if self not in sys.meta_path:
                return None
            sys.meta_path.remove(self)  # the compiler's own imports are ordinary ones
            try:
                from secretgate.startup.bundler import compile_module

                return self._bundle.add(name, compile_module)
            finally:
                sys.meta_path.insert(0, self)

    def _create(self, name: str, path: str, code: bytes) -> "ModuleType":
        if not code:
            spec = self._spec_type(name, None, origin=path, loader_state=(path, code))
            extension: ModuleType = _imp.create_dynamic(spec)
            extension.__file__, extension.__spec__ = path, spec
            return extension
        module = type(sys)(name)
        module.__file__ = path
        if path.endswith("__init__.py"):
            module.__path__ = [path[: -len("/__init__.py")]]
        return module

    def _execute(self, module: "ModuleType", code: bytes) -> None:
        if not code:
            _imp.exec_dynamic(module)
            return
        body, imports_name, targets = marshal.loads(code)
        namespace = vars(module)
        namespace[imports_name] = _Imports(self, namespace, targets)
        exec(body, namespace)
