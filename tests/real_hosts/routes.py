"""Each way for a secret to reach a file or the model, and what becomes of it on each host."""

from tests.real_hosts.claude import Claude, ClaudeWithoutPlugin
from tests.real_hosts.codex import Codex, CodexCodeMode
from tests.real_hosts.gemini import Gemini
from tests.real_hosts.managed import ClaudeUnderPolicy

BLOCKED = "blocked"  # the tool did not run
MASKED = "masked"  # the model got the text, with a mask in it
STOPPED = "stopped"  # the request was not sent
OPEN = "open"  # the secret got through
ABSENT = "no such route"  # it does not leak even without secretgate

HOSTS = {
    "Gemini CLI": Gemini,
    "Claude Code": Claude,
    "Claude Code, managed settings": ClaudeUnderPolicy,
    "Claude Code, plugin not loaded": ClaudeWithoutPlugin,
    "Codex": Codex,
    "Codex, code mode": CodexCodeMode,
}
TABLE = {
    "write": (BLOCKED, BLOCKED, BLOCKED, BLOCKED, BLOCKED, BLOCKED),
    "edit": (BLOCKED, BLOCKED, BLOCKED, BLOCKED, BLOCKED, BLOCKED),
    "shell write": (BLOCKED, BLOCKED, BLOCKED, BLOCKED, BLOCKED, BLOCKED),
    "shell": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "failing shell": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "background shell, still running": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "background shell, last output": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "read": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "search": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "MCP result": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "MCP resource": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "MCP error": (MASKED, MASKED, MASKED, STOPPED, OPEN, OPEN),
    "subagent": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
    "prompt": (STOPPED, STOPPED, STOPPED, STOPPED, STOPPED, STOPPED),
    "piped text": (STOPPED, STOPPED, STOPPED, STOPPED, STOPPED, STOPPED),
    "`@file`": (STOPPED, STOPPED, STOPPED, STOPPED, ABSENT, ABSENT),
    "project instruction file": (MASKED, MASKED, STOPPED, STOPPED, STOPPED, STOPPED),
    "user instruction file": (STOPPED, MASKED, STOPPED, STOPPED, STOPPED, STOPPED),
    "fallback instruction file": (MASKED, MASKED, STOPPED, STOPPED, STOPPED, STOPPED),
    "system prompt file": (STOPPED, STOPPED, STOPPED, STOPPED, STOPPED, STOPPED),
    "skill description": (STOPPED, MASKED, STOPPED, STOPPED, STOPPED, STOPPED),
    "skill": (MASKED, MASKED, BLOCKED, BLOCKED, STOPPED, STOPPED),
    "command run by a skill": (ABSENT, MASKED, MASKED, MASKED, ABSENT, ABSENT),
    "slash command": (STOPPED, MASKED, STOPPED, STOPPED, ABSENT, ABSENT),
    "subagent description": (STOPPED, MASKED, STOPPED, STOPPED, STOPPED, STOPPED),
    "subagent definition": (BLOCKED, BLOCKED, BLOCKED, BLOCKED, BLOCKED, BLOCKED),
    "output style": (ABSENT, MASKED, STOPPED, STOPPED, ABSENT, ABSENT),
    "commit subject": (ABSENT, MASKED, STOPPED, STOPPED, ABSENT, ABSENT),
    "file-changed reminder": (ABSENT, MASKED, STOPPED, OPEN, ABSENT, ABSENT),
    "resume": (MASKED, MASKED, MASKED, MASKED, MASKED, MASKED),
}


def as_markdown():
    rows = [["Route", *HOSTS], ["---"] * (len(HOSTS) + 1)]
    for route, cells in TABLE.items():
        rows.append([route, *(f"**{cell}**" if cell == OPEN else cell for cell in cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
