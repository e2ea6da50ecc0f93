"""Tries the output filter on the installed Codex, whose use of snapshots is not documented."""

from __future__ import annotations

import random
import shlex
import tempfile
import time
from pathlib import Path

from secretgate.engine.masks import MASK_START
from secretgate.hosts.codex import app_server
from secretgate.hosts.codex.snapshot_text import add_filter
from secretgate.hosts.codex.snapshots import SNAPSHOT_SECONDS
from secretgate.rules.samples import expand
from secretgate.system.locations import Locations

_STATUS = 3
# A provider that is nowhere, so that not even a list of models is fetched.
_NO_MODEL = (
    'model_provider="none"',
    'model_providers.none={name="none", base_url="none:", wire_api="responses"}',
)


def filter_fault(program: str, locations: Locations) -> str | None:
    """Run a command that prints a made-up token, in a Codex that has a home of its own and no
    hooks. Return what went wrong."""
    token = expand("ghp_{alnum:36}", random.Random())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        Path(home, "sample").write_text(f"{token}\n")
        command = f"cat {shlex.quote(home)}/sample; exit {_STATUS}"
        env = {**locations.env, "CODEX_HOME": home}
        try:
            with app_server.started(program, home, *_NO_MODEL, env=env) as server:
                thread = server.ask("thread/start", {"cwd": home})["thread"]["id"]
                if not (snapshot := _awaited_snapshot(Path(home))):
                    return "Codex saved no shell snapshot"
                add_filter(str(snapshot), "", locations)
                server.ask("thread/shellCommand", {"threadId": thread, "command": command})
                done = (m["params"] for m in server.messages if m.get("method") == "item/completed")
                item = next(d["item"] for d in done if d["item"]["type"] == "commandExecution")
        except app_server.NO_ANSWER:
            return "Codex did not run the trial command"
    output = item.get("aggregatedOutput") or ""
    if token in output or MASK_START not in output:
        return "the trial command's output was not masked"
    return None if item.get("exitCode") == _STATUS else "the trial command lost its exit status"


def _awaited_snapshot(home: Path) -> Path | None:
    deadline = time.monotonic() + SNAPSHOT_SECONDS
    while not (found := next(home.glob("shell_snapshots/*.sh"), None)):
        if time.monotonic() > deadline:
            break
        time.sleep(0.02)
    return found
