"""Compiles one module for the bundle."""

import __future__

import ast
import marshal
import os
from importlib.machinery import ExtensionFileLoader, PathFinder

from secretgate.startup.lazy_imports import IMPORTS, make_imports_lazy

_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


def compile_module(name: str) -> tuple[str, tuple[int, int], bytes] | None:
    """The module's path, that file's size and time, and its code: none for an extension."""
    is_ours = name.partition(".")[0] == "secretgate"
    folder = os.path.join(_ROOT, *name.split(".")[:-1])
    spec = PathFinder.find_spec(name, [folder] if is_ours else None)
    if not spec or not spec.origin or is_ours == isinstance(spec.loader, ExtensionFileLoader):
        return None
    status = os.stat(spec.origin)  # before the read, so that an edit in between shows
    return spec.origin, (status.st_size, status.st_mtime_ns), _code(spec.origin) if is_ours else b""


def _code(path: str) -> bytes:
    with open(path, "rb") as source:
        tree = ast.parse(source.read(), path)
    targets = make_imports_lazy(tree)
    code = compile(tree, path, "exec", __future__.annotations.compiler_flag)
    return marshal.dumps((code, IMPORTS, targets))
