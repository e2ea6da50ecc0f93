"""Answer one hook event: JSON on stdin, the host's reply on stdout.

This is what the installed hooks run. An empty reply, {}, means no objection. To try it:

  echo '{"hook_event_name": "BeforeAgent", "prompt": "hello"}' | secretgate hook gemini
"""

from __future__ import annotations

import argparse

from secretgate.hook.entry import main
from secretgate.hosts import HOSTS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", choices=HOSTS, help="the host that the event is from")
    parser.add_argument("event", nargs="?", default="", help="its name, if the JSON has none")


def run(args: argparse.Namespace) -> int:
    main(args.host, args.event)
