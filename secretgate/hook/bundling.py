"""Writes the bundle that quick_import.py reads."""

import marshal

from secretgate.hook import quick_import
from secretgate.system import files, paths
from secretgate.system.native import os
from secretgate.system.places import PACKAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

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


def _compiled(source: bytes, path: str) -> "CodeType":
    """Without docstrings and signatures' annotations, which a hook call would only pay for."""
    import ast

    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            node.body = [ast.copy_location(ast.Pass(), node)]
    return compile(tree, path, "exec", optimize=2)


def _bundle() -> bytes:
    from importlib.machinery import ExtensionFileLoader, PathFinder
    from pathlib import Path

    package = Path(PACKAGE)
    sources = [package / "__init__.py", *(p for r in _ROOMS for p in (package / r).rglob("*.py"))]
    entries, body = {}, b""
    for source in sources:
        parts = source.relative_to(package.parent).with_suffix("").parts
        version = quick_import.version(str(source))
        code = marshal.dumps(_compiled(source.read_bytes(), str(source)))
        entry = str(source), version, len(body), len(code), quick_import.checksum(code)
        entries[".".join(parts).removesuffix(".__init__")] = entry
        body += code
    for name in _EXTENSIONS:
        spec = PathFinder.find_spec(name)
        if spec and spec.origin and isinstance(spec.loader, ExtensionFileLoader):
            entries[name] = spec.origin, quick_import.version(spec.origin), 0, 0, b""
    table = marshal.dumps((quick_import.origin(), entries))
    return len(table).to_bytes(4, "little") + quick_import.checksum(table) + table + body
