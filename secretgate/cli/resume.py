"""End a pause. Agents cannot run this."""

from __future__ import annotations

import argparse

from secretgate.cli import CLEAN
from secretgate.policy import audit
from secretgate.policy.enforcement import end_pause, why_relaxed
from secretgate.rules.config import Config
from secretgate.system.locations import Locations


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: argparse.Namespace) -> int:
    locations = Locations()
    if end_pause(locations):
        audit.record_command(locations, "resume", {})
        print("The pause has ended.")
    else:
        print("There was no pause.")
    if cause := why_relaxed(locations, Config.load()):
        print(f"But {cause}, so it still blocks and masks nothing.")
    return CLEAN
