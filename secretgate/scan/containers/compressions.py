"""Decompresses a piece at a time. The standard file classes drop what came before any damage."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from secretgate.scan.containers import BZIP2, GZIP, LZMA, XZ, ZSTANDARD
from secretgate.scan.containers.limits import (
    DAMAGED,
    MAX_IN_MEMORY,
    Budget,
    ContainerError,
    unsupported,
)
from secretgate.system.text import PIECE_BYTES

DEFLATE = "deflate"  # as in a zip: gzip without its header
_STEP = 1 << 16  # damage loses what this much input holds


def decompressed(
    pieces: Iterator[bytes], compression: str, budget: Budget, is_single: bool = False
) -> Iterator[bytes]:
    """Streams that were joined end to end are all read, unless the data `is_single`."""
    decompressor = _decompressor(compression)
    for piece in pieces:
        for start in range(0, len(piece), _STEP):
            data = piece[start : start + _STEP]
            while True:
                if decompressor.eof:
                    if is_single or not (data := data.lstrip(b"\0")):
                        break
                    decompressor = _decompressor(compression)
                try:
                    output = decompressor.decompress(data, PIECE_BYTES)
                except Exception:  # each library has errors of its own
                    raise ContainerError(DAMAGED) from None
                budget.spend(len(output))
                yield output
                if decompressor.eof:
                    data = decompressor.unused_data
                elif len(output) == PIECE_BYTES:
                    data = getattr(decompressor, "unconsumed_tail", b"")  # the others keep theirs
                else:
                    break
    if not decompressor.eof and not is_single:
        raise ContainerError(DAMAGED)


def _decompressor(compression: str) -> Any:
    if compression in (GZIP, DEFLATE):
        return zlib.decompressobj(31 if compression == GZIP else -15)
    try:  # Python can be built without these, and has Zstandard from 3.14 on
        if compression == BZIP2:
            return import_module("bz2").BZ2Decompressor()
        if compression in (XZ, LZMA):
            return import_module("lzma").LZMADecompressor(memlimit=MAX_IN_MEMORY)
        if compression == ZSTANDARD:
            return import_module("compression.zstd").ZstdDecompressor()
    except ImportError:
        pass
    raise unsupported(compression)
