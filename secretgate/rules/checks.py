"""Named offline checks that rules refer to. Each is given the matched secret."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def not_filler(value: str) -> bool:
    """Not a prefix followed by padding, as documentation writes it."""
    lowered = value.lower()
    return len(set(value[-16:])) > 3 and not any(w in lowered for w in ("xxxxxx", "example"))


def crc32_base62(token: str) -> bool:
    """GitHub and npm: the last six characters are a CRC32 of the body."""
    from zlib import crc32

    crc = crc32(token[4:-6].encode())
    return token[-6:] == "".join(_BASE62[crc // 62**place % 62] for place in range(5, -1, -1))


# A match that fails one of these is no finding.
CHECKS: "dict[str, Callable[[str], bool]]" = {"not-filler": not_filler}
# Vendors change formats, so a match that fails one of these only drops to medium confidence.
CHECKSUMS: "dict[str, Callable[[str], bool]]" = {"crc32-base62": crc32_base62}
