"""The hash behind tags and fingerprints."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import blake2b


def digest(data: bytes, size: int, key: bytes = b"") -> str:
    """`size` bytes of BLAKE2b, in hex."""
    return blake2b(data, digest_size=size, key=key).hexdigest()


def digests(items: Iterable[bytes], size: int, key: bytes) -> list[str]:
    """The `digest` of each item, with the key set up only once."""
    keyed, results = blake2b(digest_size=size, key=key), []
    for item in items:
        (state := keyed.copy()).update(item)
        results.append(state.hexdigest())
    return results
