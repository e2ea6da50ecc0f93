"""Hyperscan's expressions for the lines of a dump that could spell a secret.

Each starts with a digit or a literal, to which hyperscan can skip. Any other start would cost a
pass over every byte. In a dump of text, every number starts with a digit.
"""

from __future__ import annotations

from secretgate.engine.dump_lines import BYTE_GAP, DUMP_CELLS, HEX

_AFTER_BYTE = f"{BYTE_GAP}(?:0[ ,]{{1,3}})?"
_LETTERS_AND_DIGITS = filter(str.isalnum, map(chr, range(128)))
DUMP_OUTLINES = [
    rf"[0-9]{HEX}{{0,2}}{_AFTER_BYTE}(?:(?:0x)?{HEX}{{2,3}}{_AFTER_BYTE}){{4}}{HEX}",
    r"(?:[0-9]{2,3}\.){7}[0-9]",
    # Every kind of word. A literal space in its gap would be three times slower.
    rf"[0-9]{HEX}{{0,3}}[^\S\n]{{1,4}}{HEX}{{4}}[0-9A-Fa-f ]{{10}}",
    *[f"{char}   (?:[!-~]   ){{3}}" for char in _LETTERS_AND_DIGITS],
    *[f"{nul}   [!-~]{nul}   " for nul in (r"  \\0", " nul")],
    DUMP_CELLS["column"],
    DUMP_CELLS["asn1"],
]
