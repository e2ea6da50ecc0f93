"""The tags in which Claude Code wraps the text that it adds to a conversation."""

from __future__ import annotations

from secretgate.hosts.framing import Framed

_TAGS = (
    *("bash-input", "bash-stdout", "bash-stderr"),
    *("command-message", "command-name", "command-args"),
    *("local-command-stdout", "local-command-stderr"),
    *("system-reminder", "tool_use_error", "persisted-output", "error"),
    *("task-notification", "summary", "event", "result", "output", "stdout", "stderr"),
)


def framed(text: str) -> Framed:
    present = [tag for tag in _TAGS if f"</{tag}>" in text] if "</" in text else []
    return Framed(text).split_at([frame for tag in present for frame in (f"<{tag}>", f"</{tag}>")])
