"""The command lines that hosts run, written for POSIX shells and for PowerShell."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from secretgate.system import SecretgateError, paths
from secretgate.system.locations import PACKAGE

_LIBRARIES = ("ahocorasick", "pathspec", "regex", "tree_sitter", "tree_sitter_bash")
_TOOL_CACHE = re.compile(
    r"/(archive|environments|builds)-v\d+/|/\.?caches?/pipx/|/pipx/\.?cache/", re.IGNORECASE
)
NOT_ON_PATH = "secretgate is not on your PATH, so nothing is checked."
_WARNING = {"systemMessage": NOT_ON_PATH}


def portable_words(host: str) -> list[str]:
    """The hook of whichever secretgate is on the PATH, for entries that a team commits."""
    return ["secretgate", "hook", host]


def launch_words(host: str) -> list[str]:
    """The hook of this very installation, as a program and its arguments."""
    if _is_disposable(Path(sys.prefix)):
        raise SecretgateError(
            f"this copy runs from a cache ({sys.prefix}), as with uvx or pipx run, and the hooks "
            "would break when it is cleaned. Install it with 'uv tool install' or 'pipx install'."
        )
    launcher = f"{PACKAGE}/hook/launch.py"
    return [paths.slashed(sys.executable), "-I", "-S", launcher, _library_folder(), host]


def _is_disposable(environment: Path) -> bool:
    tagged = any((folder / "CACHEDIR.TAG").exists() for folder in environment.parents)
    return tagged or bool(_TOOL_CACHE.search(environment.as_posix()))


def _library_folder() -> str:
    """The one folder, besides the package's own, that the launcher puts on `sys.path`."""
    folders = set()
    for name in _LIBRARIES:
        spec = find_spec(name)
        if not spec or not spec.origin:
            raise SecretgateError(f"the library {name} is missing; install secretgate again")
        folders.add(Path(spec.origin).parents[bool(spec.submodule_search_locations)].as_posix())
    others = folders - {paths.parent(PACKAGE)}
    if len(others) > 1:
        raise SecretgateError(
            f"secretgate's libraries are spread over {' and '.join(sorted(others))}; "
            "give it an environment of its own with 'uv tool install' or 'pipx install'"
        )
    return (others or folders).pop()


def posix_word(text: str) -> str:
    # Hosts paste in $NAME even between single quotes, so no name may follow a dollar sign.
    return shlex.quote(text).replace("$", "$''")


def powershell_word(text: str) -> str:
    quoted = "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
    return "(" + quoted.replace("$", "$'+'") + ")" if "$" in text else quoted


def posix_call(words: list[str]) -> str:
    """`secretgate-hook` starts faster than `secretgate hook`, but version 0.1 lacks it, and it
    cannot start from a path with a space. Only then is the input still there for a second try."""
    call = " ".join(map(posix_word, words))
    if words[:2] != ["secretgate", "hook"]:
        return call
    quick = " ".join(["secretgate-hook", *words[2:]])
    return f"{{ {quick} || case $? in 12[67]) {call};; *) (exit 2);; esac; }}"


def posix_watched(words: list[str], complaint: str) -> str:
    """Run a program, and turn any failure into a refusal."""
    return f"{posix_call(words)} || {{ echo {posix_word(complaint)}; exit 2; }}"


def posix_backed(words: list[str], reply: object) -> str:
    """Run a program, and give this reply in its place if it fails."""
    return f"{posix_call(words)} || printf %s {posix_word(json.dumps(reply))}"


def posix_checked(words: list[str], reply: object) -> str:
    """`posix_backed`, for a host that takes any output but one JSON object for approval."""
    relay = """case $r in '{'*'}') printf '%s\\n' "$r"; exit;; esac"""
    return f"r=$({posix_call(words)}) && {relay}; printf %s {posix_word(json.dumps(reply))}"


def powershell_checked(words: list[str], reply: object) -> str:
    call = " ".join(map(powershell_word, words))
    is_sound = """$LASTEXITCODE -eq 0 -and "$r" -like '{*}'"""
    relay = f"if ({is_sound}) {{ $r }} else {{ {powershell_word(json.dumps(reply))} }}"
    return f"try {{ $r = & {call} }} catch {{}}; {relay}; exit 0"


def posix_unwatched(words: list[str]) -> str:
    """Run a program, and keep quiet if it fails or is missing."""
    return f"{posix_call(words)} 2>/dev/null || true"


def powershell_unwatched(words: list[str]) -> str:
    return f"try {{ & {' '.join(map(powershell_word, words))} }} catch {{}}; exit 0"


def posix_replaced(words: list[str], complaint: str) -> str:
    """Become the launcher, which saves a process where the host itself refuses after a failure."""
    python, _, _, launcher, *_ = quoted = [posix_word(word) for word in words]
    present = f"[ -x {python} ] && [ -f {launcher} ]"
    return f"{present} && exec {' '.join(quoted)}; echo {posix_word(complaint)} >&2; exit 2"


def powershell_watched(words: list[str], complaint: str, stream: str) -> str:
    """`posix_watched` for PowerShell, which leaves $LASTEXITCODE unset if nothing was started."""
    refusal = f"[Console]::{stream}.WriteLine({powershell_word(complaint)}); exit 2"
    call = " ".join(map(powershell_word, words))
    return f"try {{ & {call} }} catch {{}}; if ($LASTEXITCODE -ne 0) {{ {refusal} }}"


def posix_if_on_path(command: str, *, warn: bool, warning: object = _WARNING) -> str:
    absent = f"{{ echo {posix_word(json.dumps(warning))}; exit 0; }}" if warn else "exit 0"
    return f"command -v secretgate >/dev/null || {absent}; {command}"


def powershell_if_on_path(command: str, *, warn: bool, warning: object = _WARNING) -> str:
    absent = f"{powershell_word(json.dumps(warning))}; exit 0" if warn else "exit 0"
    return f"if (-not (Get-Command secretgate -ErrorAction Ignore)) {{ {absent} }}; {command}"


def either_shell(posix: str, powershell: str) -> str:
    """One line for both shells: they end the first string at different quotes, and so each takes
    the other's half for a comment."""
    return f'echo "\\" <#" >/dev/null; {posix}; exit #> | Out-Null; {powershell}'


def powershell() -> list[str]:
    program = shutil.which("pwsh") or "powershell"
    return [program, "-NoProfile", "-NonInteractive", "-Command"]
