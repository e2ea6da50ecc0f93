"""The host and the conversation that an event comes from."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from secretgate.policy.host_description import HostDescription


class Session:
    """`can_repair` says whether our hook will run after the event's tool. It may be slow."""

    def __init__(
        self, host: HostDescription, payload: dict[str, Any], can_repair: Callable[[], bool]
    ) -> None:
        self.host = host
        self.can_repair = can_repair
        self._payload = payload

    @property
    def conversation(self) -> str:
        """The session's name, followed by the subagent's if there is one."""
        return "".join([f"{self._payload.get(key) or ''}/" for key in self.host.conversation_keys])

    @property
    def name(self) -> str:
        """The same for its subagents. Empty if the host gives none."""
        return self.conversation.partition("/")[0]

    @property
    def is_starting(self) -> bool:
        return self._payload.get("hook_event_name") in self.host.start_events

    @property
    def ended(self) -> str | None:
        """How the names start of the conversations that now have no tool under way."""
        event = self._payload.get("hook_event_name")
        if event in self.host.session_end_events:
            return self.name + "/"
        is_between_turns = event in self.host.prompt_events or event in self.host.turn_end_events
        return self.conversation if is_between_turns else None


NO_SESSION = Session(HostDescription(), {}, lambda: False)
