"""Every use of a private API: the C halves of modules whose Python halves are slow to import.

`json` alone would double the cost of a hook call, and `regex` would triple it. The tests hold each
shortcut against its public route.
"""

import _imp
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os as os
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any
elif sys.platform == "win32":
    import os
else:
    import posix as os  # the system calls of `os`, without `os.path`


def environment() -> dict[str, str]:
    if "os" in sys.modules:  # `posix.environ` does not see later changes
        return dict(sys.modules["os"].environ)
    raw: Any = os.environ
    codec = sys.getfilesystemencoding(), "surrogateescape"
    return {name.decode(*codec): value.decode(*codec) for name, value in raw.items()}


def call_after(seconds: float, action: "Callable[[], None]") -> None:
    """A signal interrupts even a running pattern, and costs less than a thread."""
    if sys.platform == "win32":
        import _thread
        import time

        def wait() -> None:
            time.sleep(seconds)
            action()

        _thread.start_new_thread(wait, ())
    else:
        signal = sys.modules["_signal"]
        signal.signal(signal.SIGALRM, lambda *_: action())
        signal.setitimer(signal.ITIMER_REAL, seconds)


def checksum(data: bytes | memoryview) -> str:
    """A quick 64-bit hash that is the same in every process. It is no secret-keeping hash."""
    return _imp.source_hash(0, data).hex()


def digest(data: bytes, size: int, key: bytes = b"") -> str:
    """BLAKE2b, without the OpenSSL that `hashlib` loads."""
    from _blake2 import blake2b

    return blake2b(data, digest_size=size, key=key).hexdigest()


class _JsonOptions:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def parse_json(text: str) -> "Any":
    """`json.loads`."""
    try:
        from _json import make_scanner

        options: Any = _JsonOptions
        value, end = make_scanner(options)(text, 0)
        if not text[end:].strip(" \t\r\n"):
            return value
    except Exception:
        pass  # the public parser skips leading space and words the error
    import json

    return json.loads(text)


def format_json(value: object) -> str:
    """`json.dumps`."""
    from _json import encode_basestring_ascii

    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        pairs = [f"{format_json(key)}: {format_json(item)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join([format_json(item) for item in value]) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return repr(value).replace("inf", "Infinity").replace("nan", "NaN")


def find_extension(package: str, name: str) -> "ModuleSpec | None":
    """Locate a package's extension module without running the package."""
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import ExtensionFileLoader

    for folder in reversed(sys.path):  # site-packages comes last
        for suffix in _imp.extension_suffixes():
            path = f"{folder}/{package}/{name}{suffix}"
            if os.access(path, os.R_OK):
                loader = ExtensionFileLoader(f"{package}.{name}", path)
                return ModuleSpec(loader.name, loader, origin=path)
    return None


def extension(package: str, name: str) -> "Any":
    """`from package import name`, for an extension module, without running the package."""
    full_name = f"{package}.{name}"
    if full_name not in sys.modules:
        spec = None if package in sys.modules else find_extension(package, name)
        if spec is None:
            __import__(full_name)
        else:
            module = _imp.create_dynamic(spec)
            _imp.exec_dynamic(module)
            sys.modules[full_name] = module
    return sys.modules[full_name]


def bash_parser() -> "Any":
    """A tree-sitter parser.

    The binding imports `re` for queries and `enum` for logging, which takes half as long as
    starting Python. We use neither, so a process that has not loaded them gives it stand-ins.
    """
    stand_in: Any = type(sys)("stand_in")
    stand_in.compile = stand_in.IntEnum = lambda *args: None
    absent = [name for name in ("re", "enum") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(absent, stand_in))
    try:
        core = extension("tree_sitter", "_binding")
    except Exception:  # a release that wants more of them
        core = None
    for name in absent:
        del sys.modules[name]
    core = core or extension("tree_sitter", "_binding")
    return core.Parser(core.Language(extension("tree_sitter_bash", "_binding").language()))


def regex_program(source: str) -> "tuple[Any, ...]":
    """Compile a pattern to plain data that `marshal` can store."""
    import regex

    compiled: Any = regex.compile(source, regex.ASCII)
    return tuple(compiled._pickled_data)


def regex_from_program(program: "tuple[Any, ...]") -> "Any":
    return extension("regex", "_regex").compile(*program)


def re_program(source: str) -> "tuple[Any, ...] | None":
    """What `re.compile` hands to `_sre.compile` after the source."""
    import re
    import warnings

    if sys.version_info < (3, 11, 5) and re.search(r"\)(?:[*+?]|\{[\d,]+\})\+|\(\?>", source):
        return None  # these releases get a possessive repeat of a group wrong
    parser, compiler = vars(re)["_parser"], vars(re)["_compiler"]
    try:
        with warnings.catch_warnings(action="error"):
            parsed = parser.parse(source, re.ASCII)
            code = [int(step) for step in compiler._code(parsed, re.ASCII.value)]
    except Exception:
        return None
    state = parsed.state
    by_number = {number: name for name, number in state.groupdict.items()}
    names_in_order = tuple([by_number.get(number) for number in range(state.groups)])
    return int(state.flags), code, state.groups - 1, state.groupdict, names_in_order


def re_from_program(source: str, program: "tuple[Any, ...]") -> "Any":
    import _sre  # type: ignore[import-not-found]

    return _sre.compile(source, *program)
