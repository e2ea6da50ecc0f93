"""Writes masks, and recognises them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from secretgate.engine.finding import Finding
from secretgate.rules.config import Config
from secretgate.rules.pattern import quick
from secretgate.rules.rule import DENY_WORD, HIGH_ENTROPY, KNOWN_PIECE, KNOWN_VALUE, SECRET_OUTPUT

MASK_START = "[REDACTED:"
MASK = quick(r"\[REDACTED:(?P<rule>[\w.-]{1,64}):(?P<tag>[0-9a-f]{8})\]")
_OTHER_RULES = (KNOWN_VALUE, KNOWN_PIECE, DENY_WORD, HIGH_ENTROPY, SECRET_OUTPUT)


def apply_masks(text: str, findings: Iterable[Finding], tag: Callable[[str], str]) -> str:
    """Replace each part of each finding, and nothing else."""
    pieces: list[str] = []
    position = 0
    for finding in findings:
        mask = f"{MASK_START}{finding.rule}:{tag(finding.value(text))}]"
        for start, end in finding.parts:
            pieces += text[position:start], mask
            position = end
    return "".join([*pieces, text[position:]])


def is_ours(rule: str, config: Config) -> bool:
    """A mask that names no rule of ours could hide a token."""
    return rule in _OTHER_RULES or config.has_rule(rule)


def outside_masks(findings: list[Finding], text: str, config: Config) -> list[Finding]:
    """Cut our own masks out of `findings`."""
    masked = bytearray(len(text))
    for mask in MASK.finditer(text):
        if is_ours(mask["rule"], config):
            masked[mask.start() : mask.end()] = b"\1" * len(mask[0])
    kept = []
    for finding in findings:
        if parts := tuple([part for part in finding.parts if masked.find(1, *part) < 0]):
            kept.append(finding.at(parts))
    return kept
