"""Random strings that no name or format marks as secrets. Found only on request."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.evidence import (
    LOOSE,
    weigh,
)
from secretgate.engine.finding import Finding
from secretgate.engine.name_features import VAGUE_NAME
from secretgate.engine.search import Search
from secretgate.rules.entropy import is_random
from secretgate.rules.pattern import quick
from secretgate.rules.rule import HIGH_ENTROPY, LOW

_STRING = quick(r"(?:\\[nrt])?+(?P<value>[\w+/-]{20,}+={0,2})")
_LONGEST = 256  # anything longer is data: an image, a certificate, a source map
_DIGEST_LABEL = quick(r"(?i)(?:sha\d*|md5|hash|checksum|digest|integrity|commit|\bh1)\W{1,5}$")


def random_strings(search: Search) -> Iterator[Finding]:
    text = search.text
    if HIGH_ENTROPY in search.disabled:
        return
    for match in _STRING.finditer(text):
        start, end = match.span("value")
        value = match["value"]
        if len(value) > _LONGEST or not is_random(value):
            continue
        labelled = _DIGEST_LABEL.search(text, max(0, start - 16), start)
        evidence = weigh(value, (VAGUE_NAME, LOOSE))
        if not labelled and evidence.confidence and "uuid" not in evidence.features:
            yield Finding(((start, end),), HIGH_ENTROPY, LOW, -1)
