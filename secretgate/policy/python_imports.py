"""Checks Python source into which `move` has put an expression, and imports what that needs."""

from __future__ import annotations

import ast
import re
import warnings

from secretgate.system import SecretgateError

_IMPORTS = {
    "os": "import os",
    "environ": "from os import environ",
    "getenv": "from os import getenv",
}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_BOM = "\ufeff"


def with_imports(old_text: str, text: str, expression: str, first_use: int) -> str:
    """`text`, ready to run. `first_use` is the offset of the first expression in it."""
    tree = _parsed(text)
    if tree is None:
        if _parsed(old_text) or not _parsed(f"({expression})"):
            raise SecretgateError("with that expression the file would not be valid Python")
        return text  # written for another version of Python
    line = text.count("\n", 0, first_use) + 1
    used = [name for name in _IMPORTS if re.search(rf"(?<![\w.]){name}[.\[(]", expression)]
    for name in used:
        if _is_rebound(name, tree, line):
            raise SecretgateError(f"{name} means something else in this file; rename that first")
    missing = [_IMPORTS[name] for name in used if not _is_imported(name, tree, line)]
    return _inserted(missing, text, tree) if missing else text


def _parsed(text: str) -> ast.Module | None:
    source = text.removeprefix(_BOM).encode(errors="replace").decode()
    try:
        with warnings.catch_warnings(action="ignore"):  # one would quote the line
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _is_imported(name: str, tree: ast.Module, line: int) -> bool:
    return any(
        (alias.asname or alias.name).partition(".")[0] == name
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno <= line
        for alias in node.names
    )


def _is_rebound(name: str, tree: ast.Module, line: int) -> bool:
    """Whether a variable has that name, in the module or in a function or class around `line`."""
    nodes: list[ast.AST] = [tree]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
            return True
        if isinstance(node, ast.arg) and node.arg == name:
            return True
        if not isinstance(node, _SCOPES) or node.lineno <= line <= (node.end_lineno or line):
            nodes += ast.iter_child_nodes(node)
    return False


def _inserted(imports: list[str], text: str, tree: ast.Module) -> str:
    """They go after the docstring and the imports from __future__, which must come first."""
    body = tree.body[ast.get_docstring(tree) is not None :]
    first = next(node for node in body if getattr(node, "module", "") != "__future__")
    number = min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
    bom, newline = _BOM * text.startswith(_BOM), "\r\n" if "\r\n" in text else "\n"
    lines = re.split(r"(?<=\n)", text.removeprefix(bom))
    lines[number - 1 : number - 1] = [statement + newline for statement in imports]
    return bom + "".join(lines)
