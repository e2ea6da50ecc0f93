"""What the user is shown of a call that we refuse or mask, since the host then hides the call."""

from __future__ import annotations

from secretgate.hosts.gemini.framing import framed
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.rules.pattern import quick
from secretgate.system import printable_lines

_MOST_LINES, _LONGEST_LINE = 20, 300
_PROGRAM = quick(r"\A\s*[a-z]{1,12}\b(?: [a-z]{1,12}\b)?")


def panel(call: Call, masked_output: str, verdict: Verdict, gate: Gate) -> str:
    """The call, a command's output as the model gets it, and the verdict."""
    if call.command is None:
        names = [*call.reads, *(change.path for change in call.changes)]
        return f"{gate.shown(' '.join([call.tool, *names]))}\n{verdict.message}"
    command = _shortened(gate.masked(call.command).split("\n"), keep_end=False)
    if verdict.kind == Verdict.BLOCK:  # it may hold a secret in pieces, which no mask would cover
        command = "".join(_PROGRAM.findall(command)) + " ..."
    output, status = _parts(masked_output)
    lines = [f"$ {command}", _shortened(output.split("\n"), keep_end=True), *status]
    return printable_lines("\n".join([*filter(None, lines), verdict.message]))


def _parts(masked_output: str) -> tuple[str, list[str]]:
    """A command's own output, and the line that gives its exit status if it failed."""
    pieces = framed(masked_output, is_shell=True).pieces
    status = [line for line in pieces[-1].split("\n") if line.startswith(("Exit Code", "Signal"))]
    return "".join(pieces[1:-1]).rstrip(), status


def _shortened(lines: list[str], *, keep_end: bool) -> str:
    if (left_out := len(lines) - _MOST_LINES) > 0:
        note = [f"... {left_out:,} more lines ..."]
        lines = note + lines[-_MOST_LINES:] if keep_end else lines[:_MOST_LINES] + note
    return "\n".join([x if len(x) <= _LONGEST_LINE else f"{x[:_LONGEST_LINE]}..." for x in lines])
