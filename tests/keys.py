"""Real private keys, made from a seed so that a test sees the same one each time."""

import math
import random
import subprocess

_INTEGER, _STRING, _NULL, _OID, _SEQUENCE = 2, 4, 5, 6, 0x30
_RSA, _EC = "2a864886f70d010101", "2a8648ce3d0201"
# Each curve's object identifier, and the bits of a key.
_CURVES = {
    "P-224": ("2b81040021", 223),
    "P-256": ("2a8648ce3d030107", 255),
    "P-384": ("2b81040022", 383),
    "P-521": ("2b81040023", 521),
    "secp256k1": ("2b8104000a", 255),
}
_BARE = {"ED25519": ("2b6570", 32), "X25519": ("2b656e", 32), "ED448": ("2b6571", 57)}
KINDS = ("RSA", *_CURVES, *_BARE)


def openssl(*arguments, stdin=b""):
    done = subprocess.run(["openssl", *arguments], input=stdin, capture_output=True, check=True)
    return done.stdout


def pem_key(kind, rsa_bits=1024):
    rng = random.Random(kind)
    if kind == "RSA":
        algorithm, key = _oid(_RSA) + _field(_NULL), _rsa_key(rng, rsa_bits)
    elif kind in _CURVES:
        curve, bits = _CURVES[kind]
        number = rng.getrandbits(bits).to_bytes(math.ceil(bits / 8))
        algorithm = _oid(_EC) + _oid(curve)
        key = _field(_SEQUENCE, _integer(1), _field(_STRING, number))
    else:
        curve, size = _BARE[kind]
        algorithm, key = _oid(curve), _field(_STRING, rng.randbytes(size))
    der = _field(_SEQUENCE, _integer(0), _field(_SEQUENCE, algorithm), _field(_STRING, key))
    return openssl("pkey", "-inform", "DER", stdin=der)


def _rsa_key(rng, bits):
    p, q, e = _prime(rng, bits // 2), _prime(rng, bits // 2), 65537
    d = pow(e, -1, (p - 1) * (q - 1))
    numbers = 0, p * q, e, d, p, q, d % (p - 1), d % (q - 1), pow(q, -1, p)
    return _field(_SEQUENCE, *map(_integer, numbers))


def _prime(rng, bits):
    while True:
        candidate = rng.getrandbits(bits) | 3 << bits - 2 | 1
        if pow(2, candidate - 1, candidate) == 1:
            return candidate


def _field(tag, *content):
    size = sum(map(len, content))
    length = bytes([size]) if size < 0x80 else b"\x82" + size.to_bytes(2)
    return bytes([tag]) + length + b"".join(content)


def _integer(number):
    return _field(_INTEGER, number.to_bytes(number.bit_length() // 8 + 1))


def _oid(digits):
    return _field(_OID, bytes.fromhex(digits))
