"""Installs our hooks in Codex, and checks that it would run them."""

from __future__ import annotations

import hashlib
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts import Json
from secretgate.hosts.codex import DESCRIPTION
from secretgate.hosts.codex.app_server import list_hooks
from secretgate.hosts.codex.filter_trial import filter_fault
from secretgate.hosts.codex.snapshot_text import remove_filter
from secretgate.hosts.codex.snapshots import snapshots
from secretgate.hosts.setup import commands
from secretgate.hosts.setup.base import PROJECT, TIMEOUT_SECONDS, USER, Problem, Sample
from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.hosts.setup.neighbours import rivals
from secretgate.hosts.setup.settings import Entry, lookup
from secretgate.system import SecretgateError, files, paths

_WITHOUT_SNAPSHOTS = (
    ("features.shell_snapshot", False),
    ("features.shell_snapshot_v2", True),
    ("allow_login_shell", False),
)


class CodexSetup(HookEntrySetup):
    host, tested_version = DESCRIPTION, "0.177.4"
    other_events = ("UserPromptSubmit", "SessionStart")

    def path(self, scope: str) -> Path:
        return (self.folder if scope == USER else self.project_folder) / "hooks.json"

    def handler(self, scope: str, event: str) -> Json:
        words, complaint = self.words(scope), self.complaint(scope)
        powershell = commands.powershell_watched(words, complaint, "Error")
        if scope == PROJECT:
            warn = event in self.warning_events
            start = {
                "command": commands.posix_if_on_path(" ".join(words), warn=warn),
                "commandWindows": commands.powershell_if_on_path(powershell, warn=warn),
            }
        elif paths.WINDOWS:
            start = {"command": powershell}
        else:
            start = {"command": commands.posix_replaced(words, complaint)}
        return {"type": "command", **start, "timeout": TIMEOUT_SECONDS, "onFailure": "block"}

    def closing_handler(self, scope: str) -> Json:
        words = self.words(scope)
        posix, powershell = commands.posix_unwatched(words), commands.powershell_unwatched(words)
        start = {"command": powershell if paths.WINDOWS else posix}
        if scope == PROJECT:
            start = {"command": posix, "commandWindows": powershell}
        return {"type": "command", **start}

    def is_trusted(self, scope: str, entry: Entry) -> bool:
        """The hook that asks is running. If it needed no approval, then neither does this one."""
        states = lookup(_config(self.folder / "config.toml"), "hooks", "state")

        def approval(hook: Entry) -> tuple[bool, bool]:
            approved = lookup(states, _trust_key(self.path(scope), hook), "trusted_hash")
            return approved is not None, approved == _trust_hash(hook)

        if lookup(states, _trust_key(self.path(scope), entry), "enabled") is False:
            return False
        before = [approval(hook) for hook in self.our_entries(scope) if hook.event == self.before]
        return approval(entry) in [(True, True), *before]

    def argv(self, handler: Json) -> list[str]:
        if paths.WINDOWS:
            return [*commands.powershell(), handler.get("commandWindows") or handler["command"]]
        shell = self.locations.env.get("SHELL", "")
        return [shell if shell.endswith("/zsh") else "bash", "-c", handler["command"]]

    def write_sample(self, scope: str, path: str, content: str) -> Sample:
        added = "".join(f"+{line}\n" for line in content.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"
        call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        return self.sample(scope, self.before, call)

    def shell_result(self, output: str) -> object:
        return output

    def uninstall(self, scope: str) -> bool:
        changed = super().uninstall(scope)
        # Where the hooks of another scope still run, their next call puts the filter back.
        return bool([*filter(remove_filter, snapshots(self.locations))]) or changed

    def host_trials(self) -> Iterator[str | Problem]:
        if paths.WINDOWS:
            what = "Codex keeps no shell snapshot here, so running commands are not masked"
            yield Problem(what, "run it in WSL", is_certain=False)
            return
        for scope in filter(self.applies, self.scopes):
            path = self.path(scope).with_name("config.toml")
            for setting, harmful in _WITHOUT_SNAPSHOTS:
                if lookup(_config(path), *setting.split(".")) is harmful:
                    what = f"{setting} in {path} leaves running commands unmasked"
                    yield Problem(what, "remove that setting")
                    return
        if not self.program:
            what = "the masking of running commands was not tried"
            yield Problem(what, "put codex on the PATH", is_certain=False)
        elif fault := filter_fault(self.program, self.locations):
            fix = f"use bash or zsh, and a Codex that works like {self.tested_version}"
            yield Problem(f"running commands are not masked: {fault}", fix)
        else:
            yield "live mask of a running command, in Codex itself"

    def advice(self, scope: str) -> str:
        project = "trust this project, " if scope == PROJECT else ""
        return (
            "Codex skips hooks, silently, until you approve them: start codex, "
            f"{project}enter /hooks and trust each secretgate entry."
        )

    def warnings(self) -> list[Problem]:
        return []  # nothing is trusted yet, and `advice` says so

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        for scope in filter(self.applies, self.scopes):
            path = self.path(scope)
            config = path.with_name("config.toml")
            if lookup(_config(config), "features", "hooks") is False:
                yield Problem(f"{config} turns the hooks off", "remove hooks = false from it")
            yield from rivals(self, path, ("Bash",), ("additionalContext", "reason"))
        listed = list_hooks(self.program, self.locations.root) if self.program else None
        for scope in installed:
            yield from self._trust_problems(scope, listed)

    def _trust_problems(self, scope: str, listed: list[Json] | None) -> Iterator[Problem]:
        path = self.path(scope)
        if unknown := set(self.settings(scope).load()) - {"hooks", "description"}:
            yield Problem(f"{min(unknown)!r} makes Codex skip {path}", "remove that key")
            return
        keys = [_trust_key(path, entry) for entry in self.our_entries(scope)]
        if listed is None:
            states = lookup(_config(self.folder / "config.toml"), "hooks", "state")
            hooks = [lookup(states, key) or {} for key in keys]
            trusted = all("trusted_hash" in hook for hook in hooks)
            if trusted:
                what = "codex could not be asked whether its approval is of these very entries"
                yield Problem(what, "see /hooks in codex", is_certain=False)
        else:
            ours = (hook for hook in listed if Path(hook["sourcePath"]).resolve() == path.resolve())
            positions = {key.removeprefix(str(path)) for key in keys}
            hooks = [hook for hook in ours if hook["key"].endswith(tuple(positions))]
            if not hooks:
                fix = "start codex and see its warnings" if scope == USER else "trust this project"
                yield Problem(f"Codex does not load {path}", fix)
            trusted = all(hook["trustStatus"] in ("trusted", "managed") for hook in hooks)
        if not trusted:
            what = f"the hooks in {path} are not trusted, so Codex skips them"
            yield Problem(what, "start codex, enter /hooks and trust each secretgate entry")
        if not all(hook.get("enabled", True) for hook in hooks):
            yield Problem(f"a hook in {path} is disabled", "start codex and enable it in /hooks")


def _trust_key(path: Path, entry: Entry) -> str:
    return "{}:{}:{}:{}".format(path, _snake_case(entry.event), *entry.position)


def _trust_hash(entry: Entry) -> str:
    """What Codex records of an entry that the user approves."""
    handler = {"async": False, **entry.handler}
    handler.pop("commandWindows", None)
    identity = {**entry.group, "event_name": _snake_case(entry.event), "hooks": [handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _snake_case(event: str) -> str:
    return re.sub(r"\B[A-Z]", r"_\g<0>", event).lower()


def _config(path: Path) -> Json:
    try:
        return tomllib.loads(files.read_text(str(path)) or "")
    except tomllib.TOMLDecodeError as error:
        raise SecretgateError(f"{path} is not valid TOML: {error}") from None


SETUP = CodexSetup
