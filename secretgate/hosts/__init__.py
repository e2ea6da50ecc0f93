"""All that is known of a host is in the folder of its name:

- `__init__.py` has its `DESCRIPTION`: folders, settings files and off switches. It imports no more.
- `adapter.py` turns its payloads into calls, and verdicts into its replies. See `Adapter`.
- `install.py` has its `SETUP`, for `install`, `doctor` and the benchmarks. See `setup/base.py`.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any, Protocol, TypeAlias, TypeVar

from secretgate.hosts.repair_hook import runs_after
from secretgate.policy.gate import Gate
from secretgate.policy.host_description import HostCatalog, HostDescription
from secretgate.policy.session import Session
from secretgate.policy.verdict import Verdict
from secretgate.system import SecretgateError
from secretgate.system.locations import Locations

T = TypeVar("T")
Json: TypeAlias = dict[str, Any]

HOSTS = (
    "gemini",
    "claude",
    "codex",
    "copilot",
    "opencode",
    "pi",
)
# These run the hooks of other hosts and have no `install.py`. See `uncovered.py`.
GUESTS = ("cursor", "vscode")


class Adapter(Protocol):
    """One may also have `catch_up(payload, gate)`, which runs at every event, a closing one too."""

    def start_folder(self, payload: Json) -> str:
        """Where to look for the project."""

    def answer(self, payload: Json, gate: Gate) -> Json:
        """Put the event to the policy, and word its verdict as the host's reply."""

    def refuse(self, payload: Json, verdict: Verdict) -> tuple[Json, int]:
        """The reply that stops the call or withholds the output after a failure, and the exit
        status. `payload` is whatever could be read: perhaps only the event's name, or nothing."""


def module_of(name: str, part: str = "") -> Any:
    """A module in a host's folder."""
    if name not in HOSTS and name not in GUESTS:
        raise SecretgateError(f"unknown host {name!r}; choose from {', '.join(HOSTS)}")
    return import_module(f"{__name__}.{name}.{part}".rstrip("."))


def description(name: str) -> HostDescription:
    found: HostDescription = module_of(name).DESCRIPTION
    return found


def adapter(name: str) -> Adapter:
    found: Adapter = module_of(name, "adapter")
    return found


CATALOG = HostCatalog(HOSTS, description)


def sender(installed_for: str, payload: Json) -> str:
    """The host that sent this payload to an entry that was installed for a host, or for another."""
    if payload.keys().isdisjoint(description(installed_for).foreign_keys):
        return installed_for
    senders = (name for name in (*GUESTS, *HOSTS) if description(name).sent(payload))
    return next(senders, installed_for)


def session(name: str, payload: Json, locations: Locations) -> Session:
    host = description(name)

    def setup() -> Any:
        return module_of(name, "install").SETUP(locations)

    def can_repair() -> bool:
        if name in GUESTS:
            return False
        tool, folder = str(payload.get(host.tool_key)), host.user_folder(locations)
        return runs_after(tool, folder, setup, locations)

    return Session(host, payload, can_repair)


def field(table: Json, key: str, kind: type[T]) -> T:
    """A field that the event must have."""
    value = table.get(key)
    if not isinstance(value, kind):
        raise SecretgateError(f"the hook's input has no valid {key!r}")
    return value
