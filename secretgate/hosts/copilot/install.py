"""Installs our hooks in Copilot CLI, and checks that it would run them."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts import Json
from secretgate.hosts.copilot import CLAUDE_SETTINGS, DESCRIPTION
from secretgate.hosts.copilot.adapter import refusal
from secretgate.hosts.instructions import lineage
from secretgate.hosts.setup import commands, plugin_files
from secretgate.hosts.setup.base import MANAGED, PROJECT, USER, Problem, Sample
from secretgate.hosts.setup.neighbours import switched_off
from secretgate.hosts.setup.own_file import OwnFileSetup
from secretgate.hosts.setup.settings import Entry, entries_of, lookup
from secretgate.system import SecretgateError, paths

# Its payloads do not name their event, so the command line does, in the words of the other hosts.
_EVENTS = {
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "userPromptSubmitted": "UserPromptSubmit",
    "postToolUseFailure": "PostToolUseFailure",
    "sessionStart": "SessionStart",
    "agentStop": "Stop",
    "sessionEnd": "SessionEnd",
}
_CAN_REFUSE = ("PreToolUse", "PostToolUse", "UserPromptSubmit")
# It takes a timeout for approval. The hook has its own deadline; one that cannot even start must
# hold the agent up, not let it pass.
_TIMEOUT_SECONDS = 24 * 3600


class CopilotSetup(OwnFileSetup):
    host, tested_version = DESCRIPTION, "1.0.102"
    scopes = (USER, PROJECT, MANAGED)
    allows_comments = True

    @property
    def project_folder(self) -> Path:
        return Path(self.locations.root, ".github")

    def path(self, scope: str) -> Path:
        if scope == MANAGED:
            return Path(self.host.managed_folder, "policy.d/secretgate.json")
        return (self.folder if scope == USER else self.project_folder) / "hooks/secretgate.json"

    def content(self, scope: str) -> str:
        hooks = {key: [self._handler(scope, event)] for key, event in _EVENTS.items()}
        return plugin_files.as_json({"version": 1, "hooks": hooks})

    def _handler(self, scope: str, event: str) -> Json:
        words = [*self.words(scope), event]
        if event in _CAN_REFUSE:
            reply = refusal(event, self.complaint(scope))
            bash = commands.posix_checked(words, reply)
            powershell = commands.powershell_checked(words, reply)
        else:
            bash, powershell = commands.posix_unwatched(words), commands.powershell_unwatched(words)
        if scope == PROJECT:
            warning = {"type": "progress", "message": commands.NOT_ON_PATH}
            warn = event == "UserPromptSubmit"
            bash = commands.posix_if_on_path(bash, warn=warn, warning=warning)
            powershell = commands.powershell_if_on_path(powershell, warn=warn, warning=warning)
        shells = {"bash": bash, "powershell": powershell}
        return {"type": "command", **shells, "timeoutSec": _TIMEOUT_SECONDS}

    def shell_sample(self, scope: str, command: str, output: str | None = None) -> Sample:
        call = {"toolName": "bash", "toolArgs": {"command": command}}
        if output is None:
            return self._sample(scope, "PreToolUse", call)
        text = f"{output}\n<shellId: 0 completed with exit code 0>"
        result = {"resultType": "success", "textResultForLlm": text}
        return self._sample(scope, "PostToolUse", call | {"toolResult": result})

    def write_sample(self, scope: str, path: str, content: str) -> Sample:
        call = {"toolName": "create", "toolArgs": {"path": path, "file_text": content}}
        return self._sample(scope, "PreToolUse", call)

    def _sample(self, scope: str, event: str, fields: Json) -> Sample:
        handler = self._handler(scope, event)
        argv = ["bash", "--norc", "--noprofile", "-c", handler["bash"]]
        if paths.WINDOWS:
            argv = [*commands.powershell(), handler["powershell"]]
        common = {"sessionId": "sample", "timestamp": 0, "cwd": self.locations.root}
        return Sample(argv, {}, common | fields)

    def is_refusal(self, reply: Json) -> bool:
        return reply.get("permissionDecision") == "deny"

    def runs_after(self, tool: str) -> bool:
        own = [*map(self.path, self.scopes)]
        for path in (*own, *(Path(self.locations.root, name) for name in CLAUDE_SETTINGS)):
            if any(e.is_ours and not e.group.get("matcher") for e in self._after_tool(path)):
                return True
        return False

    def _after_tool(self, path: Path) -> list[Entry]:
        """The hooks in a file that see a tool's output, in either of the formats that it reads."""
        settings: Json = {}
        with contextlib.suppress(SecretgateError, OSError):  # the host cannot read it either
            settings = self.file(path).load()
        found = [entry for entry in entries_of(settings) if entry.event == "PostToolUse"]
        for event in ("postToolUse", "PostToolUse"):
            listed = lookup(settings, "hooks", event)
            for index, item in enumerate(listed if isinstance(listed, list) else ()):
                if isinstance(item, dict) and "hooks" not in item:
                    found.append(Entry(event, item, {"command": json.dumps(item)}, (index, 0)))
        return found

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        named = self.host.paths(self.host.settings_files, self.locations)
        settings = [*map(Path, named), *(Path(self.locations.root, n) for n in CLAUDE_SETTINGS)]
        for path in settings if MANAGED not in installed else ():  # nothing disables those
            yield from switched_off(self, path)
            if self.file(path).load().get("disabledHooks"):
                what = f"disabledHooks in {path} may name ours"
                yield Problem(what, "remove that list", is_certain=False)
        folders = (self.path(scope).parent for scope in self.scopes)
        for path in (*settings, *(path for folder in folders for path in folder.glob("*.json"))):
            if not all(entry.is_ours for entry in self._after_tool(path)):
                what = f"an after-tool hook in {path} could undo a mask by setting modifiedResult"
                fix = "remove it, or have it pipe the text through: secretgate redact"
                yield Problem(what, fix, is_certain=False)
        if MANAGED in installed and not paths.WINDOWS:
            status = self.path(MANAGED).stat()
            if status.st_uid or status.st_mode & 0o022:
                what = f"the host skips {self.path(MANAGED)}, since not only root can change it"
                yield Problem(what, "make root its owner, and its mode 644")
        if installed == [PROJECT] and not self._is_trusted():
            what = "this folder is not trusted yet, so its hooks are not loaded"
            yield Problem(what, "start copilot here and accept its question", is_certain=False)

    def _is_trusted(self) -> bool:
        saved = (self.file(self.folder / name).load() for name in ("config.json", "settings.json"))
        trusted = [folder for each in saved for folder in each.get("trustedFolders") or ()]
        return any(paths.slashed(str(f)) in lineage(self.locations.root) for f in trusted)


SETUP = CopilotSetup
