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
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any
else:
    os = sys.modules["nt" if sys.platform == "win32" else "posix"]

_FORMAT = 3  # of the file
_CHECKSUM_BYTES = 8
_HEAD_BYTES = 4 + _CHECKSUM_BYTES  # the table's size and checksum
_BUILT_IN = "built-in"  # in place of a path
_LARGE_BLOCK = 16 << 20
_FOLDER = __file__[: -len("/bundle.py")]
_NOT_BUNDLED = ("secretgate.startup.bundler", "secretgate.startup.lazy_imports")
# Searching the path for one of these takes longer than loading it.
_EXTENSIONS = ("_bisect", "_blake2", "_json", "ahocorasick", "binascii", "fcntl", "math", "zlib")


def activate(path: str | None = None) -> None:
    """Import the rest of secretgate from the bundle. For a process that is ours alone."""
    # Once glibc has freed a block this large, it reuses smaller ones instead of handing them back
    # to the kernel. The block is never touched, and fresh pages are most of what large texts cost.
    bytes(_LARGE_BLOCK)
    if sys.platform != "win32":
        sys.setdlopenflags(os.RTLD_LAZY)  # an extension calls few of the functions that it names
    machinery = sys.modules.get("_frozen_importlib")
    if machinery and hasattr(_imp, "source_hash") and (path := path or location()):
        sys.meta_path.insert(0, _Importer(_Bundle(path), machinery.ModuleSpec))


def launch_hook() -> None:
    """For hook/launch.py, which runs this file by itself so that no package has to load."""
    libraries, *host_and_event = sys.argv[1:4]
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
    return (
        f"{folder}/{_imp.source_hash(0, ascii(_FOLDER).encode()).hex()}.{name}" if is_mine else None
    )


class _Bundle:
    """The file: a head, a table, then a record for each module. bundler.py writes it.

    The table gives the place of each module's record: a checksum, a path, a NUL and the code.
    Every call reads all of the table, so a place is one number: the offset, then the size.
    """

    LARGEST_RECORD = 1 << 20

    def __init__(self, path: str) -> None:
        self.path = path
        self.origin = _FORMAT, sys.version, _FOLDER
        self.compiler = f"{_FOLDER}/lazy_imports.py"  # an upgrade gives it a new time
        self.open()

    @staticmethod
    def checksum(data: bytes, source: str) -> bytes:
        """It also covers the size and time of the file that `data` was made from."""
        status = os.stat(source)
        return _imp.source_hash(status.st_mtime_ns ^ status.st_size, data)

    def open(self) -> None:
        self.entries: dict[str, int] = {}
        try:
            self.file = open(self.path, "rb", buffering=0)  # noqa: SIM115
            head = self.file.read(_HEAD_BYTES)
            table = self.file.read(int.from_bytes(head[:4], "little") & 0xFFFFF)
            if self.checksum(table, self.compiler) == head[4:]:
                origin, entries = marshal.loads(table)
                self.entries = entries if origin == self.origin else {}
                self._records_start = _HEAD_BYTES + len(table)
        except OSError:
            pass

    def get(self, name: str) -> tuple[str, bytes] | None:
        """A module's path and code, if the bundle holds them as they are today."""
        if name not in self.entries:
            return None
        record = self.record(name)
        path, _, code = record[_CHECKSUM_BYTES:].partition(b"\0")
        try:
            source = path.decode("utf-8", "surrogatepass")
            return (source, code) if record.startswith(self.checksum(code, source)) else None
        except (OSError, ValueError):
            return None

    def record(self, name: str) -> bytes:
        offset, size = divmod(self.entries[name], self.LARGEST_RECORD)
        try:
            if sys.platform == "win32":
                self.file.seek(self._records_start + offset)
                return self.file.read(size)
            # Forked workers share the file's position.
            return os.pread(self.file.fileno(), size, self._records_start + offset)
        except OSError:
            return b""


class _Imports(dict[str, object]):
    """Every lazy import, made when it is first used. See lazy_imports.py."""

    def __init__(self, importer: "_Importer") -> None:
        self._importer = self[""] = importer

    def __missing__(self, key: str) -> object:
        """`key` is a module's name, and perhaps a space and the name to take from it."""
        source, _, name = key.partition(" ")
        if not name:
            value: object = self._importer.load(source)
        elif (value := getattr(self[source], name, self)) is self:
            value = self._importer.load(f"{source}.{name}")
        self[key] = value
        return value


class _Importer:
    """A finder and loader for `sys.meta_path`. Lazy imports skip that protocol, and call `load`."""

    def __init__(self, bundle: _Bundle, spec_type: "type[ModuleSpec]") -> None:
        self._bundle = bundle
        self._spec_type = spec_type
        self._imports = _Imports(self)
        self._loading = _thread.RLock()  # type: ignore[attr-defined, unused-ignore]

    def load(self, name: str) -> "ModuleType":
        with self._loading:
            if module := sys.modules.get(name):
                return module
            if not (found := self._find(name)) or name in sys.modules:
                __import__(name)
                return sys.modules[name]
            module = sys.modules[name] = self._create(name, *found)
            try:
                self._execute(module, found[1])
            except BaseException:
                del sys.modules[name]
                raise
            package, _, last = name.rpartition(".")
            if package in sys.modules:  # a package too is loaded only when it is used
                setattr(sys.modules[package], last, module)
            return module

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if name in sys.builtin_module_names or not (found := self._find(name)):
            return None
        return self._spec_type(name, self, origin=found[0], loader_state=found)  # type: ignore[arg-type]

    def create_module(self, spec: "ModuleSpec") -> "ModuleType":
        return self._create(spec.name, *spec.loader_state)

    def exec_module(self, module: "Any") -> None:
        self._execute(module, module.__spec__.loader_state[1])

    def _find(self, name: str) -> tuple[str, bytes] | None:
        if found := self._bundle.get(name):
            return found
        if name in sys.builtin_module_names:
            return _BUILT_IN, b""
        is_ours = name.partition(".")[0] == "secretgate" and name not in _NOT_BUNDLED
        if not is_ours and name not in _EXTENSIONS:
            return None
        with self._loading:
            if self not in sys.meta_path:
                return None
            sys.meta_path.remove(self)  # the compiler's own imports are ordinary ones
            try:
                from secretgate.startup.bundler import add_module

                return add_module(self._bundle, name)
            finally:
                sys.meta_path.insert(0, self)

    def _create(self, name: str, path: str, code: bytes) -> "ModuleType":
        if not code:
            spec = self._spec_type(name, None, origin=path, loader_state=(path, code))
            if path == _BUILT_IN:
                extension: ModuleType = _imp.create_builtin(spec)
            else:
                extension = _imp.create_dynamic(spec)
                extension.__file__ = path
            extension.__spec__ = spec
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
        namespace = vars(module)
        namespace["?imports"] = self._imports
        exec(marshal.loads(code), namespace)
