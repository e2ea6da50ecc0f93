"""Writes masks, and recognises them."""

from secretgate.engine.finding import Finding
from secretgate.rules.pattern import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

MASK_START = "[REDACTED:"
MASK = lazy(r"\[REDACTED:(?P<rule>[\w.-]{1,64}):(?P<tag>[0-9a-f]{8})\]")


def apply_masks(text: str, findings: "Iterable[Finding]", tag: "Callable[[str], str]") -> str:
    """Replace each part of each finding, and nothing else."""
    pieces, position = [], 0
    for finding in findings:
        mask = f"{MASK_START}{finding.rule}:{tag(finding.value(text))}]"
        for start, end in finding.parts:
            pieces += text[position:start], mask
            position = end
    return "".join([*pieces, text[position:]])
