"""Plays the host: sends sample events through the very commands that are installed."""

from __future__ import annotations

import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from typing import NamedTuple

from secretgate.engine.masks import MASK_START
from secretgate.hosts import Json
from secretgate.hosts.setup.base import MANAGED, TIMEOUT_SECONDS, Sample, Setup
from secretgate.rules.samples import expand
from secretgate.system import describe, paths, printable


class Probe(NamedTuple):
    name: str
    milliseconds: float
    fault: str | None


class _Reply(NamedTuple):
    status: int
    text: str
    fields: Json | None  # None unless the output is one JSON object
    milliseconds: float

    def refuses(self, setup: Setup) -> bool:
        if self.fields is None:
            return self.status == 2 and bool(self.text)
        return setup.is_refusal(self.fields)

    def judged(self, name: str, passed: bool, expected: str) -> Probe:
        got = printable(self.text[:400]) or "nothing"
        fault = f"expected {expected}, got {got} (exit status {self.status})"
        return Probe(name, self.milliseconds, None if passed else fault)


def probe(setup: Setup, scope: str) -> Iterator[Probe]:
    """An allow, a deny, a mask and a failure. They also fill the cache."""
    secret = expand("glpat-{alnum:20}", random.Random(0))
    # A state folder of their own keeps the samples out of the audit log.
    with tempfile.TemporaryDirectory() as state:

        def send(command: str, output: str | None = None, cut: int | None = None) -> _Reply:
            sample = setup.shell_sample(scope, command, output)
            if scope == MANAGED and not paths.WINDOWS and os.geteuid() == 0:
                # Under sudo the home may be the user's, who could not replace root's files there.
                sample = sample._replace(env=sample.env | {"HOME": state, "XDG_CACHE_HOME": state})
            return _run(setup, sample, json.dumps(sample.payload)[:cut], state)

        send("ls")  # the first call may have to compile the rules
        reply = send("ls")
        yield reply.judged("allow", reply.fields == {} and reply.status == 0, "no objection")
        reply = send(f"echo {secret} > sample.txt")
        yield reply.judged("deny", reply.refuses(setup), "a refusal")
        reply = send("ls", f"key {secret}\n")
        masked = bool(reply.fields) and MASK_START in reply.text and secret not in reply.text
        yield reply.judged("mask", masked, "masked output")
        reply = send("ls", cut=-5)
        yield reply.judged("failure", reply.refuses(setup), "a refusal")


def _run(setup: Setup, sample: Sample, stdin: str, state: str) -> _Reply:
    env = {**setup.locations.env, **sample.env, "XDG_STATE_HOME": state}
    started = time.perf_counter()
    try:
        done = subprocess.run(
            sample.argv,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=setup.locations.root,
            env=env,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return _Reply(-1, "a timeout", None, TIMEOUT_SECONDS * 1000)
    except OSError as error:
        return _Reply(-1, describe(error), None, 0)
    milliseconds = (time.perf_counter() - started) * 1000
    try:
        fields = json.loads(done.stdout or ("" if done.returncode else "{}"))
    except ValueError:
        fields = None
    text = done.stdout.strip() or done.stderr.strip()
    return _Reply(done.returncode, text, fields if isinstance(fields, dict) else None, milliseconds)
