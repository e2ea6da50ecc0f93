"""Stop blocking and masking for a while, in all your projects. Agents cannot run this.

What would have been stopped is logged. Masks still never reach a file, what was masked earlier in
a conversation stays masked, and the agent still cannot switch secretgate off.
"""

from __future__ import annotations

import argparse

from secretgate.cli import CLEAN
from secretgate.policy import audit
from secretgate.policy.enforcement import LONGEST_PAUSE, start_pause
from secretgate.rules.config import system_forbids
from secretgate.rules.enforcement import PAUSE
from secretgate.system import SecretgateError
from secretgate.system.durations import local_time, parse_duration
from secretgate.system.locations import Locations
from secretgate.system.own_command import runnable

_LIMIT = f"{LONGEST_PAUSE // 3600}h"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("duration", metavar="DURATION", help=f"such as 10m or 2h; at most {_LIMIT}")


def run(args: argparse.Namespace) -> int:
    locations, seconds = Locations(), parse_duration(args.duration)
    if system_forbids(locations, PAUSE):
        raise SecretgateError(f"{locations.system_config} forbids a pause")
    if seconds > LONGEST_PAUSE:
        raise SecretgateError(f"a pause lasts at most {_LIMIT}")
    end = start_pause(locations, seconds)
    audit.record_command(locations, PAUSE, {"seconds": seconds})
    print(f"Paused until {local_time(end)}: secrets now reach the model unmasked.")
    print(runnable("To end it sooner: secretgate resume"))
    return CLEAN
