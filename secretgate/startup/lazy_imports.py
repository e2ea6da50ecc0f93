"""Rewrites a module so that each of its imports happens when the name is first used.

    from a import b        becomes        def f():
    def f():                                  return ?imports["a b"]()
        return b()

`?imports` imports what it does not hold yet. No source can spell its name, so none can clash.
What only a type checker or a reader needs is dropped, which spares a process `typing`.
"""

from __future__ import annotations

import ast
import os
import sys
from importlib import import_module
from typing import TypeAlias

Target: TypeAlias = tuple[str, str | None]  # a module, and the name to take from it

IMPORTS = "?imports"
ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
# These modules are slow to import, and take much of what they offer from a quick one.
_QUICK_HALVES = {
    "bisect": "_bisect",
    "collections": "_collections",
    "collections.abc": "_collections_abc",
    "functools": "_functools",
    "hashlib": "_blake2",
    "io": "_io",
    "operator": "_operator",
    "os": "nt" if sys.platform == "win32" else "posix",
    "stat": "_stat",
    "threading": "_thread",
}
_STAND_INS: dict[Target, Target] = {
    ("importlib", "import_module"): ("", "load"),  # the bundle's importer has no module name
    ("typing", "Any"): ("builtins", "object"),
    ("typing", "Protocol"): ("builtins", "object"),
}
_READ_BY_DATACLASSES = {"ClassVar", "InitVar", "KW_ONLY"}  # it looks these up in the module


def make_imports_lazy(tree: ast.Module) -> None:
    """Change `tree` in place."""
    eager = _eager_names(tree)
    imports: dict[str, Target] = {}
    body = []
    for statement in tree.body:
        bound = _bindings(statement)
        if bound and eager.isdisjoint(bound):
            imports |= bound
        else:
            body.append(statement)
    tree.body = body
    ast.fix_missing_locations(_Rewriter(imports).visit(tree))


def _bindings(statement: ast.stmt) -> dict[str, Target]:
    """The names that a statement imports, unless it is one that cannot wait."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return {}
    names = statement.names
    if any("." in alias.name or alias.name == alias.asname for alias in names):
        return {}  # `import a.b` binds `a`, and `import a as a` is for other modules to import
    if isinstance(statement, ast.Import):
        return {alias.asname or alias.name: (alias.name, None) for alias in names}
    return {alias.asname or alias.name: (str(statement.module), alias.name) for alias in names}


def _eager_names(tree: ast.Module) -> set[str]:
    """Names that are bound a second time, or that are read where no expression may stand."""
    names: set[str] = set()
    methods = {method for node in tree.body for method in _private_to_class(node)}
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
                names.add(name)
            case ast.Name(id="dataclass"):
                names |= _READ_BY_DATACLASSES
            case ast.Assign(targets=[ast.Name(id="__all__")], value=exported):
                names.update(ast.literal_eval(exported))
            case ast.MatchValue(value=dotted) | ast.MatchClass(cls=dotted):
                names.update(part.id for part in ast.walk(dotted) if isinstance(part, ast.Name))
            case ast.Import() | ast.ImportFrom() if node not in tree.body:
                names.update(alias.asname or alias.name for alias in node.names)
            case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar() if node.name:
                names.add(node.name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if node not in methods:
                names.add(name)
    return names


def _private_to_class(node: ast.stmt) -> list[ast.FunctionDef]:
    """The methods of a class whose own body never reads their names, so they shadow nothing."""
    if not isinstance(node, ast.ClassDef):
        return []
    methods = [item for item in node.body if isinstance(item, ast.FunctionDef)]
    evaluated: list[ast.AST] = [item for item in node.body if item not in methods]
    evaluated += [part for method in methods for part in (method.args, *method.decorator_list)]
    read = {n.id for part in evaluated for n in ast.walk(part) if isinstance(n, ast.Name)}
    return [method for method in methods if method.name not in read]


def _quickest(target: Target) -> Target:
    """The very same object from a module that is quicker to import, if one has it."""
    source, name = target
    if name and source in _QUICK_HALVES:
        try:
            quick, wanted = import_module(_QUICK_HALVES[source]), import_module(source)
            twins = [key for key, item in vars(quick).items() if item is getattr(wanted, name)]
        except (ImportError, AttributeError):
            twins = []
        if twins:
            return _QUICK_HALVES[source], name if name in twins else twins[0]
    return _STAND_INS.get(target, target)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, imports: dict[str, Target]) -> None:
        self._imports = imports

    def visit_Name(self, node: ast.Name) -> ast.expr:
        target = self._imports.get(node.id)
        if target == ("typing", "TYPE_CHECKING"):
            return ast.copy_location(ast.Constant(False), node)
        return _use(node, _quickest(target)) if target else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and isinstance(node.ctx, ast.Load):
            source, name = self._imports.get(node.value.id, ("", ""))
            if name is None and (quick := _quickest((source, node.attr)))[0] != source:
                return _use(node, quick)
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        if ast.get_docstring(node) and len(node.body) > 1:
            del node.body[0]
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        if ast.get_docstring(node) and len(node.body) > 1:
            del node.body[0]
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AnnAssign:
        if isinstance(node.annotation, ast.Name) and node.annotation.id == "TypeAlias":
            node.value = ast.Name("object", ast.Load())
        node.target = self.visit(node.target)
        node.value = node.value and self.visit(node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "TypeVar":
            return ast.copy_location(ast.Name("object", ast.Load()), node)
        return self.generic_visit(node)


def _use(node: ast.expr, target: Target) -> ast.expr:
    source, name = target
    key = source if name is None else f"{source} {name}"
    if name and source.startswith("secretgate") and _is_our_module(f"{source}.{name}"):
        key = f"{source}.{name}"  # so its package need not load
    return ast.copy_location(
        ast.Subscript(ast.Name(IMPORTS, ast.Load()), ast.Constant(key), ast.Load()), node
    )


def _is_our_module(name: str) -> bool:
    return os.path.isfile(os.path.join(ROOT, *name.split(".")) + ".py")
