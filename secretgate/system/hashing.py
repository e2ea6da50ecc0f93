"""The hash behind tags and fingerprints."""

from __future__ import annotations

from hashlib import blake2b


def digest(data: bytes, size: int, key: bytes = b"") -> str:
    """`size` bytes of BLAKE2b, in hex."""
    return blake2b(data, digest_size=size, key=key).hexdigest()
