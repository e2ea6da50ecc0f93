"""Copy stdin to stdout with each secret masked. Every other byte passes unchanged.

  tail -f app.log | secretgate redact
  secretgate redact --path .env < .env

Your own secrets, as `secretgate doctor` lists them, are masked even in pieces.
Each line is shown as soon as it is complete. Pragmas, the baseline and the project's config do
not lift a mask; `secretgate allow` and `disabled_rules` in your own config do.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from secretgate.cli import CLEAN
from secretgate.engine.detector import Detector
from secretgate.engine.finding import Finding
from secretgate.inventory import Inventory
from secretgate.policy import audit
from secretgate.policy.allows import Allows
from secretgate.policy.confidence import SHOW
from secretgate.policy.redactor import Redactor, redacted
from secretgate.policy.tags import Tags
from secretgate.policy.verdict import MOST_DESCRIBED, Verdict
from secretgate.rules.config import Config, config_texts
from secretgate.scan.byte_detector import ByteDetector
from secretgate.scan.excerpts import mask_of
from secretgate.system import files, paths
from secretgate.system.locations import Locations


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--path",
        metavar="NAME",
        type=paths.slashed,
        help="the file that the text comes from, which says what kind of text it is",
    )


def run(args: Namespace) -> int:
    locations = Locations()
    config, tags = Config.of(locations, config_texts(locations)), Tags(locations)
    inventory = Inventory(locations, config)
    inventory.discover()
    inventory.consider([paths.absolute(args.path)] if args.path else [])
    known = inventory.known(masking=True)
    detector = ByteDetector(
        Detector(config, known=known, disabled=config.user_disabled_rules, masking=True)
    )
    allowed, logged = Allows(locations).shown(), set[str]()

    def mask(finding: Finding, text: str) -> str | None:
        tag = tags.tag(finding.value(text))
        if tag in allowed:
            return None
        if tag not in logged and len(logged) < MOST_DESCRIBED:  # `allow` looks its ids up there
            logged.add(tag)
            about = {"tool": "redact", "rule": finding.rule, "tag": tag, "id": tag}
            audit.record_command(locations, Verdict.MASK, about | {"permission": SHOW})
        return mask_of(finding, text, tags.tag)

    redactor = Redactor(lambda text: detector.scan(files.encode(text), args.path)[1], mask)
    for data in redacted(files.stdin().fileno(), redactor):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    return CLEAN
