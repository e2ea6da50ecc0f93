"""The hosts that can be set up, and how a command line chooses among them."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable

from secretgate.install.claude import Claude
from secretgate.install.codex import Codex
from secretgate.install.gemini import Gemini
from secretgate.install.setup import SCOPES, USER, Setup
from secretgate.system import SecretgateError, describe, printable
from secretgate.system.locations import Locations

SETUPS: dict[str, type[Setup]] = {setup.name: setup for setup in (Gemini, Claude, Codex)}


def add_arguments(parser: argparse.ArgumentParser, *, scope: bool = True) -> None:
    hosts = f"{', '.join(SETUPS)} (default: every host found)"
    parser.add_argument("hosts", nargs="*", metavar="HOST", help=hosts)
    if scope:
        parser.add_argument("--scope", choices=SCOPES, default=USER, help="default: user")


def choose(names: list[str], scope: str = USER) -> list[Setup]:
    """The named hosts, installed or not; or else each one found that has this scope."""
    locations = Locations()
    if unknown := [name for name in names if name not in SETUPS]:
        raise SecretgateError(f"unknown host {unknown[0]!r}; choose from {', '.join(SETUPS)}")
    if names:
        return [SETUPS[name](locations) for name in dict.fromkeys(names)]
    setups = [setup(locations) for setup in SETUPS.values() if scope in setup.scopes]
    if found := [setup for setup in setups if setup.is_found]:
        return found
    raise SecretgateError(f"no host found; name one of {', '.join(s.name for s in setups)}")


def for_each(args: argparse.Namespace, action: Callable[[Setup, str], None]) -> int:
    """Act on each chosen host, even if another fails. Returns the exit status."""
    status = 0
    for setup in choose(args.hosts, args.scope):
        try:
            action(setup, args.scope)
        except BrokenPipeError:
            raise
        except (SecretgateError, OSError) as error:
            print(f"secretgate: {setup.title}: {printable(describe(error))}", file=sys.stderr)
            status = 2
    return status
