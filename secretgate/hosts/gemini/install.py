"""Installs our hooks in Gemini CLI, and checks that it would run them.

User scope is an extension, since only those run in untrusted folders.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

from secretgate.hosts import Json
from secretgate.hosts.gemini import DESCRIPTION
from secretgate.hosts.setup import commands, plugin_files
from secretgate.hosts.setup.base import PROJECT, TIMEOUT_SECONDS, USER, Problem, Sample
from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.hosts.setup.neighbours import rivals, switched_off
from secretgate.hosts.setup.plugin_files import NAME
from secretgate.hosts.setup.settings import lookup
from secretgate.system import paths

_HOOKS, _MANIFEST = "hooks/hooks.json", "gemini-extension.json"
# Otherwise bash reads start-up files, and a line that they print turns a refusal into approval.
_QUIET_BASH = {"SHLVL": "1", "BASH_ENV": ""}
_READERS = ("read_file", "grep_search", "run_shell_command")
_CARRIERS = ("additionalContext", "tailToolCallRequest", "reason")
_SIDE_CALLS: dict[tuple[str, str], Callable[[object], bool]] = {
    ("tools", "disableLLMCorrection"): lambda value: value is False,
    ("model", "summarizeToolOutput"): bool,
}


class GeminiSetup(HookEntrySetup):
    host, tested_version = DESCRIPTION, "0.72.0"
    allows_comments = True
    before, after = "BeforeTool", "AfterTool"
    other_events = ("BeforeAgent", "BeforeModel", "SessionStart")
    warning_events = ("BeforeTool", "BeforeAgent", "SessionStart")
    shell_tool = "run_shell_command"

    @property
    def _extension(self) -> Path:
        return self.folder / "extensions" / NAME

    def path(self, scope: str) -> Path:
        if scope == USER:
            return self._extension / _HOOKS
        return self.project_folder / "settings.json"

    def handler(self, scope: str, event: str) -> Json:
        words = self.words(scope)
        posix = commands.posix_watched(words, self.complaint(scope))
        powershell = commands.powershell_watched(words, self.complaint(scope), "Out")
        command = powershell if paths.WINDOWS else posix
        if scope == PROJECT:
            warn = event in self.warning_events
            command = commands.either_shell(
                commands.posix_if_on_path(posix, warn=warn),
                commands.powershell_if_on_path(powershell, warn=warn),
            )
        return self._entry(command)

    def closing_handler(self, scope: str) -> Json:
        words = self.words(scope)
        posix, powershell = commands.posix_unwatched(words), commands.powershell_unwatched(words)
        if scope == PROJECT:
            return self._entry(commands.either_shell(posix, powershell))
        return self._entry(powershell if paths.WINDOWS else posix)

    def _entry(self, command: str) -> Json:
        return {
            "type": "command",
            "name": NAME,
            "command": command,
            "timeout": TIMEOUT_SECONDS * 1000,
            "env": _QUIET_BASH,
        }

    def argv(self, handler: Json) -> list[str]:
        return [*(commands.powershell() if paths.WINDOWS else ["bash", "-c"]), handler["command"]]

    def write_sample(self, scope: str, path: str, content: str) -> Sample:
        call = {"tool_name": "write_file", "tool_input": {"file_path": path, "content": content}}
        return self.sample(scope, self.before, call)

    def shell_result(self, output: str) -> object:
        framed = f"<untrusted_context>\nOutput: {output}\n</untrusted_context>"
        return {"llmContent": framed, "returnDisplay": output}

    def install(self, scope: str) -> bool:
        if scope != USER:
            return super().install(scope)
        hooks = {event: [group] for event, group in self.groups(scope).items()}
        contents = {_HOOKS: plugin_files.as_json({"hooks": hooks})}
        return plugin_files.write(self._extension, contents | {_MANIFEST: plugin_files.manifest()})

    def uninstall(self, scope: str) -> bool:
        if scope != USER:
            return super().uninstall(scope)
        return plugin_files.remove(self._extension, (_HOOKS, _MANIFEST))

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        layers = [self.folder / "settings.json", self.path(PROJECT), self._system_settings]
        for path in dict.fromkeys(layers):
            yield from switched_off(self, path)
            yield from rivals(self, path, _READERS, _CARRIERS)
            settings = self.file(path).load()
            for keys, is_unsafe in _SIDE_CALLS.items():
                if is_unsafe(lookup(settings, *keys)):
                    what = f"{'.'.join(keys)} in {path} sends raw text to the model past every hook"
                    yield Problem(what, "remove that setting")
            if installed == [USER] and lookup(settings, "security", "allowedExtensions"):
                what = f"security.allowedExtensions in {path} keeps our extension from loading"
                yield Problem(what, f"remove it, or {self.reinstall(PROJECT)}")
        if USER in installed and not (self._extension / _MANIFEST).exists():
            yield Problem("the extension has no manifest", self.reinstall(USER))
        if USER in installed and not self._is_enabled():
            yield Problem("the extension is disabled here", f"run: gemini extensions enable {NAME}")
        if USER not in installed and not self._is_trusted(self.file(layers[0]).load()):
            fix = f"start gemini here and trust the folder, or {self.reinstall(USER)}"
            yield Problem("this folder is not trusted, so its hooks are skipped", fix)

    @property
    def _system_settings(self) -> Path:
        default = f"{self.host.managed_folder}/settings.json"
        return Path(self.locations.env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or default)

    def _is_enabled(self) -> bool:
        """Each rule is a folder, with `*` for those below it and `!` to disable. The last wins."""
        rules = self.file(self._extension.with_name("extension-enablement.json")).load()
        here, enabled = f"/{self.locations.root.strip('/')}/", True
        for rule in map(str, lookup(rules, NAME, "overrides") or ()):
            folder = rule.removeprefix("!")
            if here.startswith(folder[:-1]) if folder.endswith("*") else here == folder:
                enabled = not rule.startswith("!")
        return enabled

    def _is_trusted(self, user_settings: Json) -> bool:
        if chosen := self.locations.env.get("GEMINI_CLI_TRUST_WORKSPACE"):
            return chosen == "true"
        if lookup(user_settings, "security", "folderTrust", "enabled") is False:
            return True
        rules = self.file(self.folder / "trustedFolders.json").load()
        for folder in sorted(rules, key=len, reverse=True):
            reach = Path(folder).parent if rules[folder] == "TRUST_PARENT" else Path(folder)
            if Path(self.locations.root).is_relative_to(reach.resolve()):
                return bool(rules[folder] != "DO_NOT_TRUST")
        return False


SETUP = GeminiSetup
