"""Installs our hooks in Codex, and checks that it would run them."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts import Json
from secretgate.hosts.codex import DESCRIPTION
from secretgate.hosts.codex.app_server import list_hooks
from secretgate.hosts.codex.filter_trial import filter_fault
from secretgate.hosts.codex.requirements import read_toml, release_hooks, require_hooks
from secretgate.hosts.codex.snapshot_text import remove_filter
from secretgate.hosts.codex.snapshots import snapshots
from secretgate.hosts.setup import commands
from secretgate.hosts.setup.base import MANAGED, PROJECT, TIMEOUT_SECONDS, USER, Problem, Sample
from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.hosts.setup.neighbours import rivals
from secretgate.hosts.setup.settings import Entry, lookup
from secretgate.system import paths

_WITHOUT_SNAPSHOTS = (
    ("features.shell_snapshot", False),
    ("features.shell_snapshot_v2", True),
    ("allow_login_shell", False),
)


class CodexSetup(HookEntrySetup):
    host, tested_version = DESCRIPTION, "0.177.4"
    other_events = ("UserPromptSubmit", "SessionStart")
    scopes = (USER, PROJECT, MANAGED)
    first_release_digests = ("b0f7c79ea4908e355f6dbbee9c484343", "3b0ff397acc2a1e5de560f4adcdf5253")

    def path(self, scope: str) -> Path:
        if scope == MANAGED:
            return Path(self.host.managed_folder, "hooks.json")
        return (self.folder if scope == USER else self.project_folder) / "hooks.json"

    def handler(self, scope: str, event: str) -> Json:
        words, complaint = self.words(scope), self.complaint(scope)
        powershell = commands.powershell_watched(words, complaint, "Error")
        if scope == PROJECT:
            warn = event in self.warning_events
            start = {
                "command": commands.posix_if_on_path(commands.posix_call(words), warn=warn),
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

    def deciding_files(self) -> list[Path]:
        return [*super().deciding_files(), self.folder / "config.toml"]

    def is_trusted(self, scope: str, entry: Entry) -> bool:
        """The hook that asks is running. If it needed no approval, then neither does this one."""
        if scope == MANAGED:
            return True
        states = lookup(read_toml(self.folder / "config.toml"), "hooks", "state")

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

    def install(self, scope: str) -> bool:
        changed = super().install(scope)
        return (scope == MANAGED and require_hooks(self._requirements)) or changed

    def uninstall(self, scope: str) -> bool:
        changed = super().uninstall(scope)
        changed |= scope == MANAGED and release_hooks(self._requirements)
        # Where the hooks of another scope still run, their next call puts the filter back.
        return bool([*filter(remove_filter, snapshots(self.locations))]) or changed

    def host_trials(self) -> Iterator[str | Problem]:
        if paths.WINDOWS:
            what = "Codex keeps no shell snapshot here, so running commands are not masked"
            yield Problem(what, "run it in WSL", is_certain=False)
            return
        for path in self._configs():
            for setting, harmful in _WITHOUT_SNAPSHOTS:
                if lookup(read_toml(path), *setting.split(".")) is harmful:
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
        if scope == MANAGED:
            return super().advice(scope)
        project = "trust this project, " if scope == PROJECT else ""
        return (
            "Codex skips hooks, silently, until you approve them: start codex, "
            f"{project}enter /hooks and trust each secretgate entry."
        )

    def warnings(self) -> list[Problem]:
        return []  # nothing is trusted yet, and `advice` says so

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        requirements = read_toml(self._requirements)
        required = lookup(requirements, "features", "hooks")
        for path in self._configs() if required is None else [self._requirements]:
            for switch in ("hooks", "codex_hooks"):
                if lookup(read_toml(path), "features", switch) is False:
                    yield Problem(f"{path} turns the hooks off", f"remove {switch} = false from it")
        if MANAGED in installed and required is None:
            what = f"{self._requirements} lets users turn the hooks off"
            yield Problem(what, self.reinstall(MANAGED))
        if MANAGED not in installed and requirements.get("allow_managed_hooks_only"):
            what = f"allow_managed_hooks_only in {self._requirements} turns our hooks off"
            yield Problem(what, f"ask an administrator to {self.reinstall(MANAGED)}")
            return
        for scope in filter(self.applies, self.scopes):
            yield from rivals(self, self.path(scope), ("Bash",), ("additionalContext", "reason"))
        listed = list_hooks(self.program, self.locations.root) if self.program else None
        for scope in installed:
            is_needed = scope == MANAGED or MANAGED not in installed
            for problem in self._trust_problems(scope, listed):
                yield problem._replace(is_certain=problem.is_certain and is_needed)

    def _configs(self) -> list[Path]:
        scopes = filter(self.applies, self.scopes)
        configs = [self.path(scope).with_name("config.toml") for scope in scopes]
        return [*configs, self._requirements.with_name("managed_config.toml")]

    @property
    def _requirements(self) -> Path:
        return Path(self.host.managed_folder, "requirements.toml")

    def _trust_problems(self, scope: str, listed: list[Json] | None) -> Iterator[Problem]:
        path = self.path(scope)
        if unknown := set(self.settings(scope).load()) - {"hooks", "description"}:
            yield Problem(f"{min(unknown)!r} makes Codex skip {path}", "remove that key")
            return
        if scope == MANAGED and listed is None:
            return  # these need no approval
        keys = [_trust_key(path, entry) for entry in self.our_entries(scope)]
        if listed is None:
            states = lookup(read_toml(self.folder / "config.toml"), "hooks", "state")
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
                fix = (
                    "start codex and see its warnings" if scope != PROJECT else "trust this project"
                )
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


SETUP = CodexSetup
