"""The hosts that can be set up, and how a command line chooses among them."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable

from secretgate.hosts import HOSTS, module_of
from secretgate.hosts.setup.base import MANAGED, SCOPES, USER, Setup
from secretgate.system import SecretgateError, describe, printable
from secretgate.system.locations import Locations

SETUPS: dict[str, type[Setup]] = {name: module_of(name, "install").SETUP for name in HOSTS}


def add_arguments(parser: argparse.ArgumentParser, *, scope: bool = True) -> None:
    named = (f"{name} ({setup.host.title})" for name, setup in SETUPS.items())
    hosts = f"{', '.join(named)}; default: every host found"
    parser.add_argument("hosts", nargs="*", metavar="HOST", help=hosts)
    if scope:
        limits = "".join(map(_hosts_with, SCOPES))
        parser.add_argument("--scope", choices=SCOPES, default=USER, help=f"default: user{limits}")


def _hosts_with(scope: str) -> str:
    names = [name for name, setup in SETUPS.items() if scope in setup.scopes]
    return f"; {scope}: {', '.join(names)} only" if len(names) < len(SETUPS) else ""


def choose(names: list[str], scope: str = USER) -> list[Setup]:
    """The named hosts, installed or not; or else each one found that has this scope."""
    locations = Locations()
    if unknown := [name for name in names if name not in SETUPS]:
        raise SecretgateError(f"unknown host {unknown[0]!r}; choose from {', '.join(SETUPS)}")
    if names:
        return [SETUPS[name](locations) for name in dict.fromkeys(names)]
    if setups := found(scope):
        return setups
    offered = (name for name, setup in SETUPS.items() if scope in setup.scopes)
    raise SecretgateError(f"no host found; name one of {', '.join(offered)}")


def found(scope: str = USER) -> list[Setup]:
    setups = (setup(Locations()) for setup in SETUPS.values() if scope in setup.scopes)
    return [setup for setup in setups if setup.is_found]


def for_each(args: argparse.Namespace, action: Callable[[Setup, str], None]) -> int:
    """Act on each chosen host, even if another fails. Returns the exit status."""
    status = 0
    for setup in choose(args.hosts, args.scope):
        try:
            setup.check_scope(args.scope)
            action(setup, args.scope)
        except BrokenPipeError:
            raise
        except (SecretgateError, OSError) as error:
            needs_root = args.scope == MANAGED and isinstance(error, PermissionError)
            cause = (
                printable(describe(error)) + "; managed scope needs an administrator" * needs_root
            )
            print(f"secretgate: {setup.title}: {cause}", file=sys.stderr)
            status = 2
    return status
