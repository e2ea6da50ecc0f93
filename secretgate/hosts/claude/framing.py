"""The tags in which Claude Code wraps the text that it adds to a conversation."""

from __future__ import annotations

from secretgate.hosts.framing import Framed
from secretgate.rules.pattern import lazy

_TAGS = (
    *("bash-input", "bash-stdout", "bash-stderr"),
    *("command-message", "command-name", "command-args"),
    *("local-command-stdout", "local-command-stderr"),
    *("system-reminder", "tool_use_error", "persisted-output", "error"),
    *("task-notification", "summary", "event", "result", "output", "stdout", "stderr"),
)
_PASTE = lazy(r'(?s)\n\n<pasted_content id="(\w{1,8})">\n(.*?)\n</pasted_content id="\1">\n\n?')


def as_typed(prompt: str) -> str:
    """A prompt without the lines around each pasted text, so that the user's line numbers hold."""
    if "</pasted_content" not in prompt:
        return prompt
    # The host drops a paste's last line break, and text that follows it must stay apart.
    return _PASTE.sub(lambda paste: paste[2] + "\n" * (paste.end() < len(prompt)), prompt)


def framed(text: str) -> Framed:
    present = [tag for tag in _TAGS if f"</{tag}>" in text] if "</" in text else []
    return Framed(text).split_at([frame for tag in present for frame in (f"<{tag}>", f"</{tag}>")])
