"""Let something through that the hooks blocked or masked. Agents cannot run this.

The ID is in the message that you were shown, and in `secretgate log`. A value stays allowed in this
project until you revoke it; a refused command or edit is let through once.
"""

from __future__ import annotations

import argparse
import re

from secretgate.cli import CLEAN
from secretgate.policy.tags import Tags
from secretgate.system import SecretgateError, printable
from secretgate.system.locations import Locations


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="an id, or a whole mask")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--revoke", action="store_true", help="withdraw these ids")
    mode.add_argument("--list", action="store_true", help="show the ids allowed in this project")


def run(args: argparse.Namespace) -> int:
    locations = Locations()
    tags, project = Tags(locations), printable(locations.root)
    if args.list == bool(args.ids):
        raise SecretgateError("give either one or more ids, or --list")
    if args.list:
        print("\n".join(sorted(tags.allowed())) or f"Nothing is allowed in {project}.")
    for tag in [parse_tag(given) for given in args.ids]:
        if not args.revoke:
            tags.allow(tag)
            print(f"Allowed {tag} in {project}. To undo: secretgate allow --revoke {tag}")
        elif tags.revoke(tag):
            print(f"Revoked {tag}.")
        else:
            raise SecretgateError(f"{tag} is not allowed in {project}")
    return CLEAN


def parse_tag(given: str) -> str:
    match = re.fullmatch(r"(?:\[redacted:[\w.-]+:)?([0-9a-f]{8})\]?", given.strip().lower())
    if not match:  # not quoted back: it may be the secret itself
        raise SecretgateError("an id is the 8 hex digits that end a mask or a refusal")
    return match[1]
