"""Parses shell text with tree-sitter-bash, within a limit of time."""

import time

from secretgate.policy.shell.escapes import unescape
from secretgate.rules.pattern import quick
from secretgate.system import SecretgateError, files, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from regex import Match
    from tree_sitter import Node

_CHUNK_BYTES = 16 << 10
_MAX_SECONDS = 3  # error recovery can take quadratic time
# The grammar ends a word at a line continuation, where the shell joins it. A comment has none.
_CONTINUATION = quick(r"(?m)^[ \t]*+#.*+|\\\\|(?P<joint>\\\r?\n)")
# It also breaks `"a"\b` before the backslash, and `a$b-c$d/e` after the second dollar sign.
_FALSE_BREAK = quick(
    r"""\\(?<=[\w'"`)}]\\)[!-~](?:[\w.,:/=+@%-]|\\[!-~])*|\$(?<=\S\$)(?P<name>[A-Za-z_]\w*)"""
)


class TooComplex(SecretgateError):
    def __init__(self) -> None:
        super().__init__("the command is too long or too deeply nested to check; split it up")


class Source:
    """A piece of shell text and its syntax tree."""

    def __init__(self, text: str) -> None:
        if "\\\n" in text or "\\\r" in text:
            text = _CONTINUATION.sub(lambda match: "" if match["joint"] else match[0], text)
        self._data = files.encode(text.replace("\0", "")) + b"\n"
        self._deadline = time.monotonic() + _MAX_SECONDS
        self.root = self._parse()
        if "\\" in text or "$" in text:
            mended = _FALSE_BREAK.sub(self._mend, self._data.decode("latin-1")).encode("latin-1")
            if mended != self._data:
                self._data = mended
                self.root = self._parse()

    def _parse(self) -> "Node":
        root: Node = native.bash_parser().parse(self._read).root_node
        if time.monotonic() > self._deadline:
            raise TooComplex
        return root

    def _mend(self, match: "Match[str]") -> str:
        """Respell what the grammar took for the start of a new word."""
        if time.monotonic() > self._deadline:
            raise TooComplex
        start = match.start()
        node = self.root.named_descendant_for_byte_range(start, start + 1)
        if node and match["name"] and node.type in ("concatenation", "command"):
            return f"${{{match['name']}}}"
        if node and not match["name"] and node.type == "word" and node.start_byte == start:
            return "'" + unescape(match[0]).replace("'", "'\"'\"'") + "'"
        return match[0]

    def _read(self, offset: int, point: object) -> bytes:
        if time.monotonic() > self._deadline:
            return b""
        return self._data[offset : offset + _CHUNK_BYTES]

    def between(self, start: int, end: int) -> str:
        return self._data[start:end].decode("utf-8", "surrogateescape")

    def text(self, node: "Node") -> str:
        return self.between(node.start_byte, node.end_byte)
