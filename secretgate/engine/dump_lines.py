"""What a line of a dump looks like: enough cells in a row, of one of these kinds."""

from __future__ import annotations

HEX = "[0-9A-Fa-f]"
BYTE_GAP = r"""[ :,+'"]{1,5}"""
LONGEST_CELLS = 200  # characters that one of these can match
DUMP_CELLS = {
    "bytes": rf"(?:(?:0x)?{HEX}{{2,3}}{BYTE_GAP}(?:0[ ,]{{1,3}})?){{5}}{HEX}"  # hexdump -C, lists
    r"|(?:[0-9]{2,3}\.){7}[0-9]",
    "words": rf"(?:{HEX}{{4}} {{1,4}}){{3}}{HEX}{{4}}",  # xxd, hexdump, od -x
    "long_words": rf"(?:{HEX}{{8}} ){{3}}{HEX}{{8}}",  # xxd -e, xxd -b
    "groups": rf"(?:{HEX}{{6}} ){{3}}{HEX}{{6}}  |{HEX}{{16}} {HEX}{{16}}  ",  # xxd -g
    "decimal_words": r"(?:[0-6][0-9]{4} {1,3}){5}[0-6][0-9]{4}",  # od -d
    "octal_words": r"(?:[01][0-7]{5} {1,2}){3}[01][0-7]{5}",  # od
    # Three literal spaces would have hyperscan stop at every indentation.
    "characters": r"(?:[!-~]\s{3}){6}[!-~]|(?:[!-~](?:  \\0| nul)   ){4}",  # od -c, od -a
    "column": r"(?:[0-9]{2,3},?\n[ +-]{1,12}(?:[0-9]{1,4}: )?){7}[0-9]",  # a diff of two buffers
    "asn1": r"(?:\[HEX DUMP\]|INTEGER {1,20}):[0-9A-F]{32}",  # openssl asn1parse
}
# The lookahead spares most spaces the alternatives.
DUMP_LINE = "[ :,.'\"\\[(](?=[!-~][ 0-9A-Fa-fxHN])(?:{})".format(
    "|".join([f"(?P<{name}>{cells})" for name, cells in DUMP_CELLS.items()])
)
_FEWEST_DIGITS = b"0" * 11  # that a row of numbers has
_GAPS = b" :,+'\".x-\n"
_DIGITS = bytes.maketrans(b"123456789abcdefABCDEF", b"0" * 21)
_SPACES = b"a" * 9 + b" " * 5 + b"a" * 18 + b" " + b"a" * 223  # each byte: white space or not


def may_hold_dump(text: str) -> bool:
    """False if DUMP_LINE cannot match. This is several times quicker than that search."""
    data = text.encode("ascii", "replace")
    if _FEWEST_DIGITS in data.translate(_DIGITS, _GAPS):
        return True
    return b"a   a   a   a" in data.translate(_SPACES) or b" \\0 " in data or b" nul " in data
