"""What Claude Code keeps on disk."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from secretgate.hosts.claude import DESCRIPTION
from secretgate.hosts.transcript_layout import KeyPath, Role, TranscriptLayout, small_text


class ClaudeTranscripts(TranscriptLayout):
    host = DESCRIPTION
    stores = (
        ("{user}/projects/*/memory/**/*", Role.NOTES),
        ("{user}/projects/*/*/tool-results/**/*", Role.LOG),
        ("{user}/projects/**/*.jsonl", Role.CONVERSATION),
        ("{user}/projects/**/*", Role.LOG),
        ("{user}/history.jsonl", Role.LOG),
        ("{user}/paste-cache/*", Role.LOG),
        ("{user}/debug/**/*", Role.LOG),
        ("{user}/todos/*", Role.LOG),
        ("{user}/tasks/**/*.json", Role.LOG),
        ("{temp}/claude*/*/*/tasks/*.output", Role.LOG),
        ("{user}/file-history/**/*", Role.FILE_HISTORY),
        ("{user}/plans/*", Role.NOTES),
        ("{user}/.credentials.json", Role.LOGIN),
        ("{user}/.claude.json*", Role.LOGIN),
        ("{user}/backups/.claude.json*", Role.LOGIN),
        ("{home}/.claude.json*", Role.LOGIN),
    )
    opaque_keys = """uuid parentUuid leafUuid promptId turnPromptId promptUuid lastRowUuid sessionId
    requestId tool_use_id toolUseId toolUseID sourceToolAssistantUUID shapeHash requestDigest
    timestamp messageHashes signature encrypted_content encrypted_index"""

    def was_sent(self, path: KeyPath, record: dict[str, Any]) -> bool:
        if path[0] == "attachment":  # newer versions also keep the part of it that they sent
            return "rendered" not in record and "stdout" not in path and "stderr" not in path
        return path[0] in ("message", "rendered", "shape", "summary")

    def is_signed(self, block: dict[str, Any], key: str) -> bool:
        kind = block.get("type")
        return kind == "redacted_thinking" or (kind == "thinking" and bool(block.get("signature")))

    def process_ids(self, path: str) -> list[int]:
        return [process for process, session in self._running if session in path]

    @cached_property
    def _running(self) -> list[tuple[int, str]]:
        running = []
        for note in Path(self.folders()["user"], "sessions").glob("*.json"):
            with suppress(ValueError, KeyError, TypeError):
                running.append(
                    (int(note.stem), str(json.loads(small_text(str(note)))["sessionId"]))
                )
        return running


LAYOUT = ClaudeTranscripts
