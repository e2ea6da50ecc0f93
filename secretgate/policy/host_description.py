"""What the policy is told of each host, as data. The hosts' own folders fill it in."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from secretgate.startup import fast_json
from secretgate.system.locations import Locations


class HostDescription:
    """Where a host keeps its settings, and what in them would turn our hooks off.

    A path starts with `{user}`, `{project}` or `{managed}`, for the host's folder in the user's
    home, the project's root and the administrator's folder. A setting is its keys joined by dots.
    The last part of a path, and any key, may end in `*`.
    """

    name: str  # also the name of its program
    title: str

    home_folder: str  # `{user}`, relative to the home
    home_variable: tuple[str, str]  # the variable that moves `{user}`, and what follows its value
    managed_folders: Sequence[str] = ("", "", "")  # on Linux, macOS and Windows
    settings_files: Sequence[str] = ()  # an agent may edit these, except to weaken our hooks
    own_paths: Sequence[str] = ()  # files and folders that an agent may not change at all

    expanded_files: Sequence[str] = ()  # how the paths end in which the host fills in variables

    off_when_true: Sequence[str] = ()
    off_when_false: Sequence[str] = ()
    off_when_listed: Sequence[str] = ()  # lists that name what is disabled
    risky_settings: Sequence[str] = ()  # any new value could divert or skip our hooks
    needed_settings: Sequence[str] = ()  # losing or changing one would stop our hooks
    object_settings: Sequence[str] = ()  # the host skips a file in which one is not an object
    disabling_commands: Sequence[str] = ()  # words that together turn every hook off

    tool_key = "tool_name"  # where a payload names its tool
    # Some hosts run the hooks that were installed for another. A payload with one of
    # `foreign_keys` is not this host's, and goes to the host whose `sent` recognizes it.
    foreign_keys: Sequence[str] = ()

    # For masks that are written back. Whether the repairing hook runs is for `Setup` to say.
    conversation_keys: Sequence[str] = ("session_id", "agent_id")  # the session's comes first
    start_events: tuple[str, ...] = ("SessionStart",)  # its adapter then asks `gate.instructions`
    prompt_events: Sequence[str] = ("UserPromptSubmit",)  # no tool is under way at these
    # Nor at these, which we hook only to finish repairs. They never reach the adapter.
    turn_end_events: Sequence[str] = ()
    session_end_events: Sequence[str] = ()
    rewrites_edits = False  # whether the adapter carries out `Call.rewrites`
    notice_key = "systemMessage"  # where a reply has a message for the user alone; "" if nowhere

    def sent(self, payload: dict[str, Any]) -> bool:
        return False

    def standardized(self, payload: dict[str, Any]) -> dict[str, Any]:
        """For a host with several spellings: the payload in the one that is described here."""
        return payload

    def written(self, reply: dict[str, Any]) -> str:
        return fast_json.dumps(reply)

    @property
    def closing_events(self) -> tuple[str, ...]:
        return (*self.turn_end_events, *self.session_end_events)

    def user_folder(self, locations: Locations) -> str:
        variable, rest = self.home_variable
        moved = locations.env.get(variable)
        return moved + rest if moved else f"{locations.home}/{self.home_folder}"

    @property
    def managed_folder(self) -> str:
        return self.managed_folders[{"darwin": 1, "win32": 2}.get(sys.platform, 0)]

    def paths(self, templates: Sequence[str], locations: Locations) -> list[str]:
        user, managed = self.user_folder(locations), self.managed_folder
        return [t.format(user=user, project=locations.root, managed=managed) for t in templates]


class HostCatalog:
    """Every host. The `names` are free; a description is loaded only when it is asked for."""

    def __init__(self, names: Sequence[str], describe: Callable[[str], HostDescription]) -> None:
        self.names = names
        self._describe = describe

    def __iter__(self) -> Iterator[HostDescription]:
        return map(self._describe, self.names)

    def turns_hooks_off(self, program: str, arguments: Sequence[str]) -> bool:
        """Whether this is a host's own command to disable all hooks, without naming ours."""
        commands = self._describe(program).disabling_commands if program in self.names else ()
        return any(set(command.split()).issubset(arguments) for command in commands)


NO_HOSTS = HostCatalog((), lambda name: HostDescription())
