"""Examines one host: are our hooks installed, would the host run them, and do they answer?"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator

from secretgate.install.probe import probe
from secretgate.install.settings import Json
from secretgate.install.setup import USER, Problem, Setup
from secretgate.system import SecretgateError, describe

_START = ("command", "args")
_VERSION = re.compile(r"\d+\.\d+\.\d+")
_VERSION_TIMEOUT_SECONDS = 30


def examine(setup: Setup) -> Iterator[str | Problem]:
    """A heading, then each thing that is in order and each problem."""
    version = _version(setup.program)
    missing = "version unknown" if setup.program else "not on PATH"
    yield f"{setup.title} {version or f'({missing})'}"
    if version and _numbers(version) < _numbers(setup.tested_version):
        what = f"this is older than {setup.tested_version}, and may ignore some of our replies"
        yield Problem(what, f"upgrade {setup.title}", is_certain=False)
    try:
        yield from _installation(setup)
    except (SecretgateError, OSError) as error:
        yield Problem(describe(error), "correct that, and run secretgate doctor again")


def _installation(setup: Setup) -> Iterator[str | Problem]:
    installed = setup.installed_scopes()
    if not installed:
        for scope in filter(setup.applies, setup.scopes):
            setup.entries(scope)  # a file that cannot be read may be the cause
        yield Problem("the hooks are not installed", setup.reinstall(USER))
        return
    for scope in installed:
        yield f"installed ({scope}): {setup.path(scope)}"
        if altered := _altered_events(setup, scope):
            what = f"the entries for {', '.join(altered)} are missing or were changed"
            yield Problem(what, setup.reinstall(scope))
            continue
        for trial in probe(setup, scope):
            if trial.fault:
                fix = f"correct the cause that it names, or else {setup.reinstall(scope)}"
                yield Problem(f"live {trial.name}: {trial.fault}", fix)
            else:
                yield f"live {trial.name} ({trial.milliseconds:.0f} ms)"
    problems = list(setup.problems(installed))
    yield from problems
    if not problems:
        yield "trusted and enabled; no other hook could undo a mask"


def _altered_events(setup: Setup, scope: str) -> list[str]:
    """The user's own entries may start another copy of secretgate: the live calls judge that.

    Those in a project may have come with a clone, so we run them only if they are what we write.
    """

    def frame(group: Json, handler: Json) -> object:
        fixed = {key: item for key, item in handler.items() if scope != USER or key not in _START}
        return group.get("matcher"), fixed

    ours = [entry for entry in setup.entries(scope) if entry.is_ours]
    return [
        event
        for event, group in setup.groups(scope).items()
        if [frame(entry.group, entry.handler) for entry in ours if entry.event == event]
        != [frame(group, *group["hooks"])]
    ]


def _version(program: str | None) -> str | None:
    if not program:
        return None
    try:
        printed = subprocess.check_output(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_VERSION_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    found = _VERSION.search(printed.decode(errors="replace"))
    return found[0] if found else None


def _numbers(version: str) -> list[int]:
    return [*map(int, version.split("."))]
