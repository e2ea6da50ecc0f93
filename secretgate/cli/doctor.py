"""Check that the hooks are installed and would be obeyed, in this folder.

For each host: its version, whether our hooks are installed, trusted and enabled, and whether
another hook could undo a mask. Then a sample allow, deny, mask and failure go through the very
command that is installed. No model is called, and the samples stay out of the audit log.

Exit status: 0 all is well, 1 there is a problem (each comes with its fix), 2 doctor itself failed.
"""

from __future__ import annotations

import argparse

from secretgate.cli import CLEAN, FOUND
from secretgate.install.doctor import examine
from secretgate.install.selection import add_arguments, choose
from secretgate.system import printable


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser, scope=False)


def run(args: argparse.Namespace) -> int:
    problems = 0
    for setup in choose(args.hosts):
        findings = examine(setup)
        print(next(findings))
        for finding in findings:
            if isinstance(finding, str):
                _show("ok", finding)
            else:
                _show("PROBLEM" if finding.is_certain else "note", finding.what)
                _show("", f"fix: {finding.fix}")
                problems += finding.is_certain
    print(f"{problems or 'No'} problem{'s' * (problems != 1)} found.")
    return FOUND if problems else CLEAN


def _show(label: str, text: str) -> None:
    print(f"  {label:8}{printable(text)}", flush=True)
