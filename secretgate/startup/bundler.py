"""Compiles a module and adds it to a bundle, which bundle.py hands over."""

import __future__

import ast
import inspect
import marshal
import os
import sys
from importlib.machinery import ExtensionFileLoader, PathFinder
from types import CodeType
from typing import Any

from secretgate.startup.lazy_imports import ROOT, make_imports_lazy


def add_module(bundle: Any, name: str) -> tuple[str, bytes] | None:
    """The module's path and code, as `bundle.get` will now give them. An extension has no code."""
    bundle.open()  # another process may have added it
    found: tuple[str, bytes] | None = bundle.get(name)
    if found:
        return found
    is_ours = name.partition(".")[0] == "secretgate"
    folder = os.path.join(ROOT, *name.split(".")[:-1])
    spec = PathFinder.find_spec(name, [folder] if is_ours else None)
    if not spec or not spec.origin or is_ours == isinstance(spec.loader, ExtensionFileLoader):
        return None
    path, version = spec.origin, bundle.checksum(b"", spec.origin)
    code = _code(path) if is_ours else b""
    # Keep what others added while this compiled. There is no lock, on which a hook could hang:
    # of two writes at the same moment one is lost, and a later process makes it again.
    bundle.open()
    records = {other: bundle.record(other) for other in bundle.entries if bundle.get(other)}
    location = path.encode("utf-8", "surrogatepass")
    records[name] = bundle.checksum(code, path) + location + b"\0" + code
    if bundle.checksum(b"", path) == version:  # else it was edited while it was compiled
        _write(bundle, records)
    return path, code


def _write(bundle: Any, records: dict[str, bytes]) -> None:
    places, offset = {}, 0
    for name, record in records.items():
        places[name] = offset * bundle.LARGEST_RECORD + len(record)
        offset += len(record)
    table = marshal.dumps((bundle.origin, places), 2)  # this version interns no string
    head = len(table).to_bytes(4, "little") + bundle.checksum(table, bundle.compiler)
    draft = f"{bundle.path}.{os.getpid()}"
    try:
        if bundle.entries:
            bundle.file.close()  # Windows replaces no open file
        with open(draft, "wb") as file:
            file.writelines([head, table, *records.values()])
        os.replace(draft, bundle.path)
    except OSError:
        pass  # a full disk: the next process compiles the module again
    bundle.open()


def _code(path: str) -> bytes:
    with open(path, "rb") as source:
        tree = ast.parse(source.read(), path)
    make_imports_lazy(tree)
    for node in ast.walk(tree):  # no traceback is ever shown, so a line is all that a place needs
        if isinstance(node, ast.expr | ast.stmt):
            node.end_lineno, node.col_offset, node.end_col_offset = node.lineno, -1, -1
    code = compile(tree, path, "exec", __future__.annotations.compiler_flag)
    return marshal.dumps(_with_fewer_names(code))


def _with_fewer_names(code: CodeType) -> CodeType:
    """Interning names is half the cost of loading code, and those of local variables go unread."""
    arguments = code.co_argcount + code.co_kwonlyargcount + 2  # with *args and **kwargs
    is_function = code.co_flags & inspect.CO_OPTIMIZED
    names = [
        f"?{index}" if is_function and index >= arguments and name not in code.co_cellvars else name
        for index, name in enumerate(code.co_varnames)
    ]
    constants = [_with_fewer_names(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.replace(
        co_varnames=tuple(map(sys.intern, names)),
        co_consts=tuple(constants),
        co_qualname=code.co_name,
    )
