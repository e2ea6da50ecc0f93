"""What OpenCode keeps on disk."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from secretgate.hosts.opencode import DESCRIPTION
from secretgate.hosts.transcript_layout import KeyPath, Role, TranscriptLayout

_LOGGING_TABLES = ("event", "session", "project", "permission")
_FOR_THE_SCREEN = frozenset(["metadata", "diffs"])


class OpenCodeTranscripts(TranscriptLayout):
    host = DESCRIPTION
    stores = (
        ("{data}/*.db", Role.CONVERSATION),
        ("{database}", Role.CONVERSATION),
        ("{data}/storage/part/**/*.json", Role.CONVERSATION),  # from before the database
        ("{data}/storage/**/*.json", Role.LOG),
        ("{data}/log/*", Role.LOG),
        ("{data}/tool-output/*", Role.LOG),
        ("{state}/prompt-*.jsonl", Role.LOG),
        ("{data}/plans/*", Role.NOTES),
        ("{data}/snapshot/*", Role.REPOSITORY),
        ("{data}/snapshot/*/*", Role.REPOSITORY),
        ("{data}/*auth.json", Role.LOGIN),
    )
    login_tables = ("account", "control_account", "credential", "session_share")
    opaque_keys = """sessionID messageID callID session_id message_id aggregate_id itemId signature
    thoughtSignature reasoningEncryptedContent reasoningOpaque redactedData"""
    time_keys = ("time", "time_created")
    folder_column = ("session", "directory")

    def folders(self) -> dict[str, str]:
        env, home = self.locations.env, self.locations.home
        data = (env.get("XDG_DATA_HOME") or f"{home}/.local/share") + "/opencode"
        state = (env.get("XDG_STATE_HOME") or f"{home}/.local/state") + "/opencode"
        database = Path(data, env.get("OPENCODE_DB") or "opencode.db")
        return {"data": data, "state": state, "database": str(database)}

    def was_sent(self, path: KeyPath, record: dict[str, Any]) -> bool:
        return path[0] not in _LOGGING_TABLES and _FOR_THE_SCREEN.isdisjoint(path)

    def is_signed(self, block: dict[str, Any], key: str) -> bool:
        if block.get("type") != "reasoning":
            return False
        providers = str([block.get("metadata"), block.get("providerMetadata")])
        return "'signature'" in providers or "'reasoningOpaque'" in providers


LAYOUT = OpenCodeTranscripts
