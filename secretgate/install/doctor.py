"""Examines one host: are our hooks installed, would the host run them, and do they answer?"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator

from secretgate.hosts.setup.base import USER, Problem, Setup
from secretgate.install.probe import probe
from secretgate.system import SecretgateError, describe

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
            setup.is_installed(scope)  # a file that cannot be read may be the cause
        yield Problem("the hooks are not installed", setup.reinstall(USER))
        return
    for scope in installed:
        yield f"installed ({scope}): {setup.path(scope)}"
        if alteration := setup.alteration(scope):
            yield Problem(alteration, setup.reinstall(scope))
            continue
        for trial in probe(setup, scope):
            if trial.fault:
                fix = f"correct the cause that it names, or else {setup.reinstall(scope)}"
                yield Problem(f"live {trial.name}: {trial.fault}", fix)
            else:
                yield f"live {trial.name} ({trial.milliseconds:.0f} ms)"
    yield from setup.host_trials()
    problems = list(setup.problems(installed))
    yield from problems
    if not problems:
        yield "trusted and enabled; no other hook could undo a mask"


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
