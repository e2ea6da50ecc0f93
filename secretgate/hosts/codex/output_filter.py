"""Masks a command's output as it flows. supervisor.sh starts it, inside Codex's sandbox."""

from __future__ import annotations

import os
import select
import signal
import time
from collections.abc import Callable
from typing import NoReturn

from secretgate import hosts
from secretgate.engine.finding import Finding
from secretgate.engine.masks import MASK_START
from secretgate.hosts.codex import notes, terminal
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.redactor import BLOCK, GRACE, Redactor
from secretgate.policy.tags import Tags
from secretgate.policy.verdict import Hit
from secretgate.system import SecretgateError, describe, paths
from secretgate.system.locations import Locations

_END = b"\0secretgate:end\0"  # written at once, so no read from the pipe splits it
_PROMPT_SECONDS = 0.1  # of silence, after which an unfinished line is taken for a prompt
_RELOAD_SECONDS = 1  # the user's secrets, config and allows may change while a server runs


class _Masker:
    """Asks the policy what the hook would ask it after the command."""

    def __init__(self, command: str) -> None:
        self._call = Call("Bash", {"command": command}, paths.absolute("."))
        self._call.command = command
        self._gate: Gate | None = None
        self._loaded = 0.0
        self._hits: dict[Finding, Hit] = {}
        self._advice = ""
        self._has_advised = False
        self.masked: dict[str, Hit] = {}  # since the last note, by tag

    def find(self, text: str) -> list[Finding]:
        if not self._gate or time.monotonic() > self._loaded + _RELOAD_SECONDS:
            self._gate, self._loaded = Gate(Locations(), hosts.CATALOG), time.monotonic()
        verdict = self._gate.after(self._call, text)
        self._gate.verdicts.clear()
        if not verdict:
            return []
        self._advice = verdict.reason
        self._hits = dict(zip(verdict.findings, verdict.hits, strict=True))
        return [*verdict.findings]

    def mask(self, finding: Finding, text: str) -> str:
        hit = self._hits[finding]
        self.masked[hit.tag] = hit
        return f"{MASK_START}{hit.rule}:{hit.tag}]"

    def note(self) -> str:
        hits, self.masked = [*self.masked.values()], {}
        advice, self._has_advised = "" if self._has_advised else self._advice, True
        return notes.note(hits, advice)


class _Relay:
    def __init__(self, supervisor: int, codex: int, has_terminal: bool) -> None:
        self._supervisor, self._codex = supervisor, codex
        self._masker = _Masker(os.environ["SECRETGATE_SCRIPT"])
        self._redactor = Redactor(self._masker.find, self._masker.mask)
        self._sources = [0, terminal.MASTER] if has_terminal else [0]
        self._keyboard = terminal.Keyboard() if has_terminal else None
        self._newline = b"\r\n" if has_terminal else b"\n"
        self._ends_line = True
        self._since: float | None = None  # when the oldest line that is not yet shown arrived
        self._is_settled = True

    def run(self) -> None:
        while self._sources:
            if self._read(self._patience()):
                self._finish()
                # Let the command end, and go on masking for what it left in the background.
                if os.fork():
                    return
                self._codex = 0
        self._finish()

    def _patience(self) -> float:
        if self._since is not None:
            return max(0, self._since + GRACE - time.monotonic())
        return _RELOAD_SECONDS if self._is_settled else _PROMPT_SECONDS

    def _read(self, patience: float) -> bool:
        """Take in what comes within that time, and show what is due. True at the command's end."""
        reads, writes = self._keyboard.awaited() if self._keyboard else ([], [])
        ready = select.select(self._sources + reads, writes, [], patience)[0]
        if self._keyboard:
            self._keyboard.relay(ready)
        has_ended = False
        for source in [source for source in self._sources if source in ready]:
            before, end, after = self._take(source).partition(_END)
            self._add(before + after)
            has_ended = has_ended or bool(end)
        if has_ended:
            while terminal.MASTER in self._sources and (data := self._take(terminal.MASTER)):
                self._add(data)
            return True
        if self._since is None:
            if not ready:
                self._settle()
        elif time.monotonic() >= self._since + GRACE:
            self._show_lines()
        return False

    def _show_lines(self) -> None:
        assert self._since is not None
        left = self._since + self._redactor.grace - time.monotonic()
        if left <= 0 or not select.select(self._sources, [], [], left)[0]:
            self._show(self._redactor.lines)
            self._since = None

    def _take(self, source: int) -> bytes:
        try:
            data = os.read(source, BLOCK)
        except BlockingIOError:
            return b""
        except OSError:  # how a terminal says that its other end is closed
            data = b""
        if not data:
            self._sources.remove(source)
        return data

    def _add(self, data: bytes) -> None:
        if data:
            self._redactor.add(data)
            self._since, self._is_settled = self._since or time.monotonic(), False
        if self._redactor.size >= BLOCK:
            self._show(self._redactor.block)

    def _settle(self) -> None:
        if not self._is_settled:
            self._show(self._redactor.prompt)
            self._show_note()
            self._is_settled = True
        if self._codex and not _is_alive(self._codex) and os.getpgrp() == self._supervisor:
            # The signal that Codex's death sends to its child reached only the supervisor.
            os.killpg(self._supervisor, signal.SIGKILL if self._keyboard else signal.SIGTERM)

    def _finish(self) -> None:
        self._show(self._redactor.rest)
        self._show_note()
        self._redactor = Redactor(self._masker.find, self._masker.mask)
        self._since = None

    def _show(self, release: Callable[[], bytes]) -> None:
        try:
            data = release()
        except Exception as error:
            self._redactor = Redactor(self._masker.find, self._masker.mask)
            self._write_line(f"[secretgate could not check some output here: {describe(error)}]")
        else:
            self._write(data)

    def _show_note(self) -> None:
        if self._masker.masked:
            self._write_line(self._masker.note())

    def _write_line(self, line: str) -> None:
        self._write(self._newline * (not self._ends_line) + line.encode() + self._newline)

    def _write(self, data: bytes) -> None:
        self._ends_line = data.endswith(b"\n") if data else self._ends_line
        view = memoryview(data)
        while view:
            try:
                view = view[os.write(1, view) :]
            except BlockingIOError:
                select.select([], [1], [])
            except OSError:  # nobody reads it, which the command will now find out for itself
                os._exit(0)


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def warm_up(locations: Locations) -> None:
    """In the sandbox nothing can be saved: the key for tags and all compiled code must exist."""
    masker = _Masker("true")
    redactor = Redactor(masker.find, masker.mask)
    redactor.add(f'password = "{os.urandom(12).hex()}"\n> '.encode())
    try:
        redactor.lines(), redactor.prompt(), masker.note()
    except SecretgateError:
        pass  # a broken config, which the hook itself reports
    Tags(locations).tag("")
    terminal.Keyboard()


def main(action: str, *arguments: str) -> NoReturn:
    if action == "mask":
        _Relay(int(arguments[0]), int(arguments[1]), has_terminal=len(arguments) > 2).run()
    else:
        terminal.act(action, [*arguments])
    os._exit(0)
