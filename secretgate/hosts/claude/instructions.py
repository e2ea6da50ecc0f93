"""The files that Claude Code sends to the model by itself, with no tool call."""

from __future__ import annotations

import os

from secretgate.hosts import Json
from secretgate.hosts.claude import DESCRIPTION
from secretgate.hosts.instructions import MAX_IMPORT_DEPTH, lineage, with_imports
from secretgate.policy.gate import Gate
from secretgate.system import files, paths


def at_start(payload: Json, gate: Gate) -> list[str]:
    locations = gate.locations
    user = DESCRIPTION.user_folder(locations)
    sessions = paths.parent(paths.slashed(str(payload.get("transcript_path") or "")))
    found = [f"{user}/CLAUDE.md", *_rules(f"{user}/rules"), f"{sessions}/memory/MEMORY.md"]
    start = locations.env.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or "."
    for folder in lineage(paths.absolute(start)):
        found += _in_folder(folder)
    return with_imports(found, locations.home)


def brought_by(path: str, gate: Gate) -> list[str]:
    """Reading a file also sends the instructions of the subfolders that it lies in."""
    root = gate.locations.root
    folders = [f for f in lineage(paths.parent(path)) if paths.within(f, root) and f != root]
    found = [name for folder in folders for name in _in_folder(folder)]
    return with_imports(found, gate.locations.home)


def _in_folder(folder: str) -> list[str]:
    folder = folder.rstrip("/")
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    found = [path for name in names if paths.exists(path := f"{folder}/{name}")]
    return (found or [f"{folder}/AGENTS.md"]) + _rules(f"{folder}/.claude/rules")


def _rules(folder: str, depth: int = 0) -> list[str]:
    if depth > MAX_IMPORT_DEPTH or not files.is_folder(folder):
        return []
    below = [f"{folder}/{name}" for name in os.listdir(folder)]
    nested = [rule for path in below for rule in _rules(path, depth + 1)]
    return [path for path in below if path.endswith(".md")] + nested
