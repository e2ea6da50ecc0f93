"""One of the user's own secrets, and how widely to hunt it."""

from __future__ import annotations

PIECES = "pieces"  # everywhere, whole or in part
KEY = "key"  # the same, for the lines of a private key, of which some are public
WHOLE = "whole"  # everywhere, but only whole
ENTRY = "entry"  # too ordinary for that: only beside its name, or alone on a line

SEED = 7  # so many bytes in a row, layout aside, make a place worth a closer look
# What programs put between a value's characters when they wrap, quote or escape it.
_LOWER_CASE = bytes(range(256)).lower()
_LAYOUT = bytes(range(33)) + b"\"$'+,\\|"


class KnownValue:
    """One secret. `name` is its variable and `path` its file, where it has them.

    Its first `prefix` characters are predictable, like `sk_live_`.
    """

    __slots__ = ("hunt", "name", "path", "prefix", "text")

    def __init__(
        self, text: str, name: str = "", path: str = "", hunt: str = PIECES, prefix: int = 0
    ) -> None:
        self.text = text
        self.name = name
        self.path = path
        self.hunt = hunt
        self.prefix = prefix


def squeeze(text: str) -> bytes:
    """The bytes of `text` without its layout, in lower case."""
    return squeeze_bytes(text.encode("utf-8", "surrogatepass"))


def squeeze_bytes(data: bytes) -> bytes:
    return data.translate(_LOWER_CASE, _LAYOUT)
