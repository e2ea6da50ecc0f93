"""Gemini CLI. User scope is an extension, since only those run in untrusted folders."""

from collections.abc import Iterator
from pathlib import Path

from secretgate.install import bundle, commands
from secretgate.install.bundle import NAME
from secretgate.install.settings import Json
from secretgate.install.setup import PROJECT, TIMEOUT_SECONDS, USER, Problem, Setup
from secretgate.system import paths

_MANIFEST = "gemini-extension.json"
# Otherwise bash reads start-up files, and a line that they print turns a refusal into approval.
_QUIET_BASH = {"SHLVL": "1", "BASH_ENV": ""}


class Gemini(Setup):
    name, title, tested_version = "gemini", "Gemini CLI", "0.72.0"
    allows_comments = True
    before, after = "BeforeTool", "AfterTool"
    other_events = ("BeforeAgent", "BeforeModel", "SessionStart")
    shell_tool = "run_shell_command"

    @property
    def folder(self) -> Path:
        return Path(self.places.env.get("GEMINI_CLI_HOME") or self.places.home, ".gemini")

    @property
    def _extension(self) -> Path:
        return self.folder / "extensions" / NAME

    def path(self, scope: str) -> Path:
        if scope == USER:
            return self._extension / "hooks" / "hooks.json"
        return self.project_folder / "settings.json"

    def handler(self, scope: str, event: str) -> Json:
        words = self.words(scope)
        posix = commands.posix_watched(words, self.complaint(scope))
        powershell = commands.powershell_watched(words, self.complaint(scope), "Out")
        command = powershell if paths.WINDOWS else posix
        if scope == PROJECT:
            warn = self.is_first_in_turn(event)
            command = commands.either_shell(
                commands.posix_if_on_path(posix, warn=warn),
                commands.powershell_if_on_path(powershell, warn=warn),
            )
        return {
            "type": "command",
            "name": NAME,
            "command": command,
            "timeout": TIMEOUT_SECONDS * 1000,
            "env": _QUIET_BASH,
        }

    def argv(self, handler: Json) -> list[str]:
        return [*(commands.powershell() if paths.WINDOWS else ["bash", "-c"]), handler["command"]]

    def shell_result(self, output: str) -> object:
        return {"llmContent": f"Output: {output}", "returnDisplay": output}

    def install(self, scope: str) -> bool:
        if scope != USER:
            return super().install(scope)
        hooks = {event: [group] for event, group in self.groups(scope).items()}
        contents = {"hooks/hooks.json": bundle.as_json({"hooks": hooks})}
        return bundle.write(self._extension, contents | {_MANIFEST: bundle.manifest()})

    def uninstall(self, scope: str) -> bool:
        if scope != USER:
            return super().uninstall(scope)
        return bundle.remove(self._extension, _MANIFEST)

    def advice(self, scope: str) -> str:
        trust = " They run only if you trust this folder." if scope == PROJECT else ""
        return super().advice(scope) + trust

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        yield from ()
