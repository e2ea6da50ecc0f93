"""Other spellings of a known value, where too little of it would be left to find it by."""

from __future__ import annotations

from binascii import b2a_base64

from secretgate.engine.key_layout import private_numbers
from secretgate.engine.known_value import SEED, WHOLE, KnownValue

_MARKUP = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;"}


def encoded_spellings(value: KnownValue) -> list[KnownValue]:
    """In hex and base64, for a value so short that the engine would not decode its run."""
    data = value.text.encode(errors="replace")
    spellings = [data.hex(), data.hex().upper(), b2a_base64(data).decode().strip()]
    for shift in range(3):  # only the characters that the neighbouring bytes leave alone
        encoded = b2a_base64(bytes(shift) + data).decode()
        spellings.append(encoded[(shift * 4 + 2) // 3 : (shift + len(data)) * 4 // 3])
    return [KnownValue(s, value.name, value.path, WHOLE) for s in spellings if len(s) > SEED]


def escaped_spellings(value: KnownValue) -> list[KnownValue]:
    """As in a URL, in XML, in JSON and by Python, for a value with symbols."""
    text = value.text
    data = text.encode(errors="replace")
    symbols = [byte for byte in set(data) if byte > 127 or not chr(byte).isalnum()]
    in_url = {byte: f"%{byte:02X}" for byte in symbols if byte not in b"-_.~"}
    in_json = {ord(char): f"\\u{ord(char):04x}" for char in text if not char.isascii()}
    spellings = {
        data.decode("latin-1").translate(in_url),
        data.decode("latin-1").translate(in_url | {32: "+"}),
        data.decode("latin-1"),  # as decoded base64 and dumps have it
        text.translate(str.maketrans(_MARKUP)),
        text.translate({ord(char): f"\\u{ord(char):04x}" for char in "&<>"}),
        text.translate(in_json),
    }
    return [KnownValue(s, value.name, value.path, value.hunt) for s in sorted(spellings - {text})]


def numbers_in_hex(key: KnownValue) -> list[KnownValue]:
    return [KnownValue(number.hex(), key.name, key.path) for number in private_numbers(key.text)]
