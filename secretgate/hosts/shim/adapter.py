"""The events that `bridge.js` sends. Besides a `message` for the user, a reply may have:

- `deny`: the reason to stop the call, or to withhold the text. With `ask`, the user may overrule.
- `input`: arguments that replace the tool's own.
- `output` or `texts`: what was sent, with masks in it; and a `note` on them for the model.
"""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.system import paths

# It becomes part of the prompt, so the user reads it too.
_PROMPT_NOTE = "(secretgate masked secrets here. A mask works only in the file that it came from.)"


class ShimAdapter:
    """A subclass knows one host's tools."""

    def describe(self, call: Call, gate: Gate, *, has_run: bool) -> None:
        """Fill in what the call changes, runs or reads."""
        raise NotImplementedError

    def rewritten(self, call: Call) -> Json:
        """The arguments that carry out `call.rewrites`."""
        raise NotImplementedError

    def mask_result(self, call: Call, result: object, gate: Gate) -> Verdict | None:
        raise NotImplementedError

    def attached(self, payload: Json) -> list[str]:
        """The files whose text came with a prompt."""
        raise NotImplementedError

    def start_folder(self, payload: Json) -> str:
        cwd = payload.get("cwd")
        return cwd if isinstance(cwd, str) and cwd else "."

    def answer(self, payload: Json, gate: Gate) -> Json:
        event = field(payload, "hook_event_name", str)
        if event == "PreToolUse":
            call = self._call(payload, gate, has_run=False)
            if verdict := gate.before(call):
                return _refusal(verdict)
            return {"input": self.rewritten(call)} if call.rewrites else {}
        if event == "PostToolUse":
            call = self._call(payload, gate, has_run=True)
            return _masked("output", self.mask_result(call, payload["tool_response"], gate))
        if event == "UserPromptSubmit":
            return self._prompt(payload, gate)
        if event == "History":
            return _masked("texts", gate.mask(field(payload, "texts", list)))
        if event == "SessionStart":
            gate.instructions([])  # they are masked with the history
        return {}

    def refuse(self, payload: Json, verdict: Verdict) -> tuple[Json, int]:
        return _refusal(verdict), 0

    def _call(self, payload: Json, gate: Gate, *, has_run: bool) -> Call:
        tool, arguments = field(payload, "tool_name", str), field(payload, "tool_input", dict)
        call = Call(tool, arguments, paths.absolute(payload.get("cwd") or "."))
        self.describe(call, gate, has_run=has_run)
        return call

    def _prompt(self, payload: Json, gate: Gate) -> Json:
        """These hosts let us mask a prompt, so there is no need to stop it."""
        gate.prompt("")
        texts, as_read = field(payload, "texts", list), None
        if attached := self.attached(payload):  # a short value is known only by its file
            as_read = gate.after(Call("", {}, self.start_folder(payload), reads=attached), texts)
        verdict = gate.mask(as_read.output if as_read else texts)
        if verdict and as_read:
            verdict.message = f"{as_read.message}\n{verdict.message}"
        if verdict := verdict or as_read:
            verdict.reason = _PROMPT_NOTE
        return _masked("texts", verdict)


def _refusal(verdict: Verdict) -> Json:
    asks = verdict.kind == Verdict.GUARD
    return {"deny": verdict.reason, "ask": asks, "message": verdict.message}


def _masked(key: str, verdict: Verdict | None) -> Json:
    if not verdict:
        return {}
    return {key: verdict.output, "note": verdict.reason, "message": verdict.message}
