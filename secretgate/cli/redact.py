"""Copy stdin to stdout with each secret masked. Every other byte passes unchanged."""

import sys
from argparse import ArgumentParser, Namespace

from secretgate.cli import CLEAN
from secretgate.engine.masks import apply_masks
from secretgate.engine.scan import Engine
from secretgate.policy.tags import Tags
from secretgate.rules.config import Config, config_texts
from secretgate.system import files, paths
from secretgate.system.places import Places


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--path", metavar="NAME", help="what kind of file the text is")


def run(args: Namespace) -> int:
    places = Places()
    config = Config.of(places, config_texts(places))
    engine, tags = Engine(config, disabled=config.user_disabled_rules), Tags(places)
    data = sys.stdin.buffer.read()
    text, allowed = files.decode(data), tags.allowed()
    findings = engine.scan(text, args.path and paths.slashed(args.path))
    findings = [f for f in findings if tags.tag(f.value(text)) not in allowed]
    masked = apply_masks(text, findings, tags.tag)
    sys.stdout.buffer.write(files.encode(masked, files.encoding_of(data)))
    return CLEAN
