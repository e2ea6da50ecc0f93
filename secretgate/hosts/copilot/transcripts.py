"""What Copilot CLI keeps on disk."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from secretgate.hosts.copilot import DESCRIPTION
from secretgate.hosts.transcript_layout import KeyPath, Role, TranscriptLayout

_SENT_EVENTS = (
    *("user.message", "system.", "assistant.", "skill.invoked"),
    *("tool.execution_complete", "session.compaction_complete"),
)
_FOR_THE_SCREEN = frozenset(["detailedContent", "toolTelemetry"])


class CopilotTranscripts(TranscriptLayout):
    host = DESCRIPTION
    stores = (
        ("{user}/session-state/*/events.jsonl", Role.CONVERSATION),
        ("{user}/session-state/*.jsonl", Role.CONVERSATION),
        ("{user}/history-session-state/*.json", Role.CONVERSATION),
        ("{user}/session-state/*/checkpoints/**/*", Role.CHECKPOINT),
        ("{user}/session-state/*/rewind-*/index.json", Role.LOG),  # it quotes each prompt
        ("{user}/session-state/*/rewind-*/**/*", Role.FILE_HISTORY),
        ("{user}/session-state/*/workspace.yaml", Role.LOG),
        ("{user}/session-state/*/**/*", Role.NOTES),
        ("{user}/session-store.db", Role.LOG),
        ("{user}/command-history-state.json", Role.LOG),
        ("{user}/logs/**/*", Role.LOG),
        ("{temp}/*copilot-tool-output-*", Role.LOG),
        ("{user}/config.json", Role.LOGIN),
        ("{user}/mcp-oauth-config/*", Role.LOGIN),
    )
    opaque_keys = """parentId sessionId messageId interactionId toolCallId apiCallId timestamp
    contentHash reasoningOpaque encryptedContent"""
    time_keys = ("timestamp", "created_at")

    def was_sent(self, path: KeyPath, record: dict[str, Any]) -> bool:
        is_sent = str(record.get("type", _SENT_EVENTS[0])).startswith(_SENT_EVENTS)
        return is_sent and _FOR_THE_SCREEN.isdisjoint(path)

    def is_signed(self, block: dict[str, Any], key: str) -> bool:
        if key == "reasoningText":
            return bool(block.get("reasoningOpaque"))
        return block.get("type") == "thinking" and bool(block.get("signature"))

    def process_ids(self, path: str) -> list[int]:
        numbers = [lock.name.split(".")[1] for lock in Path(path).parent.glob("inuse.*.lock")]
        return [int(number) for number in numbers if number.isdecimal()]


LAYOUT = CopilotTranscripts
