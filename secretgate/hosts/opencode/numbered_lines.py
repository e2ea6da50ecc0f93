"""The result of OpenCode's `read`, whose line numbers would hide the syntax of the file."""

from __future__ import annotations

from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict

_OPEN, _CLOSE = "<content>\n", "</content>"


def mask_read(call: Call, result: str, gate: Gate) -> Verdict | None:
    head, _, rest = result.partition(_OPEN)
    listing, _, tail = rest.partition("\n\n")  # a blank line of the file has its number
    rows = [line.partition(": ") for line in listing.split("\n")]
    if not all(number.isdigit() and colon for number, colon, _ in rows):  # a folder or an image
        return gate.after(call, result)
    verdict = gate.after(call, "\n".join([text for _, _, text in rows]) + "\n")
    if verdict:
        lines = verdict.output.removesuffix("\n").split("\n")
        if len(lines) == len(rows):  # else a mask took in a line break, and the numbers must go
            lines = [f"{row[0]}: {line}" for row, line in zip(rows, lines, strict=True)]
        listing = "\n".join(lines)
    # The instruction files of the file's folders may follow it.
    if tail.partition("\n")[2] != _CLOSE and (in_tail := gate.mask(tail)):
        tail, verdict = in_tail.output, verdict or in_tail
    if verdict:
        verdict.output = f"{head}{_OPEN}{listing}\n\n{tail}"
    return verdict
