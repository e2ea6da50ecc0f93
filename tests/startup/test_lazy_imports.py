"""A rewritten module does what the source says, and imports only what it comes to use."""

import __future__

import ast
import textwrap
from importlib import import_module

import pytest

from secretgate.startup.bundle import _Imports
from secretgate.startup.lazy_imports import IMPORTS, make_imports_lazy


class Loader(list):
    def load(self, name):
        self.append(name)
        return import_module(name)


def run(source):
    tree = ast.parse(textwrap.dedent(source))
    namespace, loaded = {"__name__": __name__}, Loader()
    make_imports_lazy(tree)
    namespace[IMPORTS] = _Imports(loaded)
    exec(compile(tree, "", "exec", __future__.annotations.compiler_flag), namespace)
    return namespace, loaded


def test_an_import_waits_for_its_first_use():
    module, loaded = run("import json\ndef f(x): return x and json.dumps(x)")
    assert (module["f"](0), loaded) == (0, [])
    assert (module["f"]([1]), module["f"]([2]), loaded) == ("[1]", "[2]", ["json"])


def test_types_import_nothing():
    _, loaded = run(
        """
        from collections.abc import Iterator
        from typing import Any, Protocol, TypeAlias, TypeVar
        Rows: TypeAlias = Iterator[Any]
        T = TypeVar("T")
        class Host(Protocol):
            def rows(self, x: Any) -> Iterator[T]: ...
        """
    )
    assert set(loaded) == {"builtins"}


def test_a_system_call_does_not_import_os():
    module, loaded = run("import os\nhere = os.getcwd()")
    assert module["here"]
    assert "os" not in loaded


@pytest.mark.parametrize(
    "source",
    [
        "from errno import EPERM\ndef f(EPERM): return EPERM\nresult = f(0), EPERM",
        "from os import O_RDONLY\nresult = O_RDONLY, O_RDONLY",
        "import os\nresult = os.path.join('a', os.sep), os.getcwd()",
        "from xml import dom\nclass A:\n    n = dom.__name__\nresult = f'{A.n}{dom.__name__}'",
        "from math import e\nclass A:\n    def e(): return e\n    f = e\nresult = A.f()",
        "import errno\nmatch 1:\n    case errno.EPERM: result = 'matched'",
        "from math import pi as p\nresult = [p for p in (0, 1)], p",
        "from math import e\n__all__ = ['e']\nresult = globals()['e']",
        "from math import e\ntry: 1 / 0\nexcept Exception as e: result = str(e)",
    ],
)
def test_the_result_is_that_of_the_source(source):
    plain = {}
    exec(source, plain)
    assert run(source)[0]["result"] == plain["result"]
