"""Installs our hooks in Gemini CLI, and checks that it would run them.

User scope is an extension, since only those run in untrusted folders.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

from secretgate.hosts import Json
from secretgate.hosts.gemini import DESCRIPTION
from secretgate.hosts.setup import commands, plugin_files
from secretgate.hosts.setup.base import MANAGED, PROJECT, TIMEOUT_SECONDS, USER, Problem, Sample
from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.hosts.setup.neighbours import rivals
from secretgate.hosts.setup.plugin_files import NAME
from secretgate.hosts.setup.settings import lookup
from secretgate.policy.host_settings import off_switches
from secretgate.system import files, paths

_HOOKS, _MANIFEST = "hooks/hooks.json", "gemini-extension.json"
# Otherwise bash reads start-up files, and a line that they print turns a refusal into approval.
_QUIET_BASH = {"SHLVL": "1", "BASH_ENV": ""}
_MANAGED_NAME = f"{NAME}-managed"  # a user who disables their own hooks leaves these on
_SYSTEM_VARIABLE = "GEMINI_CLI_SYSTEM_SETTINGS_PATH"
_READERS = ("read_file", "grep_search", "run_shell_command")
_CARRIERS = ("additionalContext", "tailToolCallRequest", "reason")
_SIDE_CALLS: dict[tuple[str, str], Callable[[object], bool]] = {
    ("tools", "disableLLMCorrection"): lambda value: value is False,
    ("model", "summarizeToolOutput"): bool,
}


class GeminiSetup(HookEntrySetup):
    host, tested_version = DESCRIPTION, "0.72.0"
    scopes = (USER, PROJECT, MANAGED)
    first_release_digests = ("1d5c8f8b109cb25e15805771f15c2f48", "1054f8932d51de86021db2ae56d68be1")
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
        folder = Path(self.host.managed_folder) if scope == MANAGED else self.project_folder
        return folder / "settings.json"

    def managed_companions(self) -> dict[tuple[str, ...], object]:
        return {("hooksConfig", "enabled"): True, ("tools", "disableLLMCorrection"): True}

    def advice(self, scope: str) -> str:
        if scope != MANAGED:
            return super().advice(scope)
        return (
            "Gemini CLI skips these hooks in a folder that is not trusted, and lets users disable "
            "them by name. Have each user also run: secretgate install gemini"
        )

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
        return self._entry(scope, command)

    def closing_handler(self, scope: str) -> Json:
        words = self.words(scope)
        posix, powershell = commands.posix_unwatched(words), commands.powershell_unwatched(words)
        if scope == PROJECT:
            return self._entry(scope, commands.either_shell(posix, powershell))
        return self._entry(scope, powershell if paths.WINDOWS else posix)

    def _entry(self, scope: str, command: str) -> Json:
        return {
            "type": "command",
            "name": _MANAGED_NAME if scope == MANAGED else NAME,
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
        layers = {path: self.file(path).load() for path in self._layers}
        for path in layers:
            yield from rivals(self, path, _READERS, _CARRIERS)
        for keys, is_unsafe in _SIDE_CALLS.items():
            source, value = _in_force(layers, *keys)
            if is_unsafe(value):
                what = f"{'.'.join(keys)} in {source} sends raw text to the model past every hook"
                yield Problem(what, "remove that setting")
        obstacles = [list(self._obstacles(scope, layers)) for scope in installed]
        for problem in dict.fromkeys(problem for found in obstacles for problem in found):
            yield problem._replace(is_certain=all(obstacles))  # one scope that works is enough

    def _obstacles(self, scope: str, layers: dict[Path, Json]) -> Iterator[Problem]:
        """What keeps the hooks of this scope from running here."""
        for path in layers:
            for switch in off_switches(files.read_text(str(path)) or "", self.host):
                if self._disables(switch, scope, layers):
                    yield Problem(f"{path} turns the hooks off", f"remove {switch} from it")
        if scope == USER:
            source, allowed = _in_force(layers, "security", "allowedExtensions")
            if allowed:
                what = f"security.allowedExtensions in {source} keeps our extension from loading"
                yield Problem(what, f"remove it, or {self.reinstall(PROJECT)}")
            if not (self._extension / _MANIFEST).exists():
                yield Problem("the extension has no manifest", self.reinstall(USER))
            if not self._is_enabled():
                fix = f"run: gemini extensions enable {NAME}"
                yield Problem("the extension is disabled here", fix)
        elif not self._is_trusted(layers):
            fix = f"start gemini here and trust the folder, or {self.reinstall(USER)}"
            yield Problem("this folder is not trusted, so its hooks are skipped", fix)
        if scope == MANAGED:
            yield from self._system_file_problems()

    def _disables(self, switch: str, scope: str, layers: dict[Path, Json]) -> bool:
        if scope != USER and "extensions" in switch:
            return False
        if switch.startswith('"'):  # the lists of all layers add up
            return switch.startswith(f'"{_MANAGED_NAME if scope == MANAGED else NAME}"')
        if scope == MANAGED and switch != "hooksConfig.enabled":
            return False  # an older spelling, which ours outranks
        return not _in_force(layers, *switch.split("."))[1]

    def _system_file_problems(self) -> Iterator[Problem]:
        path = self.path(MANAGED)
        if self._layers[-1] != path:
            yield Problem(f"{_SYSTEM_VARIABLE} makes the host skip {path}", "unset it")
        for place in () if paths.WINDOWS else (path, *path.parents):
            if place.stat().st_uid or place.stat().st_mode & 0o022:
                what = f"the host skips {path}, since not only root can change {place}"
                yield Problem(what, "give it to root, and let nobody else write to it")

    @property
    def _layers(self) -> list[Path]:
        """The settings files, weakest first."""
        env = self.locations.env
        system = Path(env.get(_SYSTEM_VARIABLE) or self.path(MANAGED))
        defaults = env.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name(
            "system-defaults.json"
        )
        return [Path(defaults), self.folder / "settings.json", self.path(PROJECT), system]

    def _is_enabled(self) -> bool:
        """Each rule is a folder, with `*` for those below it and `!` to disable. The last wins."""
        rules = self.file(self._extension.with_name("extension-enablement.json")).load()
        here, enabled = f"/{self.locations.root.strip('/')}/", True
        for rule in map(str, lookup(rules, NAME, "overrides") or ()):
            folder = rule.removeprefix("!")
            if here.startswith(folder[:-1]) if folder.endswith("*") else here == folder:
                enabled = not rule.startswith("!")
        return enabled

    def _is_trusted(self, layers: dict[Path, Json]) -> bool:
        if chosen := self.locations.env.get("GEMINI_CLI_TRUST_WORKSPACE"):
            return chosen == "true"
        above = {path: layers[path] for path in layers if path != self.path(PROJECT)}
        if _in_force(above, "security", "folderTrust", "enabled")[1] is False:
            return True
        rules = self.file(self.folder / "trustedFolders.json").load()
        for folder in sorted(rules, key=len, reverse=True):
            reach = Path(folder).parent if rules[folder] == "TRUST_PARENT" else Path(folder)
            if Path(self.locations.root).is_relative_to(reach.resolve()):
                return bool(rules[folder] != "DO_NOT_TRUST")
        return False


def _in_force(layers: dict[Path, Json], *keys: str) -> tuple[Path | None, object]:
    """The value that wins, and its file."""
    found = ((path, lookup(layers[path], *keys)) for path in reversed(layers))
    return next((pair for pair in found if pair[1] is not None), (None, None))


SETUP = GeminiSetup
