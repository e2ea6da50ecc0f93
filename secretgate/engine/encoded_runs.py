"""Finds the runs of characters that may be text in base64 or hex."""

from __future__ import annotations

from secretgate.rules.pattern import quick

MIN_RUN = 20
# Fifteen characters of ASCII in base64, or sixteen in hex. Few identifiers or hashes look so.
_THIRD, _FOURTH = "[014589ABEFIJMNQRUVYZcdghklopstwx]", "[A-Za-z0-9]"
_QUAD = f"(?:[CDI-Za-f][AC-HQS-Xgi-nwyz0-3]{_THIRD}{_FOURTH})"
BASE64_TEXT = _QUAD + "{5}"
# In source code the run must also hold this, whose rare first character hyperscan can skip to.
BASE64_IN_CODE = f"(?:[0-3GHWX]{_THIRD}{_FOURTH}|[014589]{_FOURTH}|[0-9]){_QUAD}{{3}}|QU[tN]JQ"
HEX_TEXT = "(?:[2-7][0-9A-Fa-f]|0[9ADad]){16}"
SHORT_ENCODED_TEXT = _QUAD + "{2}|(?:[2-7][0-9A-Fa-f]){8}"  # as much as eight characters give
ENCODED_TEXT = quick(f"(?<![0-9.])(?P<hex>{HEX_TEXT})|{BASE64_TEXT}")  # not in a decimal number
_RUN = b"a" * MIN_RUN
# Each byte's class: a for a letter or digit, b for base64's other characters, else a space.
_CLASSES = b"%43sb b b%s%7s%s    b %s%133s" % (b"", b"a" * 10, b"", b"a" * 26, b"a" * 26, b"")
MEDIA = "iVBORw0KGgo", "/9j/4", "R0lGOD", "UklGR", "d09GR", "d09GMg"  # images and fonts


def long_runs(text: str) -> list[tuple[int, int]]:
    """The spans of base64's characters that hold MIN_RUN letters and digits in a row."""
    classes = text.encode("ascii", "replace").translate(_CLASSES) + b" "
    runs, end = [], 0
    while (inside := classes.find(_RUN, end)) >= 0:
        start, end = classes.rfind(b" ", end, inside) + 1, classes.find(b" ", inside)
        if not text.startswith(MEDIA, start):
            runs.append((start, end))
    return runs
