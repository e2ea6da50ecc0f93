"""Judges text that Claude Code has added to a conversation where our plugin could not mask it."""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.claude import quarantine
from secretgate.hosts.claude.framing import framed
from secretgate.policy.gate import Gate
from secretgate.policy.prompt import Excerpt
from secretgate.policy.verdict import Verdict
from secretgate.rules.pattern import lazy

_CHANGED_FILE = lazy(r"\s*+Note: ([^\n]{1,4096}?) changed on disk")


def judge_request(payload: Json, gate: Gate) -> Json:
    """The plugin asks this before a request goes out, and sends none if the answer has a `stop`."""
    verdict = gate.instructions(map(_excerpt, field(payload, "texts", list)))
    if not verdict:
        return {}
    verdict.kind = Verdict.BLOCK
    quarantine.place(payload, gate.locations, verdict.hits)  # compaction passes the plugin by
    path = verdict.hits[0].path
    source = f"a reminder that quotes {path}" if path else "text that was added to it"
    return {"stop": quarantine.objection(payload, gate.locations, source) or verdict.message}


def _excerpt(text: str) -> Excerpt:
    body = "\n".join(framed(text).pieces[1::2])
    changed = _CHANGED_FILE.match(body)
    return Excerpt(changed[1], body, is_like_a_read=True) if changed else Excerpt(None, body)
