"""Installs our hooks in Claude Code, and checks that it would run them."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts import Json
from secretgate.hosts.claude import DESCRIPTION
from secretgate.hosts.claude.failure import withheld
from secretgate.hosts.claude.plugin import PLUGIN_FLAG
from secretgate.hosts.instructions import lineage
from secretgate.hosts.setup import commands, plugin_files
from secretgate.hosts.setup.base import (
    LOCAL,
    PROJECT,
    SCOPES,
    TIMEOUT_SECONDS,
    USER,
    Problem,
    Sample,
)
from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.hosts.setup.neighbours import rivals, switched_off
from secretgate.hosts.setup.settings import lookup
from secretgate.system import files, paths
from secretgate.system.locations import PACKAGE

_PLUGIN_FILES = (
    *("hooks/command.js", ".gitignore", "hooks/plugin.js", "hooks/hooks.json"),
    ".claude-plugin/plugin.json",
)
_TYPES, _TSCONFIG = ".claude-plugin/types", "tsconfig.json"  # the host makes these for a plugin
_WITHOUT_PLUGIN = ("PostToolUseFailure", "PostToolBatch")  # see quarantine.py
_CARRIERS = ("updatedToolOutput", "updatedMCPToolOutput")


class ClaudeSetup(HookEntrySetup):
    host, tested_version = DESCRIPTION, "2.1.358"
    scopes = SCOPES
    other_events = (
        "UserPromptSubmit",
        "SessionStart",
        "ConfigChange",
        "PreCompact",
        *_WITHOUT_PLUGIN,
    )

    def path(self, scope: str) -> Path:
        folder = self.folder if scope == USER else self.project_folder
        return folder / ("settings.local.json" if scope == LOCAL else "settings.json")

    def handler(self, scope: str, event: str) -> Json:
        if paths.WINDOWS and scope != PROJECT:  # the shell there may be either, so use none
            program, *arguments = self.words(scope)
            start: Json = {"command": program, "args": arguments}
        else:
            start = {"command": self._posix(scope, event)}
        return {"type": "command", **start, "timeout": TIMEOUT_SECONDS, "onFailure": "block"}

    def closing_handler(self, scope: str) -> Json:
        program, *arguments = words = self.words(scope)
        start: Json = {"command": commands.posix_unwatched(words)}
        if paths.WINDOWS and scope != PROJECT:
            start = {"command": program, "args": arguments}
        return {"type": "command", **start, "timeout": TIMEOUT_SECONDS}

    def _posix(self, scope: str, event: str) -> str:
        words = self.words(scope)
        if event == self.after:  # here the host sends the output whatever becomes of a hook
            notice = "Output withheld: try secretgate doctor."
            command = commands.posix_backed(words, withheld(notice))
        elif scope == PROJECT:
            command = " ".join(words)
        else:
            command = commands.posix_replaced(words, self.complaint(scope))
        if scope == PROJECT:
            command = commands.posix_if_on_path(command, warn=event in self.warning_events)
        return f'[ -z "${PLUGIN_FLAG}" ] || exit 0; ' * (event in _WITHOUT_PLUGIN) + command

    def install(self, scope: str) -> bool:
        changed = super().install(scope)
        return plugin_files.write(*self._plugin(scope)) or changed

    def uninstall(self, scope: str) -> bool:
        changed = super().uninstall(scope)
        folder = self._plugin_folder(scope)
        if plugin_files.is_ours(folder, _PLUGIN_FILES):
            shutil.rmtree(folder / _TYPES, ignore_errors=True)
            if _TYPES in (files.read_text(str(folder / _TSCONFIG)) or ""):
                (folder / _TSCONFIG).unlink()
        return plugin_files.remove(folder, _PLUGIN_FILES) or changed

    def _plugin_folder(self, scope: str) -> Path:
        """The host loads a plugin that it finds among the skills."""
        return (
            self.path(scope).parent / "skills" / (plugin_files.NAME + "-local" * (scope == LOCAL))
        )

    def _plugin(self, scope: str) -> tuple[Path, dict[str, str]]:
        folder = self._plugin_folder(scope)
        texts = (
            f"export const COMMAND = {json.dumps(self.words(scope))};\n"
            f"export const COMPLAINT = {json.dumps(self.complaint(scope))};\n",
            "*\n" if scope == LOCAL else f"{_TYPES}/\n{_TSCONFIG}\n",
            Path(PACKAGE, "hosts/claude/plugin.js").read_text("utf-8"),
            plugin_files.as_json({"modules": ["./plugin.js"]}),
            plugin_files.manifest(folder.name),
        )
        return folder, dict(zip(_PLUGIN_FILES, texts, strict=True))

    def argv(self, handler: Json) -> list[str]:
        if "args" in handler:
            return [handler["command"], *handler["args"]]
        return ["bash" if paths.WINDOWS else "/bin/sh", "-c", handler["command"]]

    def write_sample(self, scope: str, path: str, content: str) -> Sample:
        call = {"tool_name": "Write", "tool_input": {"file_path": path, "content": content}}
        return self.sample(scope, self.before, call)

    def shell_result(self, output: str) -> object:
        return {"stdout": output, "stderr": "", "interrupted": False}

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        managed = Path(self.host.managed_folder)
        for path in dict.fromkeys([*map(self.path, SCOPES), managed / "managed-settings.json"]):
            yield from switched_off(self, path)
            yield from rivals(self, path, ("Bash", "Read", "Grep"), _CARRIERS)
            settings = self.file(path).load()
            for key in self.host.object_settings:
                if not isinstance(settings.get(key, {}), dict):
                    yield Problem(f'"{key}" makes the host skip {path}', "make it an object")
        for scope in installed:
            folder, contents = self._plugin(scope)
            if plugin_files.outdated(folder, contents):
                yield Problem(f"the plugin {folder} is missing or differs", self.reinstall(scope))
        if USER not in installed and not self._is_trusted():
            what = "this folder is not trusted yet, so our plugin is not loaded"
            yield Problem(what, "start claude here and accept its question", is_certain=False)

    def _is_trusted(self) -> bool:
        home = self.locations.env.get("CLAUDE_CONFIG_DIR") or self.locations.home
        projects = self.file(Path(home, ".claude.json")).load().get("projects")
        folders = lineage(self.locations.root)
        return any(lookup(projects, folder, "hasTrustDialogAccepted") for folder in folders)


SETUP = ClaudeSetup
