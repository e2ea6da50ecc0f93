"""How far a container is followed, and the reasons for which one is given up."""

from __future__ import annotations

from collections.abc import Iterator
from io import BytesIO

from secretgate.system import SecretgateError

MAX_DEPTH = 8  # an image holds a layer, that a war, that a jar: real files stay far below
# A file may unpack to so many times what has been read of it, once it is past the allowance.
MAX_RATIO, RATIO_ALLOWANCE = 200, 64 << 20
MAX_IN_MEMORY = (
    128 << 20
)  # zip and SQLite need seeking: where they are no file, they are held whole
MAX_INDEX = 16 << 20  # a zip's list of members, or the header of one member of a tar
_COST_OF_MEMBER = 1024  # so that a great many empty members count as well

DAMAGED = "damaged archive"
ENCRYPTED = "encrypted archive"
TOO_DEEP = f"archive nested past the depth limit of {MAX_DEPTH}"
TOO_COMPRESSED = f"archive past the compression ratio limit of {MAX_RATIO}"
TOO_LARGE = f"archive past the size limit of {MAX_IN_MEMORY >> 20} MB for one held in memory"
INDEX_TOO_LARGE = f"archive with an index past the size limit of {MAX_INDEX >> 20} MB"


class ContainerError(SecretgateError):
    """A container, or a part of it, cannot be read. The message is the reason to report."""


def unsupported(compression: str) -> ContainerError:
    return ContainerError(f"archive in an unsupported compression ({compression})")


class Budget:
    """What one outermost container, with all that is nested in it, has used so far."""

    def __init__(self) -> None:
        self.packed = 0  # bytes read of the outermost one
        self.in_memory = 0
        self.is_spent = False
        self._unpacked = 0

    def has_room(self, size: int) -> bool:
        return self._unpacked + size <= RATIO_ALLOWANCE + MAX_RATIO * self.packed

    def spend(self, size: int = _COST_OF_MEMBER) -> None:
        if self.is_spent or not self.has_room(size):
            self.is_spent = True
            raise ContainerError(TOO_COMPRESSED)
        self._unpacked += size

    def reading(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Count the outermost container's bytes as they pass."""
        for piece in pieces:
            self.packed += len(piece)
            yield piece

    def hold(self, pieces: Iterator[bytes], copies: int = 1) -> BytesIO:
        """All of `pieces` in memory, with room for so many `copies`."""
        held = BytesIO()
        for piece in pieces:
            self.in_memory += len(piece) * copies
            if self.in_memory > MAX_IN_MEMORY:
                raise ContainerError(TOO_LARGE)
            held.write(piece)
        return held
