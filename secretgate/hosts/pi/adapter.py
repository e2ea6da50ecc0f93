"""Pi's tools."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from secretgate.hosts import Json, field
from secretgate.hosts.framing import Framed, mask_bodies
from secretgate.hosts.media import mask_all_but_media
from secretgate.hosts.shim.adapter import ShimAdapter
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.system import files, paths

_ATTACHMENT = '<file name="'
_EXIT_STATUS = "\n\nCommand exited with code "


class PiAdapter(ShimAdapter):
    def describe(self, call: Call, gate: Gate, *, has_run: bool) -> None:
        tool, args, home = call.tool, call.arguments, gate.locations.home
        if tool in ("bash", "powershell"):
            call.command = field(args, "command", str)
        elif tool in ("read", "grep", "find", "ls"):
            call.reads = [_path(args.get("path") or ".", home)]
        elif tool == "write":
            path = _path(field(args, "path", str), home)
            call.changes = [Change(path, field(args, "content", str))]
        elif tool == "edit":
            edits = [
                (field(edit, "oldText", str), field(edit, "newText", str), False)
                for edit in field(args, "edits", list)
            ]
            call.changes = [Change(_path(field(args, "path", str), home), edits=edits)]

    def rewritten(self, call: Call) -> Json:
        """One edit of the whole file. Pi neither stores nor sends arguments that were replaced."""
        ((path, rewrite),) = call.rewrites.items()
        return {"edits": [{"oldText": files.read_text(path), "newText": rewrite.masked}]}

    def mask_result(self, call: Call, result: Any, gate: Gate) -> Verdict | None:
        if call.changes:  # it may have broken a config
            return gate.mask(result)
        blocks = field(result, "content", list)
        if len(result) > 1 or len(blocks) != 1 or blocks[0].get("type") != "text":
            return mask_all_but_media(call, result, gate)
        text = _framed(field(blocks[0], "text", str))
        if verdict := mask_bodies([text], lambda output: gate.after(call, output)):
            verdict.output = {"content": [{"type": "text", "text": verdict.output[0]}]}
        return verdict

    def attached(self, payload: Json) -> list[str]:
        lines = (line for text in payload["texts"] for line in text.split("\n"))
        named = (line.split('"')[1] for line in lines if line.startswith(_ATTACHMENT))
        return [path for path in named if paths.exists(path)]


def _path(written: str, home: str) -> str:
    if written.startswith("file://"):
        return url2pathname(urlsplit(written).path)
    return home + written[1:] if paths.slashed(written).partition("/")[0] == "~" else written


def _framed(text: str) -> Framed:
    body, found, status = text.rpartition(_EXIT_STATUS)
    is_status = found and status.isdigit() and len(status) < 4
    return Framed(body, tail=found + status) if is_status else Framed(text)


_ADAPTER = PiAdapter()
start_folder, answer, refuse = _ADAPTER.start_folder, _ADAPTER.answer, _ADAPTER.refuse
