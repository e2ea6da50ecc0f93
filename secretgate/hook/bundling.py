"""Writes the bundle that quick_import.py reads."""

import marshal

from secretgate.hook import quick_import
from secretgate.system import files, paths
from secretgate.system.native import os
from secretgate.system.places import PACKAGE

_ROOMS = ("system", "rules", "engine", "policy", "hosts", "hook")
_EXTENSIONS = ("_json", "_blake2", "_bisect", "ahocorasick", "binascii", "math", "zlib")


def write_bundle() -> None:
    """Does nothing where the package cannot be written to."""
    folder = paths.parent(paths.slashed(quick_import.BUNDLE))
    if os.access(folder, os.W_OK):
        try:
            files.write_atomic(quick_import.BUNDLE, _bundle(), 0o644, durable=False)
        except (OSError, SyntaxError):
            pass


def _bundle() -> bytes:
    from importlib.machinery import ExtensionFileLoader, PathFinder
    from pathlib import Path

    package = Path(PACKAGE)
    sources = [package / "__init__.py", *(p for r in _ROOMS for p in (package / r).rglob("*.py"))]
    entries, body = {}, b""
    for source in sources:
        parts = source.relative_to(package.parent).with_suffix("").parts
        version = quick_import.version(str(source))
        code = marshal.dumps(compile(source.read_bytes(), source, "exec", optimize=2))
        entry = str(source), version, len(body), len(code), quick_import.checksum(code)
        entries[".".join(parts).removesuffix(".__init__")] = entry
        body += code
    for name in _EXTENSIONS:
        spec = PathFinder.find_spec(name)
        if spec and spec.origin and isinstance(spec.loader, ExtensionFileLoader):
            entries[name] = spec.origin, quick_import.version(spec.origin), 0, 0, b""
    table = marshal.dumps((quick_import.origin(), entries))
    return len(table).to_bytes(4, "little") + quick_import.checksum(table) + table + body
