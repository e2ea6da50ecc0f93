"""What setting up any host involves. Each host's module fills in its own particulars."""

from __future__ import annotations

import contextlib
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

from secretgate.install import commands
from secretgate.install.settings import Entry, Json, SettingsFile, entries_of
from secretgate.system import SecretgateError
from secretgate.system.locations import Locations

USER, PROJECT, LOCAL = SCOPES = ("user", "project", "local")
TIMEOUT_SECONDS = 60  # well past the hook's own deadline: a host takes a timeout for approval


class Problem(NamedTuple):
    what: str
    fix: str
    is_certain: bool = True  # if not, doctor mentions it and still passes


class Setup(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    tested_version: ClassVar[str]
    scopes: ClassVar[tuple[str, ...]] = (USER, PROJECT)
    allows_comments: ClassVar[bool] = False
    before: ClassVar[str] = "PreToolUse"
    after: ClassVar[str] = "PostToolUse"
    other_events: ClassVar[tuple[str, ...]]
    shell_tool: ClassVar[str] = "Bash"

    def __init__(self, locations: Locations) -> None:
        self.locations = locations

    @property
    @abstractmethod
    def folder(self) -> Path:
        """The host's folder for this user."""

    @abstractmethod
    def path(self, scope: str) -> Path:
        """The file that holds our entries."""

    @abstractmethod
    def handler(self, scope: str, event: str) -> Json:
        """Our entry for one event."""

    @abstractmethod
    def argv(self, handler: Json) -> list[str]:
        """How the host starts an entry."""

    @abstractmethod
    def shell_result(self, output: str) -> object:
        """A command's output, as the host hands it to a hook."""

    @abstractmethod
    def problems(self, installed: list[str]) -> Iterator[Problem]:
        """What would make the host skip our hooks, which are in these scopes."""

    def warnings(self) -> list[Problem]:
        """What `install` should not leave for `doctor` to find."""
        return [problem for problem in self.problems(self.installed_scopes()) if problem.is_certain]

    def reinstall(self, scope: str) -> str:
        return f"run: secretgate install {self.name}" + f" --scope {scope}" * (scope != USER)

    def advice(self, scope: str) -> str:
        return f"Restart {self.title} to load the hooks."

    def install(self, scope: str) -> bool:
        """True if anything changed."""
        return self.settings(scope).add(self.groups(scope))

    def uninstall(self, scope: str) -> bool:
        """True if anything changed."""
        return self.settings(scope).remove()

    @property
    def program(self) -> str | None:
        return shutil.which(self.name)

    @property
    def is_found(self) -> bool:
        return bool(self.program or self.folder.is_dir() or self.installed_scopes())

    def installed_scopes(self) -> list[str]:
        found = []
        for scope in filter(self.applies, self.scopes):
            with contextlib.suppress(SecretgateError, OSError):  # the host cannot read it either
                if any(entry.is_ours for entry in self.entries(scope)):
                    found.append(scope)
        return found

    def words(self, scope: str) -> list[str]:
        """A file that is committed can name no path of this machine."""
        if scope == PROJECT:
            return ["secretgate", "hook", self.name]
        return commands.launch_words(self.name)

    def groups(self, scope: str) -> dict[str, Json]:
        events = (self.before, self.after, *self.other_events)
        return {event: {"hooks": [self.handler(scope, event)]} for event in events}

    def entries(self, scope: str) -> list[Entry]:
        return list(entries_of(self.settings(scope).load()))

    def settings(self, scope: str) -> SettingsFile:
        if scope not in self.scopes:
            choices = " or ".join(self.scopes)
            raise SecretgateError(f"{self.title} has no {scope} scope; choose {choices}")
        if not self.applies(scope):
            raise SecretgateError(
                f"{self.locations.root} is no project: its settings are the user's"
            )
        return self.file(self.path(scope))

    def file(self, path: Path) -> SettingsFile:
        return SettingsFile(path, self.locations, comments=self.allows_comments)

    def applies(self, scope: str) -> bool:
        """False in the home folder, where a project's settings would be the user's own."""
        return scope == USER or self.project_folder.resolve() != self.folder.resolve()

    @property
    def project_folder(self) -> Path:
        return Path(self.locations.root, f".{self.name}")

    def complaint(self, scope: str) -> str:
        """What the user reads when the hook cannot even start."""
        path = f".{self.name}/{self.path(scope).name}" if scope == PROJECT else self.path(scope)
        return (
            "secretgate could not run, so this step was stopped. Try: secretgate doctor. "
            f"If it has been deleted, remove the secretgate entries from {path}"
        )

    def is_first_in_turn(self, event: str) -> bool:
        """Whether a teammate without secretgate is warned here: often enough, but not thrice."""
        return event in (self.before, "SessionStart", "UserPromptSubmit", "BeforeAgent")
