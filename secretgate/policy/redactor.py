"""Masks a stream as it flows, in flat memory."""

from __future__ import annotations

import codecs
import os
import select
import time
from collections.abc import Callable, Iterator

from secretgate.engine.finding import Finding
from secretgate.engine.overlaps import settle
from secretgate.policy.earlier_values import EarlierValues
from secretgate.rules.pattern import quick
from secretgate.system import files, paths
from secretgate.system.text import heading_lines

BLOCK = 1 << 20
MARGIN = 64 << 10  # context on each side of a cut: several times the longest private key
# Seconds to wait for what a writer is about to send, since later lines can explain earlier ones.
# An unfinished private key gets longer, so that all its lines carry the tag of the whole key.
GRACE, _KEY_GRACE = 0.02, 0.5
_KEY_HEAD = 1024
_KEY_END = "-----END PRIVATE KEY-----\n"
_BASE64 = "".join(filter(str.isalnum, map(chr, range(128)))) + "+/="
# Space, a terminal's control sequence, or a short last word that asks for input.
_WORD_END = quick(r"[\s\a\x08]+|\x1b\[[0-?]*[@-~]|(?<!\S)\S{0,11}[]:?>)]\Z")
_BOMS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


class Redactor:
    """Takes bytes in any pieces, and gives them back with masks in place of secrets.

    Text that has been given back is kept for a while, as context for what follows.
    """

    def __init__(
        self, find: Callable[[str], list[Finding]], mask: Callable[[Finding, str], str | None]
    ) -> None:
        """`mask` is given each finding with its text, and answers None for one to leave."""
        self._find = find
        self._mask = mask
        self._undecoded = b""
        self._codec = ""
        self._bom = ""
        self._context = ""
        self._pending: list[str] = []
        self.size = 0  # of what is pending
        self._earlier: EarlierValues | None = None
        # UTF-8 may be added to a UTF-16 stream, so what leaves as UTF-16 is searched as that too.
        self._as_utf8: Redactor | None = None

    def add(self, data: bytes) -> None:
        data = self._undecoded + data
        if not self._codec:
            if any(bom != data and bom.startswith(data) for bom in _BOMS):
                self._undecoded = data
                return
            self._codec = files.encoding_of(data)
            self._bom = "\ufeff" * data.startswith(_BOMS)
            data = data[len(self._bom.encode(self._codec)) :]
            if self._codec != "utf-8":
                self._as_utf8 = Redactor(self._find, self._mask)
                self._as_utf8._codec = "utf-8"
        decoder = codecs.getincrementaldecoder(self._codec)(self._errors)
        text = decoder.decode(data)
        self._undecoded = decoder.getstate()[0]
        self._pending.append(text)
        self.size += len(text)

    @property
    def _errors(self) -> str:
        return "surrogateescape" if self._codec == "utf-8" else "surrogatepass"

    @property
    def grace(self) -> float:
        """For how many seconds what is pending should wait for more."""
        return _KEY_GRACE if _ends_inside_key("".join(self._pending)) else GRACE

    def lines(self) -> bytes:
        """Every finished line."""
        pending = "".join(self._pending)
        end = max(pending.rfind("\n"), pending.rfind("\r")) + 1
        if end and pending.startswith("\0", end):  # the other half of a line break in UTF-16
            end += 1
        judged = pending[:end]
        last_line = judged.rstrip("\r\n").rpartition("\n")[2].strip()
        if last_line and not last_line.strip(_BASE64) and _ends_inside_key(self._context + judged):
            judged += _KEY_END  # only the footer, yet to come, marks a short last line as the key's
        return self._second_reading(self._release(pending, end, judged), Redactor.lines)

    def prompt(self) -> bytes:
        """An unfinished line too, up to its last word, which could be the start of a secret."""
        pending = "".join(self._pending)
        start = max(0, len(pending) - MARGIN)
        ends = [match.end() for match in _WORD_END.finditer(pending, start)]
        released = self._release(pending, ends[-1] if ends else 0, pending)
        return self._second_reading(released, Redactor.prompt)

    def block(self) -> bytes:
        """All but the last stretch, which may need what follows it."""
        pending = "".join(self._pending)
        end = len(pending) - MARGIN
        end = pending.rfind("\n", max(0, end - MARGIN), end) + 1 or end if end > 0 else 0
        return self._second_reading(self._release(pending, end, pending), Redactor.block)

    def rest(self) -> bytes:
        pending = "".join(self._pending)
        released = self._release(pending, len(pending), pending) + self._undecoded
        return self._second_reading(released, Redactor.rest)

    def _second_reading(self, data: bytes, release: Callable[[Redactor], bytes]) -> bytes:
        if not self._as_utf8:
            return data
        self._as_utf8.add(data)
        return release(self._as_utf8)

    def _release(self, pending: str, count: int, judged: str) -> bytes:
        """Mask and give up the first `count` characters, which are those of `judged` too."""
        text, start = self._context + judged, len(self._context)
        end = start + count
        # Half a surrogate pair in UTF-16 becomes one "?", which keeps every offset.
        whole = text if self._codec == "utf-8" else text.encode(errors="replace").decode()
        findings = self._find(whole) if count else []
        if self._earlier and count and (repeats := self._earlier.repeats(whole, start)):
            findings = settle(findings + repeats)
        pieces, position, head = [self._bom], start, ""
        for finding in findings:
            if finding.start < end - MARGIN < end <= finding.end + 2 and len(finding.parts) > 1:
                # A key longer than the context: its header stays, to explain the lines to come.
                head = text[max(0, finding.start - _KEY_HEAD) : finding.parts[1][0]]
            parts = [(low, high) for low, high in finding.parts if high > start and low < end]
            if not parts or not (mask := self._mask(finding, text)):
                continue
            for low, high in parts:
                # A part that began in an earlier release has its mask already.
                if low >= start:
                    is_wide = text.startswith("\0", low + 1, high)
                    pieces += text[position:low], "\0".join(mask) if is_wide else mask
                position = high
        pieces.append(text[position:end])
        kept = max(0, end - MARGIN)
        kept = text.find("\n", kept, kept + MARGIN // 2) + 1 or kept if kept else 0
        if leaving := [
            finding for finding in findings if kept and finding.start < kept + _KEY_HEAD
        ]:
            self._earlier = self._earlier or EarlierValues()
            self._earlier.add(text, leaving)
        if not head and text[kept - 1 : kept] == "\n":
            head = heading_lines(text, kept, "\n", "\r\n")
        self._context, self._bom = head[-MARGIN:] + text[kept:end], ""
        self._pending, self.size = [pending[count:]], len(pending) - count
        return "".join(pieces).encode(self._codec or "utf-8", self._errors)


def _ends_inside_key(text: str) -> bool:
    recent = text[-MARGIN:]
    return recent.rfind("PRIVATE KEY") > recent.rfind("-----BEGIN") > recent.rfind("-----END")


def redacted(descriptor: int, redactor: Redactor) -> Iterator[bytes]:
    """Read to the end, and yield each line as soon as the writer pauses."""
    since = None  # when the oldest text that could have been shown arrived
    while data := os.read(descriptor, BLOCK):
        redactor.add(data)
        since = since or time.monotonic()
        if redactor.size >= BLOCK:
            yield redactor.block()
            since = time.monotonic()
        if _more_within(descriptor, since + GRACE - time.monotonic()):
            continue
        if _more_within(descriptor, since + redactor.grace - time.monotonic()):
            continue
        yield redactor.lines()
        since = None
    yield redactor.rest()


def _more_within(descriptor: int, seconds: float) -> bool:
    if paths.WINDOWS:  # it cannot wait on a pipe
        return os.fstat(descriptor).st_size > 0
    return bool(select.select([descriptor], [], [], max(0, seconds))[0])
