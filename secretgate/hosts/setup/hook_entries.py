"""Setting up a host whose settings list, for each event, groups of commands to run."""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from secretgate.hosts import Json
from secretgate.hosts.setup.base import LOCAL, MANAGED, PROJECT, Sample, Setup
from secretgate.hosts.setup.settings import Entry, SettingsFile, entries_of
from secretgate.system import SecretgateError

_START = ("command", "args")
_COMPLAINT = re.compile(r"(; echo '[^']*' >&2; exit 2| \|\| printf %s '[^']*')\Z")
_REFUSALS = ("deny", "block")


class HookEntrySetup(Setup):
    before: ClassVar[str] = "PreToolUse"
    after: ClassVar[str] = "PostToolUse"
    other_events: ClassVar[tuple[str, ...]]
    # A teammate without secretgate is warned at these events: often enough, but not thrice a turn.
    warning_events: ClassVar[tuple[str, ...]] = ("PreToolUse", "SessionStart", "UserPromptSubmit")
    shell_tool: ClassVar[str] = "Bash"
    first_release_digests: ClassVar[tuple[str, ...]] = ()  # see `digest`

    @abstractmethod
    def handler(self, scope: str, event: str) -> Json:
        """Our entry for one event."""

    @abstractmethod
    def closing_handler(self, scope: str) -> Json:
        """Our entry for the end of a turn. It must never fail: the agent would be sent on."""

    @abstractmethod
    def argv(self, handler: Json) -> list[str]:
        """How the host starts an entry."""

    @abstractmethod
    def shell_result(self, output: str) -> object:
        """A command's output, as the host hands it to a hook."""

    def install(self, scope: str) -> bool:
        return self.settings(scope).add(self.groups(scope))

    def uninstall(self, scope: str) -> bool:
        return self.settings(scope).remove()

    def is_installed(self, scope: str) -> bool:
        return bool(self.our_entries(scope))

    def alteration(self, scope: str) -> str | None:
        """The user's own entries may start another copy of secretgate: the live calls judge that.

        Those in a project may have come with a clone, so they must be just what we write.
        """

        def fixed(group: Json, handler: Json) -> object:
            items = {
                k: item
                for k, item in handler.items()
                if scope in (PROJECT, LOCAL) or k not in _START
            }
            return group.get("matcher"), items

        ours = self.our_entries(scope)
        events = [
            event
            for event, group in self.groups(scope).items()
            if [fixed(entry.group, entry.handler) for entry in ours if entry.event == event]
            != [fixed(group, *group["hooks"])]
        ]
        return (
            f"the entries for {', '.join(events)} are missing or were changed" if events else None
        )

    def is_from_first_release(self, scope: str) -> bool:
        if self.digest(scope) not in self.first_release_digests:
            return False
        if scope != LOCAL:
            return True
        # These too may have come with a clone, so only their complaint may differ from today's.
        today = [group["hooks"][0]["command"] for group in self.groups(scope).values()]
        starts = {re.split(r"; echo '| \|\| printf ", command)[0] for command in today}
        commands = (str(entry.handler.get("command")) for entry in self.our_entries(scope))
        return all(_COMPLAINT.sub("", command) in starts for command in commands)

    def digest(self, scope: str) -> str:
        """Of the installed entries. Outside a project their commands differ with each machine."""
        entries = []
        for entry in self.our_entries(scope):
            items = [
                pair for pair in entry.handler.items() if scope == PROJECT or pair[0] not in _START
            ]
            entries.append(json.dumps([entry.event, entry.group.get("matcher"), sorted(items)]))
        return hashlib.sha256("".join(sorted(entries)).encode()).hexdigest()[:32]

    def shell_sample(self, scope: str, command: str, output: str | None = None) -> Sample:
        call = {"tool_name": self.shell_tool, "tool_input": {"command": command}}
        if output is None:
            return self.sample(scope, self.before, call)
        return self.sample(scope, self.after, call | {"tool_response": self.shell_result(output)})

    def sample(self, scope: str, event: str, fields: Json) -> Sample:
        handler = next(entry.handler for entry in self.our_entries(scope) if entry.event == event)
        common = {"session_id": "sample", "cwd": self.locations.root, "hook_event_name": event}
        return Sample(self.argv(handler), handler.get("env", {}), common | fields)

    def is_refusal(self, reply: Json) -> bool:
        specific = reply.get("hookSpecificOutput", {})
        return reply.get("decision", specific.get("permissionDecision")) in _REFUSALS

    def runs_after(self, tool: str) -> bool:
        for scope in filter(self.applies, self.scopes):
            with contextlib.suppress(SecretgateError):  # the host cannot read that file either
                after = [entry for entry in self.our_entries(scope) if entry.event == self.after]
                if any(entry.matches(tool) and self.is_trusted(scope, entry) for entry in after):
                    return True
        return False

    def deciding_files(self) -> list[Path]:
        return [self.path(scope) for scope in filter(self.applies, self.scopes)]

    def is_trusted(self, scope: str, entry: Entry) -> bool:
        """For a host that asks the user about each entry."""
        return True

    def groups(self, scope: str) -> dict[str, Json]:
        events = (self.before, self.after, *self.other_events)
        handlers = {event: self.handler(scope, event) for event in events}
        handlers |= {event: self.closing_handler(scope) for event in self.host.closing_events}
        return {event: {"hooks": [handler]} for event, handler in handlers.items()}

    def our_entries(self, scope: str) -> list[Entry]:
        return [entry for entry in entries_of(self.settings(scope).load()) if entry.is_ours]

    def settings(self, scope: str) -> SettingsFile:
        self.check_scope(scope)
        if scope != MANAGED:
            return self.file(self.path(scope))
        path, companions = self.path(scope), self.managed_companions()
        file = SettingsFile(
            path, self.locations, comments=self.allows_comments, companions=companions
        )
        file.backup = self.backup(scope)
        return file

    def managed_companions(self) -> dict[tuple[str, ...], object]:
        """The managed settings that keep users and projects from getting round our entries."""
        return {}
