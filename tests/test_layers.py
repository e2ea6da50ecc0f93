import ast

from tests.support import REPOSITORY

LAYERS = ["system", "rules", "engine", "policy", "hosts", "hook", "api", "scan", "install", "cli"]


def test_imports_point_down_only():
    package = REPOSITORY / "secretgate"
    upward = []
    for path in package.rglob("*.py"):
        room = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))) if room in LAYERS else ():
            if isinstance(node, ast.ImportFrom) and node.module.startswith("secretgate"):
                names = [f"{node.module}.{alias.name}".split(".")[1] for alias in node.names]
                upward += [
                    (path, name) for name in names if name in LAYERS[LAYERS.index(room) + 1 :]
                ]
    assert not upward
