"""Claude Code's events other than those before and after a tool."""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.claude import quarantine, trap
from secretgate.hosts.claude.calls import call_of
from secretgate.hosts.claude.framing import as_typed, framed
from secretgate.hosts.claude.instructions import at_start, with_prompt
from secretgate.hosts.claude.plugin import masks_attachments, masks_results
from secretgate.hosts.claude.switches import turns_us_off
from secretgate.hosts.claude.unmasked import judge_request
from secretgate.hosts.framing import mask_bodies
from secretgate.hosts.instructions import mentioned
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Hit, Verdict
from secretgate.system import SecretgateError


def answer_rare(event: str, payload: Json, gate: Gate) -> Json:
    handler = _HANDLERS.get(event)
    return handler(payload, gate) if handler else {}


def block(message: str | None) -> Json:
    return {"decision": "block", "reason": message, "systemMessage": message} if message else {}


def block_prompt(message: str) -> Json:
    specific = {"hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": True}
    return {"decision": "block", "reason": message, "hookSpecificOutput": specific}


def _session_start(payload: Json, gate: Gate) -> Json:
    trap.arm(gate.locations)
    if payload.get("source") == "fork":
        quarantine.inherit(payload, gate.locations)
    verdict = gate.instructions(at_start(payload, gate))
    return {"systemMessage": verdict.message} if verdict else {}


def _prompt(payload: Json, gate: Gate) -> Json:
    text = as_typed(field(payload, "prompt", str))
    if masks_results(gate.locations) and text.startswith("<task-notification>"):
        return {}  # a background task's output, which is better masked than dropped
    verdict = gate.prompt(text, mentioned(text, payload.get("cwd") or "", gate.locations.home))
    verdict = verdict or gate.instructions(with_prompt(payload, gate))
    if text.startswith("/") and not masks_attachments(gate.locations):
        trap.expect_skill(payload, gate.locations, True)
    message = verdict.message if verdict else quarantine.objection(payload, gate.locations)
    return block_prompt(message) if message else {}


def _tool_failed(payload: Json, gate: Gate) -> Json:
    if not masks_results(gate.locations):
        verdict = gate.after(call_of(payload, gate), field(payload, "error", str))
        if verdict:
            verdict.kind = Verdict.BLOCK  # for the log: nothing is masked here
            quarantine.place(payload, gate.locations, verdict.hits)
    return {}


def _about_to_send(payload: Json, gate: Gate) -> Json:
    return block(quarantine.objection(payload, gate.locations))


def _config_changed(payload: Json, gate: Gate) -> Json:
    path = payload.get("file_path")
    if not isinstance(path, str) or not turns_us_off(path, gate.locations):
        return {}
    text = (
        f"secretgate kept its hooks on for this session, although {path} now turns them off. "
        "The next session starts without them: if you did not make that change, undo it."
    )
    gate.record(Verdict(Verdict.BLOCK, text, text, [Hit("hooks-off", path=path)]))
    return block(text)


def _command_failed(payload: Json, gate: Gate) -> Json:
    trap.mask_output(gate)
    return {}


def _model_text(payload: Json, gate: Gate) -> Json:
    texts = [framed(text) for text in field(payload, "texts", list)]
    try:
        call = call_of(payload, gate)
    except SecretgateError:  # no tool made the text, or the model's arguments were invalid
        verdict = mask_bodies(texts, gate.mask)
    else:
        verdict = mask_bodies(texts, lambda output: gate.after(call, output))
    if not verdict:
        return {}
    return {"texts": verdict.output, "note": verdict.reason, "message": verdict.message}


_HANDLERS = {
    "SessionStart": _session_start,
    "UserPromptSubmit": _prompt,
    "PostToolUseFailure": _tool_failed,
    "PostToolBatch": _about_to_send,
    "PreCompact": _about_to_send,
    "ConfigChange": _config_changed,
    # These are our own: trap.sh sends the first, and plugin.js the others.
    "CommandFailed": _command_failed,
    "ModelText": _model_text,
    "UnmaskedText": judge_request,
}
