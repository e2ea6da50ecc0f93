"""What an agent is about to do or to see, and what we make of it. Hosts translate both."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Change:
    """A change to one file: new `content`, a list of `edits`, or with neither its deletion.

    An edit is (old, new, every occurrence?). `source` names the file's old path in a rename.
    """

    def __init__(
        self,
        path: str,
        content: str | None = None,
        edits: "Sequence[tuple[str, str, bool]]" = (),
        source: str | None = None,
    ) -> None:
        self.path = path
        self.content = content
        self.edits = edits
        self.source = source


class Call:
    """A tool call. With no `changes`, `command` or `reads`, all its `arguments` leave the machine.

    `reads` are the files or folders that a local, read-only tool looks at ("." if it names none).
    Paths may be relative to `cwd`.
    """

    def __init__(
        self,
        tool: str,
        arguments: "Any",
        cwd: str,
        *,
        changes: "Sequence[Change]" = (),
        command: str | None = None,
        reads: "Sequence[str]" = (),
    ) -> None:
        self.tool = tool
        self.arguments = arguments
        self.cwd = cwd
        self.changes = changes
        self.command = command
        self.reads = reads


class Hit:
    """What the user and the audit log may know of a finding or a failed check."""

    def __init__(self, rule: str, tag: str = "", path: str = "", line: int = 0) -> None:
        self.rule = rule
        self.tag = tag
        self.path = path
        self.line = line


class Verdict:
    """The policy's answer. Where it has no opinion, it returns None instead.

    `reason` is for the model (with a mask, the note that goes with it) and `message` for the user.
    `output` is the masked value, in the shape that it came in.
    """

    BLOCK = "block"
    GUARD = "guard"  # a block that a host may put to the user as a question
    MASK = "mask"
    WARN = "warn"
    FAILURE = "failure"

    def __init__(
        self, kind: str, reason: str, message: str, hits: "Sequence[Hit]" = (), output: "Any" = None
    ) -> None:
        self.kind = kind
        self.reason = reason
        self.message = message
        self.hits = hits
        self.output = output


class Objection:
    """Why a call is refused for what it does, whatever secrets it holds.

    `deed` completes "it would ...", and may name the absolute `path` as {path}.
    """

    def __init__(self, rule: str, deed: str, path: str = "", kind: str = Verdict.BLOCK) -> None:
        self.rule = rule
        self.deed = deed
        self.path = path
        self.kind = kind
