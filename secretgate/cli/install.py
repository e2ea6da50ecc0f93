"""Set up the hooks in your coding agents.

Other settings, hooks and comments stay as they are, and a copy of the old file is kept.
Run it again after you move or upgrade secretgate.

scopes:
  user     all of your projects
  project  this project, in a file to commit; it runs the secretgate on each teammate's PATH
  local    this project, for you alone
  managed  every user of this machine, in the host's managed settings; run it as root

examples:
  secretgate install
  secretgate install claude --scope project
  sudo secretgate install claude codex --scope managed
"""

from __future__ import annotations

import argparse
import compileall
import contextlib
import os

from secretgate.hosts.setup.base import MANAGED, Setup
from secretgate.install.probe import probe
from secretgate.install.selection import add_arguments, for_each
from secretgate.install.shared_copy import sharing_problems
from secretgate.system import SecretgateError, printable
from secretgate.system.locations import PACKAGE
from secretgate.system.own_command import runnable


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    status = for_each(args, _install)
    if not status:
        print("Resuming an older conversation sends its secrets again.")
        print(runnable("  To see which, and to scrub them, run: secretgate exposure"))
    return status


def _install(setup: Setup, scope: str) -> None:
    if scope == MANAGED:
        os.umask(0o022)  # every user must be able to read what is made
    changed = setup.install(scope)
    backup = setup.backup(scope)
    state = "installed" if changed else "already installed"
    print(f"{setup.title}: {state} in {printable(str(setup.path(scope)))}")
    if changed and backup.exists():
        print(f"  The old file is kept as {printable(str(backup))}")
    compileall.compile_dir(PACKAGE, quiet=2)  # not every installer does, and calls would pay for it
    if fault := next((each.fault for each in probe(setup, scope) if each.fault), None):
        print(f"  Warning: a trial call failed: {fault}")
        print(runnable(f"  To find the cause, run: secretgate doctor {setup.name}"))
    print(runnable(f"  {setup.advice(scope)}"))
    with contextlib.suppress(SecretgateError, OSError):  # in a file that is not ours to read
        for problem in [*setup.warnings(), *(sharing_problems(setup) if scope == MANAGED else ())]:
            print(printable(f"  Note: {problem.what}. Fix: {runnable(problem.fix)}"))
