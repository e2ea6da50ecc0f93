"""Codex skips the snapshot, and so our filter, for a command with a `workdir` or `login: false`."""

from __future__ import annotations

from secretgate.hosts import Json
from secretgate.policy.call import Call
from secretgate.policy.verdict import Hit, Verdict
from secretgate.rules.pattern import quick
from secretgate.system import files

_WRAPPER = r"\w+=\S*|npx|exec|time|nohup|\w+\s(?:run|exec)|\S+\s-m"
_PROGRAM = rf"(?:^|[;&|(\n])\s*(?:(?:{_WRAPPER})\s+){{0,9}}(?:\S*/)?"
_SAME_COMMAND = r"\s(?:[^;&|\n]*\s)?"
_KEEPS_RUNNING = quick(
    rf"""(?x){_PROGRAM}(?:
      (?:npm|pnpm|yarn|bun|deno|make|just|task|next|nuxt|astro|ng|turbo|wrangler|fastapi|hugo
        |mkdocs|jekyll|rails|mix|php|python[\d.]*|manage\.py|gradlew?|mvnw?|dotnet|cargo
      ){_SAME_COMMAND}(?:dev|start|serve|server|runserver|preview|watch|phx\.server|bootRun|spring-boot:run)
      |(?:tail|journalctl|(?:docker|docker-compose|podman|kubectl){_SAME_COMMAND}logs)
        {_SAME_COMMAND}(?:-\w*[fF]|--follow)
      |(?:docker|podman)[ -]compose{_SAME_COMMAND}up(?![^;&|\n]*\s(?:-d|--detach|--wait))
      |\S+{_SAME_COMMAND}--(?:watch|reload)
      |uvicorn|gunicorn|hypercorn|nodemon|http\.server|watch|vite(?!\s+build)
      |(?:flask|streamlit)\ run
    )(?![\w.=/-])"""
)
_NO_LOGIN = quick(r"""login\\?["']?\s*:\s*false""")
_RECENT_BYTES = 256 << 10


def refusal(call: Call, payload: Json, workspace: str) -> Verdict | None:
    """For a command that looks as if it would keep running."""
    if not _KEEPS_RUNNING.search(call.command or ""):
        return None
    if call.cwd == workspace and not _is_without_login(payload):
        return None
    text = (
        "secretgate blocked this call: with `workdir` or `login` set, it cannot mask what a "
        "command prints while it runs. Leave both out, and start the command with `cd FOLDER &&`."
    )
    return Verdict(Verdict.BLOCK, text, text, [Hit("unfiltered-command")])


def _is_without_login(payload: Json) -> bool:
    """Only the transcript has that option: in this call, or else in the script that made it."""
    recent = files.read_tail(str(payload.get("transcript_path")), _RECENT_BYTES) or b""
    lines = files.decode(recent).split("\n")
    own = [line for line in lines if f'"call_id":"{payload.get("tool_use_id")}"' in line]
    scripts = [line for line in lines if '"type":"custom_tool_call"' in line]
    return any(_NO_LOGIN.search(line) for line in own or scripts[-1:])
