"""Move a hard-coded secret to a git-ignored dotenv file, without showing it.

  secretgate move app.py 1a2b3c4d --name API_TOKEN --expression 'os.environ["API_TOKEN"]'

The expression takes the place of the whole string, quotes and all. An interpolation, such as
${NAME}, takes the place of the secret alone, inside its string. Where the program would then
get another value, or the file would not be valid, nothing is changed.
"""

from __future__ import annotations

import argparse

from secretgate.cli import CLEAN
from secretgate.cli.allow import parse_tag
from secretgate.hosts import CATALOG
from secretgate.policy.move import move_secret
from secretgate.policy.project import Project
from secretgate.system import paths
from secretgate.system.locations import Locations


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file that holds the secret")
    parser.add_argument("tag", metavar="TAG", help="the last part of the secret's mask")
    parser.add_argument("--name", required=True, help="the variable to keep it in")
    parser.add_argument("--expression", required=True, metavar="CODE", help="what reads it back")
    parser.add_argument(
        "--to", metavar="DOTENV", help="the dotenv file (default: the project's .env)"
    )
    parser.add_argument(
        "--expands", action="store_true", help="the program expands ${NAME} in this settings file"
    )


def run(args: argparse.Namespace) -> int:
    project = Project(Locations(), CATALOG)
    project.load_config()
    source = paths.absolute(args.file)
    dotenv = paths.lexical(args.to or f"{project.locations.root}/.env", paths.absolute("."))
    tag = parse_tag(args.tag)
    count = move_secret(
        project, source, tag, args.name, args.expression, dotenv, is_expanded=args.expands
    )
    print(
        f"Moved the value to {args.name} in {project.shown(dotenv)}, which git ignores, and put "
        f"the expression in {count} place{'s' * (count > 1)} in {project.shown(source)}. "
        "Make sure that the program loads that file and imports what the expression needs."
    )
    return CLEAN
