"""What `install`, `doctor` and the benchmarks ask of any host, whatever form its hooks take."""

from __future__ import annotations

import contextlib
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

from secretgate.hosts import Json
from secretgate.hosts.setup import commands
from secretgate.hosts.setup.settings import SettingsFile
from secretgate.policy.host_description import HostDescription
from secretgate.system import SecretgateError
from secretgate.system.locations import Locations
from secretgate.system.reinstall import moved_advice, repair_command

USER, PROJECT, LOCAL, MANAGED = SCOPES = ("user", "project", "local", "managed")
TIMEOUT_SECONDS = 60  # well past the hook's own deadline: a host takes a timeout for approval


class Problem(NamedTuple):
    what: str
    fix: str
    is_certain: bool = True  # if not, doctor mentions it and still passes


class Sample(NamedTuple):
    """An event as the host would send it: the installed command, its variables and its input."""

    argv: list[str]
    env: dict[str, str]
    payload: Json


class Setup(ABC):
    host: ClassVar[HostDescription]
    tested_version: ClassVar[str]
    scopes: ClassVar[tuple[str, ...]] = (USER, PROJECT)
    allows_comments: ClassVar[bool] = False  # in its JSON settings

    def __init__(self, locations: Locations) -> None:
        self.locations = locations
        self.name, self.title = self.host.name, self.host.title
        self.folder = Path(self.host.user_folder(locations))

    @abstractmethod
    def path(self, scope: str) -> Path:
        """The file that makes the host start our hook."""

    @abstractmethod
    def install(self, scope: str) -> bool:
        """True if anything changed."""

    @abstractmethod
    def uninstall(self, scope: str) -> bool:
        """True if anything changed."""

    @abstractmethod
    def is_installed(self, scope: str) -> bool:
        """Raises if the file cannot be read."""

    @abstractmethod
    def alteration(self, scope: str) -> str | None:
        """How the installed hooks differ from ours, if they do. Then no sample is run on them."""

    @abstractmethod
    def problems(self, installed: list[str]) -> Iterator[Problem]:
        """What would make the host skip our hooks, which are in these scopes."""

    @abstractmethod
    def shell_sample(self, scope: str, command: str, output: str | None = None) -> Sample:
        """The event before a command or, given its `output`, the one after it."""

    @abstractmethod
    def write_sample(self, scope: str, path: str, content: str) -> Sample:
        """The event before a new file is written."""

    @abstractmethod
    def is_refusal(self, reply: Json) -> bool:
        """Whether this reply stops a tool."""

    def host_trials(self) -> Iterable[str | Problem]:
        """For `doctor`: what is proven by running the host itself, and what fails."""
        return ()

    def is_from_first_release(self, scope: str) -> bool:
        """Whether the hooks are just as version 0.1 wrote them. They still protect."""
        return False

    def warnings(self) -> list[Problem]:
        """What `install` should not leave for `doctor` to find."""
        return [problem for problem in self.problems(self.installed_scopes()) if problem.is_certain]

    def reinstall(self, scope: str) -> str:
        return f"run: secretgate install {self.name}" + f" --scope {scope}" * (scope != USER)

    def advice(self, scope: str) -> str:
        return f"Restart {self.title} to load the hooks."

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
                if self.is_installed(scope):
                    found.append(scope)
        return found

    def words(self, scope: str) -> list[str]:
        """The hook's command line. A file that is committed can name no path of this machine."""
        if scope == PROJECT:
            return commands.portable_words(self.name)
        return commands.launch_words(self.name)

    def runs_after(self, tool: str) -> bool:
        """Whether the host is sure to run our hook after this tool. Only then may a mask be
        written to a file, since that hook puts the value back."""
        return False

    def deciding_files(self) -> list[Path]:
        """Every file on which `runs_after` depends. With none, it is asked each time."""
        return []

    def check_scope(self, scope: str) -> None:
        if scope not in self.scopes:
            choices = " or ".join(self.scopes)
            raise SecretgateError(f"{self.title} has no {scope} scope; choose {choices}")
        if not self.applies(scope):
            raise SecretgateError(
                f"{self.locations.root} is no project: its settings are the user's"
            )

    def file(self, path: Path) -> SettingsFile:
        return SettingsFile(path, self.locations, comments=self.allows_comments)

    def backup(self, scope: str) -> Path:
        """Where the file from before the install is kept. Root must leave none in a user's home."""
        if scope == MANAGED:
            return Path(self.host.managed_folder, f"{self.path(scope).name}.before-secretgate")
        return self.file(self.path(scope)).backup

    def applies(self, scope: str) -> bool:
        """False in the home folder, where a project's settings would be the user's own."""
        return scope in (USER, MANAGED) or self.project_folder.resolve() != self.folder.resolve()

    @property
    def project_folder(self) -> Path:
        return Path(self.locations.root, f".{self.name}")

    def complaint(self, scope: str) -> str:
        """What the user reads when the hook cannot even start."""
        path = self.path(scope)
        stopped = "secretgate could not run, so this step was stopped."
        deleted = "If it has been deleted, remove the secretgate entries from"
        if scope == PROJECT:  # committed, so it names nothing of this machine
            shown = path.relative_to(self.locations.root).as_posix()
            return f"{stopped} Try: secretgate doctor. {deleted} {shown}"
        install = [self.name, *(["--scope", scope] * (scope != USER))]
        cause = "Its Python was upgraded or removed, or it was moved."
        repair = f"{stopped} {cause} To repair it, the user must run: {repair_command(install)}"
        return "\n".join(filter(None, [repair, moved_advice(install), f"{deleted} {path}"]))
