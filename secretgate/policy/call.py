"""What an agent is about to do or to see, in terms that no host owns."""

from __future__ import annotations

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
        edits: Sequence[tuple[str, str, bool]] = (),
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
        arguments: Any,
        cwd: str,
        *,
        changes: Sequence[Change] = (),
        command: str | None = None,
        reads: Sequence[str] = (),
    ) -> None:
        self.tool = tool
        self.arguments = arguments
        self.cwd = cwd
        self.changes = changes
        self.command = command
        self.reads = reads
