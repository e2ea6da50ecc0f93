"""Masks a structured result, which Codex lets a hook replace only with text."""

from __future__ import annotations

from typing import Any

from secretgate.hosts.media import mask_all_but_media
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.startup import fast_json


def mask_result(call: Call, result: object, gate: Gate) -> Verdict | None:
    if isinstance(result, dict) and "_meta" in result:  # for the client alone
        result = {key: item for key, item in result.items() if key != "_meta"}
    verdict = mask_all_but_media(call, result, gate)
    if verdict:
        verdict.output = _as_text(verdict.output)
    return verdict


def _as_text(result: Any) -> str:
    """As the host words an MCP result: its structured part if it has one, or else its blocks."""
    if not isinstance(result, dict) or not isinstance(result.get("content"), list):
        return fast_json.dumps(result)
    if result.get("structuredContent") is not None:
        return fast_json.dumps(result["structuredContent"])
    return "\n".join(map(_block_as_text, result["content"]))


def _block_as_text(block: Any) -> str:
    kind = block.get("type") if isinstance(block, dict) else None
    if kind in ("image", "audio"):
        return f"[{kind} left out]"
    return str(block.get("text")) if kind == "text" else fast_json.dumps(block)
