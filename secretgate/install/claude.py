"""Claude Code."""

from collections.abc import Iterator
from pathlib import Path

from secretgate.install import commands
from secretgate.install.settings import Json
from secretgate.install.setup import LOCAL, PROJECT, SCOPES, TIMEOUT_SECONDS, USER, Problem, Setup
from secretgate.system import paths


class Claude(Setup):
    name, title, tested_version = "claude", "Claude Code", "2.1.358"
    scopes = SCOPES
    other_events = ("UserPromptSubmit", "SessionStart", "ConfigChange")

    @property
    def folder(self) -> Path:
        return Path(self.places.env.get("CLAUDE_CONFIG_DIR") or f"{self.places.home}/.claude")

    def path(self, scope: str) -> Path:
        folder = self.folder if scope == USER else self.project_folder
        return folder / ("settings.local.json" if scope == LOCAL else "settings.json")

    def handler(self, scope: str, event: str) -> Json:
        start: Json
        if scope == PROJECT:
            warn = self.is_first_in_turn(event)
            start = {"command": commands.posix_if_on_path("secretgate hook claude", warn=warn)}
        elif paths.WINDOWS:  # where the shell may be either, so use none
            program, *arguments = commands.launch_words(self.name)
            start = {"command": program, "args": arguments}
        else:
            words = commands.launch_words(self.name)
            start = {"command": commands.posix_replaced(words, self.complaint(scope))}
        return {"type": "command", **start, "timeout": TIMEOUT_SECONDS, "onFailure": "block"}

    def argv(self, handler: Json) -> list[str]:
        if "args" in handler:
            return [handler["command"], *handler["args"]]
        return ["bash" if paths.WINDOWS else "/bin/sh", "-c", handler["command"]]

    def shell_result(self, output: str) -> object:
        return {"stdout": output, "stderr": "", "interrupted": False}

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        yield from ()
