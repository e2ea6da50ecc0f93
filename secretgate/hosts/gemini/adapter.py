"""Gemini CLI's events."""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.framing import mask_bodies
from secretgate.hosts.gemini.framing import framed, split_prompt
from secretgate.hosts.gemini.instructions import judge, judge_subagent
from secretgate.hosts.gemini.masked_edits import SET_ASIDE, made_to_fail, tail_write
from secretgate.hosts.gemini.output import discard_relay, discard_stale_relays, masked_reply
from secretgate.hosts.gemini.screen import panel
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.system import paths

_READERS = ("read_file", "grep_search", "glob", "list_directory")


def start_folder(payload: Json) -> str:
    cwd = payload.get("cwd")
    return cwd if isinstance(cwd, str) and cwd else "."


def answer(payload: Json, gate: Gate) -> Json:
    event = field(payload, "hook_event_name", str)
    if event == "BeforeTool":
        call = _call(payload)
        verdict = gate.before(call)
        if not verdict and call.tool == "invoke_agent":
            verdict = judge_subagent(call, gate)
        if verdict:
            return _deny(verdict) | {"systemMessage": panel(call, "", verdict, gate)}
        return made_to_fail(payload) if call.rewrites else {}
    if event == "AfterTool":
        return _after_tool(payload, gate)
    if event == "BeforeAgent":
        typed, inlined = split_prompt(field(payload, "prompt", str))
        verdict = gate.prompt(typed, inlined=inlined) or _instructions(payload, gate)
        return {"decision": "deny", "reason": verdict.reason} if verdict else {}  # it is shown
    if event == "BeforeModel":
        return _before_model(payload, gate)
    if event == "SessionStart":
        discard_stale_relays(payload)
        verdict = _instructions(payload, gate)
        return {"systemMessage": verdict.message} if verdict else {}
    return {}


def refuse(payload: Json, verdict: Verdict) -> tuple[Json, int]:
    reply = _deny(verdict)
    if payload.get("hook_event_name") == "AfterTool":
        reply["reason"] = f"The tool ran, but its output is withheld. {verdict.reason}"
    return reply, 0


def _deny(verdict: Verdict | None) -> Json:
    if not verdict:
        return {}
    return {"decision": "deny", "reason": verdict.reason, "systemMessage": verdict.message}


def _instructions(payload: Json, gate: Gate) -> Verdict | None:
    return judge(payload, gate, unmaskable_only=payload["hook_event_name"] == "BeforeAgent")


def _call(payload: Json) -> Call:
    tool, args = field(payload, "tool_name", str), field(payload, "tool_input", dict)
    call = Call(tool, args, paths.absolute(start_folder(payload)))
    if tool == "write_file":
        call.changes = [Change(field(args, "file_path", str), field(args, "content", str))]
        call.is_rewrite = payload.get("original_request_name") == "replace"
    elif tool == "replace":
        old, new = field(args, "old_string", str), field(args, "new_string", str)
        edit = old or args.get(SET_ASIDE) or "", new, bool(args.get("allow_multiple"))
        call.changes = [Change(field(args, "file_path", str), edits=[edit])]
    elif tool == "run_shell_command":
        call.command = field(args, "command", str)
        call.cwd = paths.absolute(args.get("dir_path") or ".", call.cwd)
    elif tool in _READERS:
        call.reads = [args.get("file_path") or args.get("dir_path") or "."]
    return call


def _after_tool(payload: Json, gate: Gate) -> Json:
    call, response = _call(payload), field(payload, "tool_response", dict)
    if call.tool == "replace" and SET_ASIDE in call.arguments and gate.rewrites(call):
        return tail_write(call)
    if "original_request_name" in payload:
        discard_relay(payload)
    # `returnDisplay` stays on the user's screen, and an error's message replaces the content.
    error = response.get("error")
    content = error.get("message", error) if isinstance(error, dict) else error
    texts = _texts(content or response.get("llmContent"))
    parts = [framed(text, is_shell=call.command is not None) for text in texts]
    verdict = mask_bodies(parts, lambda output: gate.after(call, output))
    if not verdict:
        return {}
    output = "\n".join(verdict.output)
    reply = masked_reply(payload, output, verdict, gate)
    return reply | {"systemMessage": panel(call, output, verdict, gate)}


def _texts(content: object) -> list[str]:
    """The text parts of a result. Images and other attachments hold none."""
    if isinstance(content, str):
        return [content]
    if isinstance(content, dict):
        content = [item for key, item in content.items() if key != "inlineData"]
    return [text for item in content for text in _texts(item)] if isinstance(content, list) else []


def _before_model(payload: Json, gate: Gate) -> Json:
    messages = field(field(payload, "llm_request", dict), "messages", list)
    verdict = gate.mask([message["content"] for message in messages])
    if not verdict:
        return {}
    masked = [
        {**message, "content": new if new == message["content"] else f"{new}\n{verdict.reason}"}
        for message, new in zip(messages, verdict.output, strict=True)
    ]
    request = {"hookEventName": "BeforeModel", "llm_request": {"messages": masked}}
    return {"hookSpecificOutput": request}
