"""The files that Claude Code sends to the model by itself, with no tool call."""

from secretgate.hosts.folders import lineage
from secretgate.rules.pattern import lazy
from secretgate.system import files, paths
from secretgate.system.native import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from secretgate.hosts import Json
    from secretgate.policy.gate import Gate

_MENTION = lazy(r'(?<![\w@])@(?:"([^"\n]+)"|((?:\\ |\S)+))')
_MAX_IMPORT_DEPTH = 5
_MAX_PATH = 1024


def mentioned(text: str, folder: str, gate: "Gate") -> list[str]:
    """The files that `@path` or `@"path"` names. Punctuation or `#L1-9` may follow it."""
    found: dict[str, None] = {}
    for match in _MENTION.finditer(text) if "@" in text else ():
        name = (match[1] or match[2])[:_MAX_PATH]
        if name.startswith("~/"):
            name = gate.places.home + name[1:]
        bare = name.partition("#")[0].replace("\\ ", " ")
        for spelling in (name, bare, bare.rstrip(".,;:!?)]}'\"`*>")):
            if spelling and paths.exists(path := paths.absolute(spelling, folder)):
                found[path] = None
    return list(found)


def at_start(payload: "Json", gate: "Gate") -> list[str]:
    places = gate.places
    user = places.env.get("CLAUDE_CONFIG_DIR") or f"{places.home}/.claude"
    sessions = paths.parent(paths.slashed(str(payload.get("transcript_path") or "")))
    found = [f"{user}/CLAUDE.md", *_rules(f"{user}/rules"), f"{sessions}/memory/MEMORY.md"]
    start = places.env.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or "."
    for folder in lineage(paths.absolute(start)):
        found += _in_folder(folder)
    return _with_imports(found, gate)


def brought_by(path: str, gate: "Gate") -> list[str]:
    """Reading a file also sends the instructions of the subfolders that it lies in."""
    root = gate.places.root
    folders = [f for f in lineage(paths.parent(path)) if paths.within(f, root) and f != root]
    return _with_imports([name for folder in folders for name in _in_folder(folder)], gate)


def _in_folder(folder: str) -> list[str]:
    folder = folder.rstrip("/")
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    found = [path for name in names if paths.exists(path := f"{folder}/{name}")]
    return (found or [f"{folder}/AGENTS.md"]) + _rules(f"{folder}/.claude/rules")


def _rules(folder: str, depth: int = 0) -> list[str]:
    if depth > _MAX_IMPORT_DEPTH or not files.is_folder(folder):
        return []
    below = [f"{folder}/{name}" for name in os.listdir(folder)]
    nested = [rule for path in below for rule in _rules(path, depth + 1)]
    return [path for path in below if path.endswith(".md")] + nested


def _with_imports(starts: list[str], gate: "Gate") -> list[str]:
    found = dict.fromkeys(filter(paths.exists, starts))
    latest = list(found)
    for _ in range(_MAX_IMPORT_DEPTH):
        texts = [(_without_code(files.read_text(path) or ""), path) for path in latest]
        named = [name for text, path in texts for name in mentioned(text, paths.parent(path), gate)]
        latest = [name for name in dict.fromkeys(named) if name not in found]
        found |= dict.fromkeys(latest)
    return list(found)


def _without_code(markdown: str) -> str:
    """An `@path` between backticks imports nothing."""
    return " ".join(markdown.replace("```", "`").split("`")[::2])
