"""Remove the hooks from your coding agents.

Only secretgate's entries go. A settings file that has not changed since `install` comes back byte
for byte. Your config, audit log and allowed values stay.

examples:
  secretgate uninstall
  secretgate uninstall claude --scope project
"""

from __future__ import annotations

import argparse
import sys

from secretgate.hosts.setup.base import Setup
from secretgate.install.selection import add_arguments, for_each
from secretgate.policy.write_back.events import repair_abandoned_files
from secretgate.system import printable
from secretgate.system.locations import Locations
from secretgate.system.own_command import runnable


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    for notice in repair_abandoned_files(Locations()):
        print(notice, file=sys.stderr)
    return for_each(args, _uninstall)


def _uninstall(setup: Setup, scope: str) -> None:
    path = printable(str(setup.path(scope)))
    if setup.uninstall(scope):
        print(f"{setup.title}: removed from {path}\n  Sessions that are running keep the hooks.")
    else:
        print(f"{setup.title}: not installed in {path}")
    for other in setup.installed_scopes():
        print(runnable(f"  Still installed: secretgate uninstall {setup.name} --scope {other}"))
