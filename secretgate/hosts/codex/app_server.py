"""Asks Codex itself which hooks it would run: only it can say whether an approval still holds."""

from __future__ import annotations

import json
import subprocess
import threading

from secretgate import __version__
from secretgate.hosts import Json

_TIMEOUT_SECONDS = 20
_OFFLINE = ("features.plugins=false", "features.apps=false", "analytics.enabled=false")


def list_hooks(program: str, folder: str) -> list[Json] | None:
    """None if Codex gives no answer."""
    client = {"clientInfo": {"name": "secretgate", "version": __version__}}
    requests = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    options = [word for setting in _OFFLINE for word in ("--config", setting)]
    try:
        with subprocess.Popen(
            [program, *options, "app-server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            encoding="utf-8",
        ) as server:
            assert server.stdin and server.stdout
            deadline = threading.Timer(_TIMEOUT_SECONDS, server.terminate)
            deadline.daemon = True
            deadline.start()
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            answers = (reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            hooks: list[Json] = next(answers)["result"]["data"][0]["hooks"]
            return hooks
    except (OSError, ValueError, LookupError, StopIteration):
        return None
