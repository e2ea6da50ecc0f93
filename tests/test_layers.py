"""The shape of the code: layers, imports and names."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

from tests.support import REPOSITORY

# From the bottom up. Those in one row do not import each other.
LAYERS = [
    ["startup"],
    ["system"],
    ["rules"],
    ["engine"],
    ["shell", "inventory"],
    ["policy"],
    ["hosts"],
    ["hook"],
    ["api"],
    ["log_filter", "scan"],
    ["exposure", "install"],
    ["cli"],
    ["__main__"],
]
HEIGHT = {layer: height for height, row in enumerate(LAYERS) for layer in row}
# These run before there is a bundle to make imports lazy.
BEFORE_THE_BUNDLE = {
    "secretgate",
    "secretgate.__main__",
    "secretgate.hook.launch",
    "secretgate.startup.bundle",
}
TREES = {
    ".".join(path.relative_to(REPOSITORY).with_suffix("").parts).removesuffix(".__init__"): (
        ast.parse(path.read_text("utf-8"))
    )
    for path in (REPOSITORY / "secretgate").rglob("*.py")
}


def import_statements(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]


def imported(tree):
    """The modules that a module imports anywhere, inside functions too."""
    for node in import_statements(tree):
        for alias in node.names:
            if isinstance(node, ast.Import):
                yield alias.name
            else:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in TREES else node.module


def layer(module):
    return module.split(".")[1]


# The package's own module names the library for type checkers alone.
GRAPH = {name: set(imported(tree)) & TREES.keys() for name, tree in TREES.items()}
GRAPH["secretgate"] = set()


def test_imports_point_down_only():
    pairs = [(module, other) for module in GRAPH for other in GRAPH[module] - {"secretgate"}]
    across = [(a, b) for a, b in pairs if layer(a) != layer(b)]
    assert [(a, b) for a, b in across if HEIGHT[layer(a)] <= HEIGHT[layer(b)]] == []


def test_there_is_no_import_cycle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(TREES)


def test_few_imports_stand_inside_functions():
    functions = [n for t in TREES.values() for n in ast.walk(t) if isinstance(n, ast.FunctionDef)]
    assert len({node for function in functions for node in import_statements(function)}) <= 20


def test_private_modules_are_imported_in_startup_alone():
    users = {
        module
        for module, tree in TREES.items()
        for name in imported(tree)
        if name == "posix" or (name.startswith("_") and name != "__future__")
    }
    assert {module for module in users if layer(module) != "startup"} == set()


def test_annotations_are_never_evaluated():
    with_code = {module for module, tree in TREES.items() if len(tree.body) > 1}
    lacking = {module for module in with_code if "__future__" not in imported(TREES[module])}
    assert lacking - BEFORE_THE_BUNDLE == set()


def test_no_two_public_classes_share_a_name():
    classes = [n for tree in TREES.values() for n in tree.body if isinstance(n, ast.ClassDef)]
    counts = Counter(node.name for node in classes if not node.name.startswith("_"))
    assert [name for name, count in counts.items() if count > 1] == []
