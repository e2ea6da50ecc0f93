"""Files that hold other files or tables: archives, compressed files and SQLite databases.

A container is known by its first bytes, since the layers of a container image have no suffix.
"""

from __future__ import annotations

SEPARATOR = "!"  # as in outer.zip!inner/path
ZIP, TAR, SQLITE, SQLITE_LOG = "zip", "tar", "SQLite", "SQLite log"
GZIP, BZIP2, XZ, LZMA, ZSTANDARD = "gzip", "bzip2", "xz", "lzma", "Zstandard"
# Only a guess at which files will take long.
USUAL_SUFFIXES = (".zip", ".jar", ".war", ".whl", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst")

_ZIP_ENTRY = b"PK\3\4"
_SIGNATURES = {
    _ZIP_ENTRY: ZIP,
    b"PK\5\6": ZIP,  # an empty one
    b"PK\7\x08PK": ZIP,  # the first part of a split one
    b"JM\1\0PK": ZIP,  # a Java module
    b"\x1f\x8b\x08": GZIP,
    **{b"BZh%d1AY&SY" % level: BZIP2 for level in range(1, 10)},
    b"\xfd7zXZ\0": XZ,
    b"\x5d\0\0\x80\0": LZMA,
    b"\x28\xb5\x2f\xfd": ZSTANDARD,
    b"SQLite format 3\0": SQLITE,
    b"\x37\x7f\x06\x82": SQLITE_LOG,
    b"\x37\x7f\x06\x83": SQLITE_LOG,
    # These are known only so that a report can name them.
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"Rar!\x1a\x07": "RAR",
    b"\x04\x22\x4d\x18": "LZ4",
    b"LZIP\1": "lzip",
    b"\x89LZO\0": "LZO",
    b"\x1f\x9d\x90": "compress",
    b"MSCF\0\0\0\0": "Cabinet",
}
_STARTS = frozenset(signature[:2] for signature in _SIGNATURES)


def container_format(head: bytes, path: str) -> str | None:
    """What kind of container a file is that starts with `head`, if any."""
    if head.startswith((b"ustar\0", b"ustar  \0"), 257):
        return TAR
    start = head[:2]
    if start in _STARTS:
        for signature, name in _SIGNATURES.items():
            if head.startswith(signature):
                return name
    elif start == b"#!" and _ZIP_ENTRY in head:  # a jar or a Python zip that can be run
        return ZIP
    return TAR if path.endswith(".tar") and 0 in head[:100] else None  # older than "ustar"


def outer_paths(path: str) -> list[str]:
    """The containers that a reported path may lie in, outermost first. Any name may hold a `!`."""
    return [path[:at] for at, char in enumerate(path) if char == SEPARATOR]
