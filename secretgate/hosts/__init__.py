"""One small module for each host: payload in, reply out, nothing else.

A host module has three functions:

- `start_folder(payload)`: where to look for the project;
- `answer(payload, gate)`: put the event to the gate, and word its verdict as the host's reply;
- `refuse(payload, verdict)`: the reply that stops the call or withholds the output after a
  failure, and the exit status. `payload` is whatever could be read: perhaps only the event's name,
  perhaps nothing.
"""

from __future__ import annotations

from typing import Any, Protocol, TypeAlias, TypeVar

from secretgate.policy.gate import Gate
from secretgate.policy.verdict import Verdict
from secretgate.system import SecretgateError

T = TypeVar("T")
Json: TypeAlias = dict[str, Any]


class Host(Protocol):
    def start_folder(self, payload: Json) -> str: ...
    def answer(self, payload: Json, gate: Gate) -> Json: ...
    def refuse(self, payload: Json, verdict: Verdict) -> tuple[Json, int]: ...


HOSTS = ("gemini", "claude", "codex")


def load(name: str) -> Host:
    if name not in HOSTS:
        raise SecretgateError(f"unknown host {name!r}; choose from {', '.join(HOSTS)}")
    host: Host = __import__(f"secretgate.hosts.{name}", fromlist=["answer"])
    return host


def field(table: Json, key: str, kind: type[T]) -> T:
    """A field that the event must have."""
    value = table.get(key)
    if not isinstance(value, kind):
        raise SecretgateError(f"the hook's input has no valid {key!r}")
    return value
