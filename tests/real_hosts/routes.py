"""Each way for a secret to reach a file or the model, and what becomes of it on each host."""

from tests.real_hosts.claude import Claude, ClaudeWithoutPlugin
from tests.real_hosts.codex import Codex, CodexCodeMode
from tests.real_hosts.copilot import Copilot
from tests.real_hosts.gemini import Gemini
from tests.real_hosts.managed import ClaudeUnderPolicy
from tests.real_hosts.opencode import OpenCode
from tests.real_hosts.pi import Pi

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
    "Copilot CLI": Copilot,
    "OpenCode": OpenCode,
    "Pi": Pi,
}
_CELLS = {"B": BLOCKED, "M": MASKED, "S": STOPPED, "O": OPEN, "-": ABSENT}
# A letter for each of HOSTS, in their order.
# fmt: off
_ROWS = {
    "write":                           "B  B B B  B B  B  B  B",
    "edit":                            "B  B B B  B B  B  B  B",
    "shell write":                     "B  B B B  B B  B  B  B",
    "shell":                           "M  M M M  M M  M  M  M",
    "failing shell":                   "M  M M M  M M  M  M  M",
    "background shell, still running": "M  M M M  M M  M  -  -",
    "background shell, last output":   "M  M M M  M M  M  -  -",
    "read":                            "M  M M M  M M  M  M  M",
    "search":                          "M  M M M  M M  M  M  M",
    "MCP result":                      "M  M M M  M M  M  M  M",
    "MCP resource":                    "M  M M M  M M  -  M  M",
    "MCP error":                       "M  M M S  O O  O  M  M",
    "subagent":                        "M  M M M  M M  M  M  -",
    "prompt":                          "S  S S S  S S  S  M  M",
    "piped text":                      "S  S S S  S S  S  M  M",
    "`@file`":                         "S  S S S  - -  -  M  M",
    "project instruction file":        "M  M S S  S S  S  M  M",
    "user instruction file":           "S  M S S  S S  S  M  M",
    "fallback instruction file":       "M  M S S  S S  S  M  M",
    "system prompt file":              "S  S S S  S S  S  M  M",
    "skill description":               "S  M S S  S S  S  M  M",
    "skill":                           "M  M B B  S S  B  M  M",
    "command run by a skill":          "-  M M M  - -  -  M  -",
    "slash command":                   "S  M S S  - -  B  M  M",
    "subagent description":            "S  M S S  S S  S  M  -",
    "subagent definition":             "B  B B B  B B  B  M  -",
    "output style":                    "-  M S S  - -  -  -  -",
    "commit subject":                  "-  M S S  - -  -  -  -",
    "file-changed reminder":           "-  M S O  - -  -  -  -",
    "resume":                          "M  M M M  M M  M  M  M",
}
# fmt: on
TABLE = {route: [_CELLS[letter] for letter in row.split()] for route, row in _ROWS.items()}


def as_markdown():
    rows = [["Route", *HOSTS], ["---"] * (len(HOSTS) + 1)]
    for route, cells in TABLE.items():
        rows.append([route, *(f"**{cell}**" if cell == OPEN else cell for cell in cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
