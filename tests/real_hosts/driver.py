"""Runs a real host, headless, against a scripted model on loopback, and records what it is sent."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple

import pytest

MASK = "[REDACTED:"
SUBTASK = "Do the subtask"  # the prompt of a subagent, by which the model knows one
MCP_SERVER = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
_TIMEOUT_SECONDS = 240
_CONTENT_TYPES = {True: "text/event-stream", False: "application/json"}


class Call(NamedTuple):
    name: str
    input: Any
    namespace: str | None = None


@dataclass
class Run:
    requests: list[str] = field(default_factory=list)  # every body that the model was sent
    results: dict[str, str] = field(default_factory=dict)  # by step, as the model got them
    screen: str = ""
    status: int = 0

    def saw(self, text):
        return any(json.dumps(text)[1:-1] in request for request in self.requests)


class Script:
    """One conversation's steps, by name. A step is a call, or makes one from the results so far."""

    def __init__(self, steps, run):
        self._steps = iter(steps.items())
        self._pending = None
        self._run = run

    def advance(self, result):
        """Take the last call's result, and give the next call or None."""
        if self._pending and result is not None:
            self._run.results[self._pending] = result
        self._pending, step = next(self._steps, (None, None))
        return step(self._run.results) if callable(step) else step


class Host:
    """A subclass speaks one host's protocol and knows its tools."""

    name: str
    program: str  # below node_modules
    home_folder = ""  # if it is not a dot and the name
    machine = None  # a Machine, if the host is to see other machine-wide settings

    def __init__(self, box):
        prefix = os.environ.get("SECRETGATE_TEST_HOSTS")
        self.binary = Path(prefix or "", "node_modules", self.program)
        if not prefix or not self.binary.exists():
            self.lacks(self.name)
        self.box = box
        self.folder = box.home / (self.home_folder or f".{self.name}")
        self.folder.mkdir(parents=True, exist_ok=True)
        (box.home / "tmp").mkdir(exist_ok=True)
        node = os.path.dirname(shutil.which("node"))
        self.env = box.env | {
            "PATH": os.pathsep.join([box.env["PATH"], node]),
            "SHELL": "/bin/bash",
            "TMPDIR": str(box.home / "tmp"),
            "NO_COLOR": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def lacks(self, program):
        required = os.environ.get("SECRETGATE_TEST_REQUIRE_HOSTS") == "1"
        (pytest.fail if required else pytest.skip)(f"no {program} in SECRETGATE_TEST_HOSTS")

    def install(self, *options):
        done = (self.machine or self.box).run("install", self.name, *options)
        assert done.returncode == 0 and "Warning" not in done.stdout, done.stdout + done.stderr

    def run(self, steps=None, *, prompt="go", subagent=None, resume=False, stdin="", **options):
        """One session. `options` go to `launch`."""
        run = Run()
        scripts = {False: Script(steps or {}, run), True: Script(subagent or {}, run)}
        with _model(self, scripts, run) as url:
            arguments, env = self.launch(url, prompt, resume, **options)
            run.status, run.screen = self._start(arguments, env, stdin)
        return run

    def _start(self, arguments, env, stdin):
        with subprocess.Popen(
            [*(self.machine.prefix if self.machine else ()), self.binary, *arguments],
            cwd=self.box.project,
            env=self.env | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                screen, _ = process.communicate(stdin, _TIMEOUT_SECONDS)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)  # the group that was started above
        return process.returncode, screen

    def launch(self, url, prompt, resume):
        """The arguments and variables of a session."""
        raise NotImplementedError

    def respond(self, path, request, scripts):
        """The model's answer: a list of streamed events, or one object."""
        raise NotImplementedError


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or json.dumps(block) for block in content or [])


@contextmanager
def _model(host, scripts, run):
    errors = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            run.requests.append(raw)
            try:
                answer = host.respond(self.path, json.loads(raw), scripts)
            except Exception as error:  # a broken step: raised again in the test's own thread
                errors.append(error)
                return self.send_error(400)
            streamed = isinstance(answer, list)
            body = ("".join(map(_event, answer)) if streamed else json.dumps(answer)).encode()
            self.send_response(200)
            self.send_header("Content-Type", _CONTENT_TYPES[streamed])
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
    if errors:
        raise errors[0]


def _event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
