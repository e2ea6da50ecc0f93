"""Asks Codex itself, through its app server, what only it can say. No model is called."""

from __future__ import annotations

import json
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from secretgate import __version__
from secretgate.hosts import Json

NO_ANSWER = (OSError, ValueError, LookupError, StopIteration)
_TIMEOUT_SECONDS = 20
_OFFLINE = ("features.plugins=false", "features.apps=false", "analytics.enabled=false")


class AppServer:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self._requests = process.stdin
        self.messages: Iterator[Json] = map(json.loads, process.stdout)

    def send(self, message: Json) -> None:
        print(json.dumps(message), file=self._requests, flush=True)

    def ask(self, method: str, params: Json) -> Json:
        self.send({"id": method, "method": method, "params": params})
        result: Json = next(m for m in self.messages if m.get("id") == method)["result"]
        return result


@contextmanager
def started(
    program: str, folder: str, *settings: str, env: Mapping[str, str] | None = None
) -> Iterator[AppServer]:
    """Raises one of `NO_ANSWER` where Codex fails or falls silent."""
    options = [word for setting in (*_OFFLINE, *settings) for word in ("--config", setting)]
    with subprocess.Popen(
        [program, *options, "app-server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=folder,
        env=env,
        encoding="utf-8",
    ) as process:
        deadline = threading.Timer(_TIMEOUT_SECONDS, process.terminate)
        deadline.daemon = True
        deadline.start()
        server = AppServer(process)
        server.ask("initialize", {"clientInfo": {"name": "secretgate", "version": __version__}})
        server.send({"method": "initialized"})
        yield server


def list_hooks(program: str, folder: str) -> list[Json] | None:
    """The hooks that it would run, and whether their approval holds. None if it does not say."""
    try:
        with started(program, folder) as server:
            hooks: list[Json] = server.ask("hooks/list", {"cwds": [folder]})["data"][0]["hooks"]
            return hooks
    except NO_ANSWER:
        return None
