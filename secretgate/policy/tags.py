"""Short names for secrets."""

from __future__ import annotations

import os

from secretgate.system import files
from secretgate.system.atomic_write import write_atomic
from secretgate.system.hashing import digests
from secretgate.system.locations import Locations

_KEY_SIZE = 32


class Tags:
    """Hashes under a per-user random key: equal secrets look equal, and none can be guessed."""

    def __init__(self, locations: Locations) -> None:
        self._key_path = locations.key
        self._key = b""

    def tag(self, value: str) -> str:
        return self.of_each([value])[0]

    def of_each(self, values: list[str]) -> list[str]:
        self._key = self._key or self._load_key()
        return digests(map(files.encode, values), 4, self._key)

    def _load_key(self) -> bytes:
        fresh = os.urandom(_KEY_SIZE)
        try:
            stored = files.read_bytes(self._key_path)
            if stored is not None and len(stored) == _KEY_SIZE:
                return stored
            write_atomic(self._key_path, fresh, overwrite=stored is not None)
        except FileExistsError:  # another first call was quicker
            return files.read_bytes(self._key_path) or fresh
        except OSError:
            pass  # a read-only home: tags then hold for this call alone
        return fresh
