"""OpenCode's tools."""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.media import mask_all_but_media
from secretgate.hosts.opencode.numbered_lines import mask_read
from secretgate.hosts.patch import changes_of, without_quoted_masks
from secretgate.hosts.shim.adapter import ShimAdapter
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.system import paths

_WRITERS = ("write", "edit", "apply_patch")


class OpenCodeAdapter(ShimAdapter):
    def describe(self, call: Call, gate: Gate, *, has_run: bool) -> None:
        tool, args = call.tool, call.arguments
        if tool == "bash":
            call.command = field(args, "command", str)
            call.cwd = paths.absolute(args.get("workdir") or ".", call.cwd)
        elif tool in ("read", "grep", "glob"):
            call.reads = [args.get("filePath") or args.get("path") or "."]
        elif tool == "write":
            call.changes = [Change(field(args, "filePath", str), field(args, "content", str))]
        elif tool == "edit":
            old, new = field(args, "oldString", str), field(args, "newString", str)
            edit = old, new, bool(args.get("replaceAll"))
            call.changes = [Change(field(args, "filePath", str), edits=[edit])]
            call.is_rewritable = False  # the real old text would be stored, and sent to the model
        elif tool == "apply_patch" and not has_run:
            call.changes = changes_of(field(args, "patchText", str), call.cwd)

    def rewritten(self, call: Call) -> Json:
        patch = call.arguments["patchText"]
        return {"patchText": without_quoted_masks(patch, call.cwd, call.rewrites)}

    def mask_result(self, call: Call, result: object, gate: Gate) -> Verdict | None:
        if call.tool in _WRITERS:  # it may have broken a config
            return gate.mask(result)
        if not isinstance(result, str):
            return mask_all_but_media(call, result, gate)
        return mask_read(call, result, gate) if call.tool == "read" else gate.after(call, result)

    def attached(self, payload: Json) -> list[str]:
        return field(payload, "attached", list)


_ADAPTER = OpenCodeAdapter()
start_folder, answer, refuse = _ADAPTER.start_folder, _ADAPTER.answer, _ADAPTER.refuse
