"""Codex's events. It takes a reply with any key that it does not know for a failed hook."""

from __future__ import annotations

from secretgate.hosts import Json, field
from secretgate.hosts.codex import unfiltered
from secretgate.hosts.codex.instructions import with_task
from secretgate.hosts.codex.notes import hits_by_note
from secretgate.hosts.codex.results import mask_result
from secretgate.hosts.codex.snapshots import attach_filter
from secretgate.hosts.codex.unhooked_output import read_transcript
from secretgate.hosts.patch import changes_of, lone_patch, without_quoted_masks
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Hit, Verdict
from secretgate.system import paths

# A replacement loses the exit status, and a script takes it for an error.
_RAN = "The tool did run, so do not repeat it; its exit status is not shown here."
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "fish")
_INTERACTIVE = {"-i", "-l", "-il", "-li", "-f", "-s", "--login", "--norc", "--noprofile"}
_CUT = "Warning: truncated output"
_UNSEEN = (
    "secretgate was shown only the start and end of this output, so the script is not given the "
    "rest. To work on all of it, send it to a file and print it in smaller parts."
)


def start_folder(payload: Json) -> str:
    """A session starts its hooks in its workspace, while `cwd` is wherever the agent chose."""
    cwd, transcript = payload.get("cwd"), payload.get("transcript_path")
    is_live = isinstance(transcript, str) and paths.exists(transcript)
    return cwd if isinstance(cwd, str) and cwd and not is_live else "."


def answer(payload: Json, gate: Gate) -> Json:
    event = field(payload, "hook_event_name", str)
    if event == "PreToolUse":
        call = _call(payload)
        verdict = gate.before(call) or gate.record(_open_shell(call) or _copied_note(call))
        if not verdict and call.command:
            verdict = gate.record(_unfiltered(call, payload, gate))
        if not verdict and call.tool.endswith("spawn_agent"):  # a namespace may come first
            verdict = _instructions(payload, gate)
        return _deny(verdict) if verdict else _rewritten(call)
    if event == "PostToolUse":
        return _after(payload, gate)
    if event == "UserPromptSubmit":
        attach_filter(payload, gate.locations)  # for the user's own `!command`
        verdict = gate.prompt(field(payload, "prompt", str)) or _instructions(payload, gate)
        return {"decision": "block", "reason": verdict.message} if verdict else {}  # it is shown
    if event == "SessionStart":
        verdict = _instructions(payload, gate)
        return {"systemMessage": verdict.message} if verdict else {}
    return {}


def catch_up(payload: Json, gate: Gate) -> None:
    read_transcript(payload, gate)


def refuse(payload: Json, verdict: Verdict) -> tuple[Json, int]:
    event = payload.get("hook_event_name")
    if event == "PreToolUse":
        return _deny(verdict), 0
    if event == "PostToolUse":
        return _block(f"The tool ran, but its output is withheld. {verdict.reason}", verdict), 0
    if event == "SessionStart":
        return {"systemMessage": verdict.message}, 0
    return _block(verdict.reason, verdict), 0


def _deny(verdict: Verdict) -> Json:
    specific = {"permissionDecision": "deny", "permissionDecisionReason": verdict.reason}
    return {
        "hookSpecificOutput": {"hookEventName": "PreToolUse", **specific},
        "systemMessage": verdict.message,
    }


def _rewritten(call: Call) -> Json:
    """Here "allow" only accepts the new input: approvals and rules still apply."""
    if not call.rewrites or call.tool != "apply_patch":  # Codex asks again of a patch in a command
        return {}
    patch = without_quoted_masks(call.arguments["command"], call.cwd, call.rewrites)
    specific = {"permissionDecision": "allow", "updatedInput": {"command": patch}}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **specific}}


def _block(reason: str, verdict: Verdict) -> Json:
    return {"decision": "block", "reason": reason, "systemMessage": verdict.message}


def _call(payload: Json) -> Call:
    tool = field(payload, "tool_name", str)
    call = Call(tool, payload["tool_input"], paths.absolute(payload.get("cwd") or "."))
    if tool == "Bash":
        call.command = field(field(payload, "tool_input", dict), "command", str)
        is_before = payload["hook_event_name"] == "PreToolUse"
        if is_before and "[REDACTED:" in call.command and (found := lone_patch(call.command)):
            call.command, call.cwd = None, paths.absolute(found[0], call.cwd)
            call.changes = changes_of(found[1], call.cwd)
    elif tool == "apply_patch" and payload["hook_event_name"] == "PreToolUse":
        patch = field(field(payload, "tool_input", dict), "command", str)
        call.changes = changes_of(patch, call.cwd)
    elif tool == "view_image":
        call.reads = [field(field(payload, "tool_input", dict), "path", str)]
    return call


def _open_shell(call: Call) -> Verdict | None:
    """What the agent types into a running program reaches no hook, and a shell would run it."""
    program, *options = (call.command or "").removeprefix("exec ").split(None, 8) or [""]
    if paths.name(program) not in _SHELLS or not _INTERACTIVE.issuperset(options):
        return None
    text = (
        "secretgate blocked this call: it cannot check what is typed into an open shell. "
        "Run each command with exec_command instead."
    )
    return Verdict(Verdict.BLOCK, text, text, [Hit("open-shell")])


def _copied_note(call: Call) -> Verdict | None:
    """A script may hand on a command's output whole, with the line that our filter added."""
    written = call.arguments["command"] if call.command or call.changes else ""
    if "[secretgate note " not in written or not hits_by_note(written):
        return None
    text = "secretgate blocked this call: leave out its note, which is no part of any file."
    return Verdict(Verdict.BLOCK, text, text, [Hit("copied-note")])


def _unfiltered(call: Call, payload: Json, gate: Gate) -> Verdict | None:
    if not attach_filter(payload, gate.locations):
        return None
    return unfiltered.refusal(call, payload, paths.absolute(start_folder(payload)))


def _after(payload: Json, gate: Gate) -> Json:
    call, response = _call(payload), payload["tool_response"]
    if call.tool == "apply_patch":  # its result only names files, and it may have broken a config
        verdict = gate.mask(response)
    elif isinstance(response, str):
        verdict = gate.after(call, response)
    else:
        verdict = mask_result(call, response, gate)
    if verdict:
        return _block(f"{_RAN} {verdict.reason}\n\n{verdict.output}", verdict)
    in_script = str(payload.get("tool_use_id")).startswith("exec-")
    if in_script and isinstance(response, str) and response.startswith(_CUT):
        return {"decision": "block", "reason": f"{_RAN} {_UNSEEN}\n\n{response}"}
    return {}


def _instructions(payload: Json, gate: Gate) -> Verdict | None:
    start = paths.absolute(start_folder(payload))
    return gate.instructions(with_task(payload, start, gate.locations))
