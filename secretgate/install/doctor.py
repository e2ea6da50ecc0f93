"""Examines one host: are our hooks installed, would the host run them, and do they answer?"""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts.setup.base import MANAGED, USER, Problem, Setup
from secretgate.install.probe import probe
from secretgate.install.shared_copy import sharing_problems
from secretgate.inventory.report import InventoryReport, inventory_report
from secretgate.policy.enforcement import why_relaxed
from secretgate.rules.config import Config, config_texts
from secretgate.rules.enforcement import AUDIT
from secretgate.system import SecretgateError, describe
from secretgate.system.locations import Locations

_TRY_AGAIN = "correct that, and run secretgate doctor again"
_VERSION = re.compile(r"\d+\.\d+\.\d+")
_VERSION_TIMEOUT_SECONDS = 30


class Examination:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.version = _version(setup.program)

    def checks(self) -> Iterator[str | Problem]:
        """Each thing that is in order, and each problem."""
        setup = self.setup
        if self.version and _numbers(self.version) < _numbers(setup.tested_version):
            what = f"this is older than {setup.tested_version}, and may ignore some of our replies"
            yield Problem(what, f"upgrade {setup.title}", is_certain=False)
        try:
            yield from _installation(setup)
        except (SecretgateError, OSError) as error:
            yield Problem(describe(error), _TRY_AGAIN)


def config_checks(locations: Locations) -> Iterator[Problem]:
    """What in our own settings weakens the hooks of every host."""
    try:
        config = Config.of(locations, config_texts(locations))
    except (SecretgateError, OSError) as error:
        yield Problem(describe(error), _TRY_AGAIN)
        return
    for sentence in config.ignored:
        yield Problem(sentence, "remove that setting", is_certain=False)
    if why := why_relaxed(locations, config):
        is_audit = config.mode == AUDIT
        fix = 'remove mode = "audit" from the config' if is_audit else "run: secretgate resume"
        yield Problem(f"{why}, so secrets are only logged", fix)
    if not _can_write_in(locations.state):
        what = (
            f"{locations.state} cannot be written: secrets are still stopped, but nothing is "
            "logged or can be allowed, and the agent cannot save a file that it has seen masked"
        )
        fix = "make that folder writable, or set XDG_STATE_HOME to one that is"
        yield Problem(what, fix, is_certain=False)


def _can_write_in(folder: str) -> bool:
    nearest = next(path for path in (Path(folder), *Path(folder).parents) if os.path.lexists(path))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def project_inventory(locations: Locations) -> InventoryReport | None:
    """None while the config is broken, which `config_checks` reports."""
    try:
        config = Config.of(locations, config_texts(locations))
    except (SecretgateError, OSError):
        return None
    return inventory_report(locations, config)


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
            if not setup.is_from_first_release(scope):
                yield Problem(alteration, setup.reinstall(scope))
                continue
            what = "these entries are from version 0.1: they protect, but lack what is new"
            yield Problem(what, setup.reinstall(scope), is_certain=False)
        if scope == MANAGED:
            yield from sharing_problems(setup)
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
