"""What an agent is about to do or to see, in terms that no host owns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from secretgate.policy.flattened import FlattenedJson

_GENERATORS = ("rand", "keygen", "genkey", "genrsa", "genpkey", "uuid", "pwgen", "secrets.token")


class Change:
    """A change to one file: new `content`, a list of `edits`, or with neither its deletion.

    An edit is (old, new, every occurrence?). `source` names the file's old path in a rename.
    `apply` is for a host whose edits are more than replacements: see `applied_to`.
    """

    def __init__(
        self,
        path: str,
        content: str | None = None,
        edits: Sequence[tuple[str, str, bool]] = (),
        source: str | None = None,
        apply: Callable[[str], str | None] | None = None,
    ) -> None:
        self.path = path
        self.content = content
        self.edits = edits
        self.source = source
        self._apply = apply

    def applied_to(self, text: str) -> str | None:
        """`text` after the edits; None unless each of them fits it beyond doubt."""
        if self._apply:
            return self._apply(text)
        for old, new, everywhere in self.edits:
            old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
            if old not in text or (text.count(old) > 1 and not everywhere):
                return None
            text = text.replace(old, new)
        return text


class Rewrite:
    """The whole-file write that must take the place of an edit whose old text holds masks."""

    def __init__(self, masked: str) -> None:
        self.masked = masked  # what the host is to write
        self.restored = masked  # what the file will hold once it is repaired; never for the host


class Call:
    """A tool call. With no `changes`, `command` or `reads`, all its `arguments` leave the machine.

    `reads` are the files or folders that a local, read-only tool looks at ("." if it names none).
    Paths may be relative to `cwd`. The policy fills in `rewrites`, by absolute path.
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
        self.is_rewritable = True  # False where the host's tool can be given no whole file
        self.is_rewrite = False  # it carries out one, which was judged as the edit that it was
        self.rewrites: dict[str, Rewrite] = {}

    @property
    def generates(self) -> bool:
        """Whether it may make a secret out of chance, so that another would do as well."""
        return any(map((self.command or "").__contains__, _GENERATORS))

    @property
    def own_text(self) -> str:
        """All that the agent spelled out. It has seen any value that stands here."""
        edits = [text for change in self.changes for edit in change.edits for text in edit[:2]]
        return "\n".join([self.command or FlattenedJson(self.arguments).text, *edits])
