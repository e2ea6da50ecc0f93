"""Answer one hook event: JSON on stdin, the host's reply on stdout.

This is what the installed hooks run. An empty reply, {}, means no objection. To try it:

  echo '{"hook_event_name": "BeforeAgent", "prompt": "hello"}' | secretgate hook gemini
"""

from __future__ import annotations

import argparse

from secretgate.hook.entry import main
from secretgate.hosts import HOSTS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", choices=HOSTS)
    parser.add_argument("event", nargs="?", default="", help="for a payload that does not name it")


def run(args: argparse.Namespace) -> int:
    main(args.host, args.event)
