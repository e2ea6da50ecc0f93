"""Carries out a `replace` whose old text holds masks, as a `write_file` of the whole file.

No reply can change a call's tool, and a value in its arguments would be sent on resume. So the
`replace` is made to fail, and a tail call writes the file, under the usual permission prompt. Left
as it is, it might match loosely in the wrong place, or have the raw file sent for correction.
"""

from __future__ import annotations

from secretgate.hosts import Json
from secretgate.policy.call import Call

SET_ASIDE = "masked_old_string"


def made_to_fail(payload: Json) -> Json:
    """Empty old text asks for a new file, and this one exists."""
    arguments = payload["tool_input"]
    arguments = {SET_ASIDE: arguments["old_string"], **arguments, "old_string": ""}
    return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": arguments}}


def tail_write(call: Call) -> Json:
    (rewrite,) = call.rewrites.values()
    arguments = {"file_path": call.changes[0].path, "content": rewrite.masked}
    request = {"name": "write_file", "args": arguments}
    return {"hookSpecificOutput": {"hookEventName": "AfterTool", "tailToolCallRequest": request}}
