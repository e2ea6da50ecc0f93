"""One event in, one reply out. Hosts take a crash or a time-out for approval, so neither shows."""

from __future__ import annotations

import gc
import os
import sys
import threading
import time
from typing import NoReturn

from secretgate import hosts
from secretgate.hosts import Json
from secretgate.policy.audit import record
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Hit, Verdict
from secretgate.startup import fast_json
from secretgate.startup.process import call_after
from secretgate.system import SecretgateError, describe, files
from secretgate.system.locations import Locations
from secretgate.system.reinstall import import_failure

MAX_PAYLOAD_BYTES = 64 << 20
_PIECE_BYTES = 64 << 10
_LONGEST_WORD = 16
DEADLINE_SECONDS = 20  # the installed entries give the host's own time-out as 60


class _Exchange:
    def __init__(self, host_name: str, event: str) -> None:
        self.started = time.monotonic()
        self.host_name = host_name
        self.host = hosts.adapter(host_name)
        # For a host whose payloads do not name their event, the command line does.
        self.named: Json = {"hook_event_name": event} if event else {}
        self.head = b""
        self.payload: Json = {}
        self.gate: Gate | None = None
        self._replying = threading.Lock()

    def answer(self) -> NoReturn:
        try:
            self.payload = self.named | self._read_payload()
            if (sender := hosts.sender(self.host_name, self.payload)) != self.host_name:
                self.host_name, self.host = sender, hosts.adapter(sender)
            self.payload = hosts.description(sender).standardized(self.payload)
            locations = Locations(self.host.start_folder(self.payload))
            session = hosts.session(self.host_name, self.payload, locations)
            self.gate = Gate(locations, hosts.CATALOG, session)
            self.gate.repair_files()
            if hasattr(self.host, "catch_up"):
                self.host.catch_up(self.payload, self.gate)
            is_closing = self.payload.get("hook_event_name") in session.host.closing_events
            answer = {} if is_closing else self.host.answer(self.payload, self.gate)
            if (key := session.host.notice_key) and (notices := self.gate.notices):
                answer[key] = "\n".join(filter(None, [*notices, answer.get(key)]))
            reply = session.host.written(answer)
        except ImportError as error:
            self.fail(import_failure(error.name or "", [self.host_name]))
        except BaseException as error:
            self.fail(describe(error))
        self._finish(reply, 0, self.gate.verdicts)

    def time_out(self) -> None:
        if not self._replying.locked():
            self.fail(f"the check took longer than its limit of {DEADLINE_SECONDS} seconds")

    def fail(self, cause: str) -> NoReturn:
        text = f"secretgate could not check this, so it was held back: {cause}"
        verdict = Verdict(Verdict.FAILURE, text, text, [Hit("failure")])
        try:
            payload = self.payload or self.named | _salvage(self.head)
            # Refusing the end of a turn would make the agent go on, for ever.
            description = hosts.description(self.host_name)
            is_closing = payload.get("hook_event_name") in description.closing_events
            reply, status = ({}, 0) if is_closing else self.host.refuse(payload, verdict)
            written = description.written(reply)
        except Exception:
            written, status = "", 2
        if status:
            print(text, file=sys.stderr, flush=True)
        self._finish(written, status, [verdict])

    def _read_payload(self) -> Json:
        data = _read_stdin()
        self.head = data[:4096]
        if len(data) > MAX_PAYLOAD_BYTES:
            raise SecretgateError(f"the input is over the limit of {MAX_PAYLOAD_BYTES >> 20} MB")
        text = files.decode(data).removeprefix("\ufeff")
        del data  # its memory serves the parser
        try:
            payload = fast_json.loads(text)
        except RecursionError:
            raise SecretgateError("the hook's input is nested too deeply") from None
        except ValueError:
            problem = "is cut short or is not JSON" if text.strip() else "is empty"
            raise SecretgateError(f"the hook's input {problem}") from None
        if not isinstance(payload, dict):
            raise SecretgateError("the hook's input is not a JSON object")
        return payload

    def _finish(self, reply: str, status: int, verdicts: list[Verdict]) -> NoReturn:
        self._replying.acquire()  # never released: the deadline and the answer may race
        try:
            with open(1, "wb", closefd=False) as stdout:
                stdout.write(reply.encode() + b"\n")
        except OSError:
            status = 2
        try:
            if verdicts:
                locations = self.gate.locations if self.gate else Locations()
                key = hosts.description(self.host_name).tool_key
                tool = self.payload.get(key) or self.payload.get("hook_event_name")
                name = self._safe_name(tool[:4096]) if isinstance(tool, str) else ""
                record(locations, self.host_name, name, verdicts, self.started)
        finally:
            os._exit(status)  # a clean shutdown would cost as much as the whole check

    def _safe_name(self, tool: str) -> str:
        """The model chooses a tool's name, so even that can hold a secret."""
        if all(len(word) <= _LONGEST_WORD and word.isalpha() for word in tool.split("_") if word):
            return tool
        return self.gate.shown(tool) if self.gate and self.gate.verdicts else ""  # not if it failed


def _read_stdin() -> bytes:
    """All of it, or more than the limit. Memory that is read in small pieces is reused later."""
    pieces, size = [], 0
    while size <= MAX_PAYLOAD_BYTES and (piece := os.read(0, _PIECE_BYTES)):
        pieces.append(piece)
        size += len(piece)
    return b"".join(pieces)


def _salvage(head: bytes) -> Json:
    """The names of the event and the tool, from the start of input that did not parse."""
    found = {}
    for key in ("hook_event_name", "tool_name"):
        rest = head.decode(errors="replace").partition(f'"{key}"')[2].split('"')
        if len(rest) > 2 and rest[0].strip() == ":":
            found[key] = rest[1]
    return found


def main(host_name: str, event: str = "") -> NoReturn:
    gc.disable()
    exchange = _Exchange(host_name, event)
    call_after(DEADLINE_SECONDS, exchange.time_out)
    exchange.answer()
