"""Installs our hooks in Claude Code, and checks that it would run them."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts import Json
from secretgate.hosts.claude import DESCRIPTION
from secretgate.hosts.claude.failure import withheld
from secretgate.hosts.claude.managed_policy import ManagedPolicy
from secretgate.hosts.claude.plugin import PLUGIN_FLAG
from secretgate.hosts.instructions import lineage
from secretgate.hosts.setup import commands, plugin_files
from secretgate.hosts.setup.base import (
    LOCAL,
    MANAGED,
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

_COMMAND, _SCRIPT = "hooks/command.js", "hooks/plugin.js"
_MANIFEST = ".claude-plugin/plugin.json"
_MARKETPLACE = ".claude-plugin/marketplace.json"  # an administrator's plugin must come from one
_PLUGIN_FILES = (
    *(_COMMAND, ".gitignore", _SCRIPT, "hooks/hooks.json"),
    *(_MARKETPLACE, _MANIFEST),
)
_MANAGED_PLUGIN = f"{plugin_files.NAME}@{plugin_files.NAME}"
_FIRST_SCRIPT = "b65b52bbd6ed6ed836587a84aaa61d53f55af1199d15e10fc7dec891ab174d60"  # its SHA-256
_WRAPPER = "CLAUDE_CODE_SHELL_PREFIX"
_NO_HOOKS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")  # with these only managed hooks run
_TYPES, _TSCONFIG = ".claude-plugin/types", "tsconfig.json"  # the host makes these for a plugin
_WITHOUT_PLUGIN = ("PostToolUseFailure", "PostToolBatch")  # see quarantine.py
_CARRIERS = ("updatedToolOutput", "updatedMCPToolOutput")


class ClaudeSetup(HookEntrySetup):
    host, tested_version = DESCRIPTION, "2.1.358"
    scopes = SCOPES
    first_release_digests = ("aea843043427bb6af5d4fff89dfacea1", "fdd7755fe2b3e9a38af93eadf7e7a217")
    other_events = (
        "UserPromptSubmit",
        "SessionStart",
        "ConfigChange",
        "PreCompact",
        *_WITHOUT_PLUGIN,
    )

    def path(self, scope: str) -> Path:
        if scope == MANAGED:
            return Path(self.host.managed_folder, "managed-settings.d", f"{plugin_files.NAME}.json")
        folder = self.folder if scope == USER else self.project_folder
        return folder / ("settings.local.json" if scope == LOCAL else "settings.json")

    def handler(self, scope: str, event: str) -> Json:
        if paths.WINDOWS and scope != PROJECT:  # the shell there may be either, so use none
            program, *arguments = self.words(scope)
            start: Json = {"command": program, "args": arguments}
        else:
            start = _in_shell(scope, self._posix(scope, event))
        return {"type": "command", **start, "timeout": TIMEOUT_SECONDS, "onFailure": "block"}

    def closing_handler(self, scope: str) -> Json:
        program, *arguments = words = self.words(scope)
        start = _in_shell(scope, commands.posix_unwatched(words))
        if paths.WINDOWS and scope != PROJECT:
            start = {"command": program, "args": arguments}
        return {"type": "command", **start, "timeout": TIMEOUT_SECONDS}

    def _posix(self, scope: str, event: str) -> str:
        words = self.words(scope)
        if event == self.after:  # here the host sends the output whatever becomes of a hook
            notice = "Output withheld: try secretgate doctor."
            command = commands.posix_backed(words, withheld(notice))
        elif scope == PROJECT:
            command = commands.posix_call(words)
        else:
            command = commands.posix_replaced(words, self.complaint(scope))
        if scope == PROJECT:
            command = commands.posix_if_on_path(command, warn=event in self.warning_events)
        return f'[ -z "${PLUGIN_FLAG}" ] || exit 0; ' * (event in _WITHOUT_PLUGIN) + command

    def install(self, scope: str) -> bool:
        changed = super().install(scope)
        return plugin_files.write(*self._plugin(scope)) or changed

    def managed_companions(self) -> dict[tuple[str, ...], object]:
        """The host's guard skips plugins as far as the appended ones, so ours is one of those."""
        source = {"source": "directory", "path": self._plugin_folder(MANAGED).as_posix()}
        return {
            ("extraKnownMarketplaces", plugin_files.NAME): {"source": source},
            ("enabledPlugins", _MANAGED_PLUGIN): True,
            ("appendPlugins",): [_MANAGED_PLUGIN],
        }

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
        if scope == MANAGED:
            return Path(self.host.managed_folder, plugin_files.NAME)
        return (
            self.path(scope).parent / "skills" / (plugin_files.NAME + "-local" * (scope == LOCAL))
        )

    def _plugin(self, scope: str) -> tuple[Path, dict[str, str]]:
        folder, named = self._plugin_folder(scope), {"name": plugin_files.NAME}
        texts = (
            f"export const COMMAND = {json.dumps(self.words(scope))};\n"
            f"export const COMPLAINT = {json.dumps(self.complaint(scope))};\n",
            "*\n" if scope == LOCAL else f"{_TYPES}/\n{_TSCONFIG}\n",
            Path(PACKAGE, "hosts/claude/plugin.js").read_text("utf-8"),
            plugin_files.as_json({"modules": ["./plugin.js"]}),
            plugin_files.as_json({**named, "owner": named, "plugins": [{**named, "source": "./"}]}),
            plugin_files.manifest(folder.name),
        )
        contents = dict(zip(_PLUGIN_FILES, texts, strict=True))
        if scope != MANAGED:
            del contents[_MARKETPLACE]
        return folder, contents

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
        policy = ManagedPolicy(self)
        yield from policy.problems(installed)
        own = list(dict.fromkeys(map(self.path, (USER, PROJECT, LOCAL))))
        for path in own + policy.files:
            yield from rivals(self, path, ("Bash", "Read", "Grep"), _CARRIERS)
        for scope in installed:
            yield from self._plugin_problems(scope, policy)
        if MANAGED in installed:
            for keys, value in self.managed_companions().items():
                if lookup(self.settings(MANAGED).load(), *keys) != value:
                    what = f"{'.'.join(keys)} in {self.path(MANAGED)} is missing or was changed"
                    yield Problem(what, f"delete that file, and {self.reinstall(MANAGED)}")
            return
        for path in own:
            yield from switched_off(self, path)
            settings = self.file(path).load()
            for key in self.host.object_settings:
                if not isinstance(settings.get(key, {}), dict):
                    yield Problem(f'"{key}" makes the host skip {path}', "make it an object")
        variables = {str(path): self.file(path).load().get("env") for path in own + policy.files}
        for source, env in {**variables, "your environment": self.locations.env}.items():
            for name in _NO_HOOKS:
                if str(lookup(env, name)).lower() in ("1", "true", "yes", "on"):
                    yield Problem(f"{name} in {source} turns the hooks off", "remove it")
            if lookup(env, _WRAPPER):
                what = f"{_WRAPPER} in {source} wraps our hooks, and output of its own voids them"
                yield Problem(what, "see that it prints nothing", is_certain=False)
        if USER not in installed and not self._is_trusted():
            what = "this folder is not trusted yet, so our plugin is not loaded"
            yield Problem(what, "start claude here and accept its question", is_certain=False)
        if policy.is_present:
            what = "under managed settings a secret in a skill or reminder is stopped, not masked"
            fix = f"ask an administrator to {self.reinstall(MANAGED)}"
            yield Problem(what, fix, is_certain=False)

    def _plugin_problems(self, scope: str, policy: ManagedPolicy) -> Iterator[Problem]:
        folder, contents = self._plugin(scope)
        differing = set(plugin_files.outdated(folder, contents))
        if plugin_files.is_ours(folder, [_MANIFEST]):
            differing.discard(_MANIFEST)  # it gives the version
        script = (files.read_text(str(folder / _SCRIPT)) or "").replace("\r\n", "\n")
        is_first = hashlib.sha256(files.encode(script)).hexdigest() == _FIRST_SCRIPT
        start = contents[_COMMAND].partition("\n")[0]
        if (files.read_text(str(folder / _COMMAND)) or "").startswith(start):
            differing.discard(_COMMAND)  # the rest is a message
        if differing == {_SCRIPT} and is_first:
            what = f"the plugin {folder} is from version 0.1, and leaks under managed settings"
            yield Problem(what, self.reinstall(scope), is_certain=policy.is_present)
        elif differing:
            yield Problem(f"the plugin {folder} is missing or differs", self.reinstall(scope))

    def _is_trusted(self) -> bool:
        home = self.locations.env.get("CLAUDE_CONFIG_DIR") or self.locations.home
        projects = self.file(Path(home, ".claude.json")).load().get("projects")
        folders = lineage(self.locations.root)
        return any(lookup(projects, folder, "hasTrustDialogAccepted") for folder in folders)


def _in_shell(scope: str, command: str) -> Json:
    """The user's settings can wrap a command in a program of theirs, unless it has `args`."""
    if scope == MANAGED:
        return {"command": "/bin/sh", "args": ["-c", command]}
    return {"command": command}


SETUP = ClaudeSetup
