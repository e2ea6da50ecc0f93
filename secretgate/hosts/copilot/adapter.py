"""Copilot CLI's events, from our own entries or from those for Claude Code."""

from __future__ import annotations

from secretgate.hosts import Json, field, module_of
from secretgate.hosts.copilot import CLAUDE_SETTINGS, first_release
from secretgate.hosts.copilot.instructions import asked_for, brought_by, with_prompt
from secretgate.hosts.copilot.user_commands import unsent
from secretgate.hosts.framing import Framed, mask_bodies
from secretgate.hosts.patch import changes_of, without_quoted_masks
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.startup.process import environment
from secretgate.system import files, paths

# Each tool has a second name, which is the one that a Claude Code hook is told.
_SHELLS = ("bash", "powershell", "Bash")
_FILE_TOOLS = ("create", "edit", "str_replace_editor", "apply_patch", "Write", "Edit")
_VIEWERS = ("view", "Read")
_SEARCHES = ("grep", "rg", "glob", "Grep", "Glob")
_DEFINITION_TOOLS = ("skill", "task", "Skill", "Agent")
_OVERWRITING = "To write the whole of a file that exists, use cat > FILE <<'END'."
_USER_COMMAND = "your ! command"
_FIRST_RELEASE_MATCHER = "(?!(Write|Edit)$)"
_SHELL_STATUS = ("<shellId: ", "<command with shellId: ")


def start_folder(payload: Json) -> str:
    """The event's own `cwd` follows the agent out of the project."""
    cwd = environment().get("COPILOT_PROJECT_DIR") or payload.get("cwd")
    return cwd if isinstance(cwd, str) and cwd else "."


def answer(payload: Json, gate: Gate) -> Json:
    event = field(payload, "hook_event_name", str)
    if event == "PreToolUse":
        call = _call(payload)
        reply = _before(call, gate)
        if not _sees_no_output(payload, gate):
            return reply
        if "permissionDecision" in reply:  # what the user approved would run with no filter
            return reply | {"permissionDecision": "deny"}
        return reply | first_release.before_tool(call, gate)
    if event == "PostToolUse":
        return _after(payload, gate)
    if event == "PostToolUseFailure":
        return _failed(payload, gate)
    if event == "UserPromptSubmit":
        return _prompt(payload, gate)
    if event == "SessionStart":  # the first prompt is stopped, and says why
        gate.instructions([])
    return {}


def refuse(payload: Json, verdict: Verdict) -> tuple[Json, int]:
    event = payload.get("hook_event_name")
    if event in ("PreToolUse", "PostToolUse", "UserPromptSubmit"):
        return refusal(event, verdict.reason), 0
    return {"systemMessage": verdict.message}, 0 if event else 2


def refusal(event: str, cause: str) -> Json:
    if event == "PreToolUse":
        return {"permissionDecision": "deny", "permissionDecisionReason": cause}
    withheld = "The tool ran, but its output is withheld. " * (event == "PostToolUse")
    return {"decision": "block", "reason": withheld + cause}


def _sees_no_output(payload: Json, gate: Gate) -> bool:
    if not isinstance(payload.get("timestamp"), str):  # our own entries are sent a number
        return False
    texts = (files.read_text(f"{gate.locations.root}/{name}") or "" for name in CLAUDE_SETTINGS)
    is_old = any(_FIRST_RELEASE_MATCHER in text for text in texts)
    return is_old and not module_of("copilot", "install").SETUP(gate.locations).runs_after("")


def _prompt(payload: Json, gate: Gate) -> Json:
    if _sees_no_output(payload, gate):
        first_release.remind(gate)
    commands = [(_USER_COMMAND, text) for text in unsent(payload, gate.locations)]
    verdict = gate.prompt(field(payload, "prompt", str), inlined=commands)
    verdict = verdict or gate.instructions(with_prompt(payload, gate.locations))
    if not verdict:
        return {}
    stays = any(hit.path == _USER_COMMAND for hit in verdict.hits)
    way_on = "\nThat output stays in this conversation, so go on in a new one (/clear)." * stays
    return {"decision": "block", "reason": verdict.message + way_on}


def _call(payload: Json) -> Call:
    tool, cwd = field(payload, "tool_name", str), paths.absolute(payload.get("cwd") or ".")
    call = Call(tool, payload["tool_input"], cwd)
    if tool in _FILE_TOOLS and isinstance(call.arguments, str):
        if payload["hook_event_name"] == "PreToolUse":
            call.changes = changes_of(call.arguments, cwd)
    elif tool in _SHELLS:
        call.command = field(field(payload, "tool_input", dict), "command", str)
    elif tool in _SEARCHES:
        named = field(payload, "tool_input", dict).get("paths") or "."
        call.reads = named if isinstance(named, list) else [named]
    elif tool in _VIEWERS or tool in _FILE_TOOLS:
        args = field(payload, "tool_input", dict)
        if tool in _VIEWERS or args.get("command") == "view":
            call.reads = [field(args, "path", str)]
        else:
            call.changes, call.is_rewritable = [_change(args)], False
    return call


def _change(args: Json) -> Change:
    path = field(args, "path", str)
    if "file_text" in args:
        return Change(path, field(args, "file_text", str))
    old = "" if args.get("command") == "insert" else field(args, "old_str", str)
    return Change(path, edits=[(old, args.get("new_str") or "", False)])


def _before(call: Call, gate: Gate) -> Json:
    verdict = gate.before(call)
    if not verdict and call.tool in _DEFINITION_TOOLS:
        verdict = gate.instructions(asked_for(call, gate.locations))
    elif not verdict and call.reads and call.tool not in _SEARCHES:
        brought = brought_by(paths.absolute(call.reads[0], call.cwd), gate.locations)
        verdict = gate.instructions(brought) if brought else None
    if verdict:
        return {
            "permissionDecision": "ask" if verdict.kind == Verdict.GUARD else "deny",
            "permissionDecisionReason": verdict.reason,
            "systemMessage": verdict.message,
        }
    if call.rewrites:
        patch = without_quoted_masks(call.arguments, call.cwd, call.rewrites, adds_overwrite=False)
        return {"modifiedArgs": patch}
    return {}


def _after(payload: Json, gate: Gate) -> Json:
    call, result = _call(payload), field(payload, "tool_result", dict)
    key = "textResultForLlm" if "textResultForLlm" in result else "text_result_for_llm"
    text = field(result, key, str)
    if call.tool in _FILE_TOOLS and not call.reads:  # it may have broken a config
        verdict = mask_bodies([Framed(text)], gate.mask)
    else:
        verdict = mask_bodies([_framed(text)], lambda output: gate.after(call, output))
    if not verdict:
        return {}
    # The note is part of the result: as `additionalContext`, two entries would each add theirs.
    masked = f"{verdict.output[0]}\n\n{verdict.reason} {_OVERWRITING}"
    modified = {"resultType": "success", "textResultForLlm": masked}
    return {"modifiedResult": modified, "systemMessage": verdict.message}


def _framed(text: str) -> Framed:
    """Apart from the line that tells how a command ended."""
    body, _, last = text.rpartition("\n")
    is_status = last.startswith(_SHELL_STATUS) and last.endswith(">")
    is_words = is_status and all(len(word) < 12 for word in last.split())
    return Framed(body, tail=f"\n{last}") if body and is_words else Framed(text)


def _failed(payload: Json, gate: Gate) -> Json:
    """No reply changes an error, or stops the request that carries it."""
    verdict = gate.mask(field(payload, "error", str))
    if not verdict:
        return {}
    verdict.is_enforced = False  # for the log
    rules = ", ".join(dict.fromkeys(hit.rule for hit in verdict.hits))
    text = (
        f"secretgate found a secret ({rules}) in this tool's error, which Copilot CLI lets no "
        "hook mask or hold back. It is sent to the model, so consider replacing it."
    )
    return {"systemMessage": text}
