"""What Pi keeps on disk."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from secretgate.hosts.pi import DESCRIPTION
from secretgate.hosts.transcript_layout import KeyPath, Role, TranscriptLayout, small_text


class PiTranscripts(TranscriptLayout):
    host = DESCRIPTION
    stores = (
        ("{user}/sessions/**/*.jsonl", Role.CONVERSATION),
        ("{sessions}/????-??-??T*_*.jsonl", Role.CONVERSATION),
        ("{user}/*.log", Role.LOG),
        ("{temp}/pi-bash-*", Role.LOG),
        ("{temp}/pi-output-*", Role.LOG),
        ("{temp}/pi-mcp-*", Role.LOG),
        ("{user}/*auth.json", Role.LOGIN),
        ("{user}/models.json", Role.LOGIN),
    )
    opaque_keys = """parentId toolCallId responseId timestamp thinkingSignature textSignature
    thoughtSignature"""

    def folders(self) -> dict[str, str]:
        user = super().folders()["user"]
        try:
            moved = json.loads(small_text(f"{user}/settings.json")).get("sessionDir")
        except (ValueError, AttributeError):
            moved = None
        moved = self.locations.env.get("PI_CODING_AGENT_SESSION_DIR") or moved
        return {"user": user, "sessions": str(Path(str(moved or f"{user}/sessions")).expanduser())}

    def was_sent(self, path: KeyPath, record: dict[str, Any]) -> bool:
        message = record.get("message")
        if isinstance(message, dict) and message.get("excludeFromContext"):  # a `!!` command
            return False
        return record.get("type") not in ("custom", "label", "session_info") and (
            "details" not in path
        )

    def is_signed(self, block: dict[str, Any], key: str) -> bool:
        # For a provider that signs nothing, this names the field that the text came in.
        signature = str(block.get("thinkingSignature") or "reasoning")
        return not signature.startswith("reasoning")


LAYOUT = PiTranscripts
