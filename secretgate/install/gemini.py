"""Gemini CLI. User scope is an extension, since only those run in untrusted folders."""

import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from secretgate import __version__
from secretgate.install import commands
from secretgate.install.settings import Json
from secretgate.install.setup import PROJECT, TIMEOUT_SECONDS, USER, Problem, Setup
from secretgate.system import files, paths

_NAME = "secretgate"
_MANIFEST = {
    "name": _NAME,
    "version": __version__,
    "description": "Keeps secrets out of what the agent writes, runs and sends to the model.",
}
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
    def _manifest(self) -> Path:
        return self.folder / "extensions" / _NAME / "gemini-extension.json"

    def path(self, scope: str) -> Path:
        if scope == USER:
            return self._manifest.parent / "hooks" / "hooks.json"
        return self.project_folder / "settings.json"

    def handler(self, scope: str, event: str) -> Json:
        words = commands.launch_words(self.name) if scope == USER else [_NAME, "hook", self.name]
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
            "name": _NAME,
            "command": command,
            "timeout": TIMEOUT_SECONDS * 1000,
            "env": _QUIET_BASH,
        }

    def argv(self, handler: Json) -> list[str]:
        return [*(commands.powershell() if paths.WINDOWS else ["bash", "-c"]), handler["command"]]

    def shell_result(self, output: str) -> object:
        return {"llmContent": f"Output: {output}", "returnDisplay": output}

    def install(self, scope: str) -> bool:
        changed = super().install(scope)
        manifest = (json.dumps(_MANIFEST, indent=2) + "\n").encode()
        if scope == USER and files.read_bytes(str(self._manifest)) != manifest:
            files.write_atomic(str(self._manifest), manifest, 0o644)  # last: it turns the rest on
            return True
        return changed

    def uninstall(self, scope: str) -> bool:
        if scope != USER:
            return super().uninstall(scope)
        extension = self._manifest.parent
        if not extension.exists():
            return False
        self._manifest.unlink(missing_ok=True)
        shutil.rmtree(extension)
        with contextlib.suppress(OSError):
            extension.parent.rmdir()
            self.folder.rmdir()
        return True

    def advice(self, scope: str) -> str:
        trust = " They run only if you trust this folder." if scope == PROJECT else ""
        return super().advice(scope) + trust

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        yield from ()
