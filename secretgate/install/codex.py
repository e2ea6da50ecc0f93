"""Codex."""

from collections.abc import Iterator
from pathlib import Path

from secretgate.install import commands
from secretgate.install.settings import Json
from secretgate.install.setup import PROJECT, TIMEOUT_SECONDS, USER, Problem, Setup
from secretgate.system import paths


class Codex(Setup):
    name, title, tested_version = "codex", "Codex", "0.177.4"
    other_events = ("UserPromptSubmit", "SessionStart")

    @property
    def folder(self) -> Path:
        return Path(self.places.env.get("CODEX_HOME") or f"{self.places.home}/.codex")

    def path(self, scope: str) -> Path:
        return (self.folder if scope == USER else self.project_folder) / "hooks.json"

    def handler(self, scope: str, event: str) -> Json:
        words, complaint = self.words(scope), self.complaint(scope)
        powershell = commands.powershell_watched(words, complaint, "Error")
        if scope == PROJECT:
            warn = self.is_first_in_turn(event)
            start = {
                "command": commands.posix_if_on_path(" ".join(words), warn=warn),
                "commandWindows": commands.powershell_if_on_path(powershell, warn=warn),
            }
        elif paths.WINDOWS:
            start = {"command": powershell}
        else:
            start = {"command": commands.posix_replaced(words, complaint)}
        return {"type": "command", **start, "timeout": TIMEOUT_SECONDS, "onFailure": "block"}

    def argv(self, handler: Json) -> list[str]:
        if paths.WINDOWS:
            return [*commands.powershell(), handler.get("commandWindows", handler["command"])]
        shell = self.places.env.get("SHELL", "")
        return [shell if shell.endswith("/zsh") else "bash", "-c", handler["command"]]

    def shell_result(self, output: str) -> object:
        return output

    def advice(self, scope: str) -> str:
        project = "trust this project, " if scope == PROJECT else ""
        return (
            "Codex skips hooks, silently, until you approve them: start codex, "
            f"{project}enter /hooks and trust each secretgate entry."
        )

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        yield from ()
