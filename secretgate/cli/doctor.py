"""Check that the hooks are installed and would be obeyed, in this folder.

For each host: its version, whether our hooks are installed, trusted and enabled, and whether
another hook could undo a mask. Then a sample allow, deny, mask and failure go through the very
command that is installed. No model is called, and the samples stay out of the audit log.
A pause and audit mode count as problems: nothing is blocked or masked while they last.

It also lists your own secrets that the hooks know: their files and names, never a value.

Exit status: 0 all is well, 1 there is a problem (each comes with its fix), 2 doctor itself failed.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from secretgate import __version__
from secretgate.cli import CLEAN, FOUND
from secretgate.hosts.setup.base import Problem
from secretgate.install.doctor import Examination, config_checks, project_inventory
from secretgate.install.selection import add_arguments, choose, found
from secretgate.policy.write_back.events import repair_abandoned_files
from secretgate.system import printable
from secretgate.system.locations import Locations
from secretgate.system.own_command import runnable

_JSON_VERSION = 1


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser, scope=False)
    parser.add_argument("--json", action="store_true", help="print the report as one JSON object")


def run(args: argparse.Namespace) -> int:
    for notice in repair_abandoned_files(Locations()):
        print(notice, file=sys.stderr)
    return (_as_json if args.json else _as_text)(args.hosts)


def _as_text(names: list[str]) -> int:
    if not names and not found():
        _show_inventory()  # `scan` and `redact` use it without any host
    problems = 0
    for setup in choose(names):
        examination = Examination(setup)
        missing = "version unknown" if setup.program else "not on PATH"
        print(f"{setup.title} {examination.version or f'({missing})'}")
        problems += _show(examination.checks())
    _show_inventory()
    if checks := list(config_checks(Locations())):
        print("Config")
        problems += _show(checks)
    print(f"{problems or 'No'} problem{'s' * (problems != 1)} found.")
    return FOUND if problems else CLEAN


def _show_inventory() -> None:
    if inventory := project_inventory(Locations()):
        print("Your secrets")
        for needs_care, text in inventory.lines():
            print(f"  {'note' if needs_care else 'ok':8}{printable(runnable(text))}")


def _show(checks: Iterable[str | Problem]) -> int:
    """Print each check as it comes, and count the problems."""
    problems = 0
    for check in map(_record, checks):
        is_problem = check["status"] == "problem"
        problems += is_problem
        print(f"  {'PROBLEM' if is_problem else check['status']:8}{printable(check['text'])}")
        if check["fix"]:
            print(f"  {'':8}fix: {printable(check['fix'])}")
        sys.stdout.flush()
    return problems


def _as_json(names: list[str]) -> int:
    """A machine with no host gets a report too: a fleet's inventory needs one from each."""
    locations = Locations()
    hosts = [_host_record(Examination(setup)) for setup in (choose(names) if names else found())]
    checks = list(config_checks(locations))
    if not hosts:
        checks.append(Problem("no host was found", "install a coding agent, or name one"))
    general = _verdict(checks)
    is_ok = general["ok"] and all(host["ok"] for host in hosts)
    report = {"version": _JSON_VERSION, "secretgate": __version__, "project": locations.root}
    inventory = project_inventory(locations)
    general["inventory"] = asdict(inventory) if inventory else None
    print(json.dumps(report | general | {"ok": is_ok, "hosts": hosts}, indent=2))
    return CLEAN if is_ok else FOUND


def _host_record(examination: Examination) -> dict[str, Any]:
    setup = examination.setup
    host = {"name": setup.name, "title": setup.title, "version": examination.version}
    return host | {"scopes": setup.installed_scopes()} | _verdict(examination.checks())


def _verdict(checks: Iterable[str | Problem]) -> dict[str, Any]:
    records = [*map(_record, checks)]
    return {"ok": all(record["status"] != "problem" for record in records), "checks": records}


def _record(check: str | Problem) -> dict[str, Any]:
    if isinstance(check, str):
        return {"status": "ok", "text": check, "fix": None}
    return {
        "status": "problem" if check.is_certain else "note",
        "text": runnable(check.what),
        "fix": runnable(check.fix),
    }
