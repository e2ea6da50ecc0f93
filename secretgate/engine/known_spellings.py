"""A short known value in hex and base64, where the run is too short for the engine to decode."""

from __future__ import annotations

from binascii import b2a_base64

from secretgate.engine.known_value import SEED, WHOLE, KnownValue


def encoded_spellings(value: KnownValue) -> list[KnownValue]:
    data = value.text.encode(errors="replace")
    spellings = [data.hex(), data.hex().upper(), b2a_base64(data).decode().strip()]
    for shift in range(3):  # only the characters that the neighbouring bytes leave alone
        encoded = b2a_base64(bytes(shift) + data).decode()
        spellings.append(encoded[(shift * 4 + 2) // 3 : (shift + len(data)) * 4 // 3])
    return [KnownValue(s, value.name, value.path, WHOLE) for s in spellings if len(s) > SEED]
