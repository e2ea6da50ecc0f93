"""What Codex keeps on disk."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Any

from secretgate.hosts.codex import DESCRIPTION
from secretgate.hosts.transcript_layout import KeyPath, Role, TranscriptLayout


class CodexTranscripts(TranscriptLayout):
    host = DESCRIPTION
    stores = (
        ("{user}/sessions/**/*.json*", Role.CONVERSATION),
        ("{user}/archived_sessions/**/*.json*", Role.CONVERSATION),
        ("{user}/*.jsonl", Role.LOG),
        ("{user}/log/**/*", Role.LOG),
        ("{user}/*.sqlite", Role.LOG),  # copies for the screen: a resume reads the rollout
        ("{databases}/*.sqlite", Role.LOG),
        ("{user}/memories/**/*.md", Role.NOTES),
        ("{user}/shell_snapshots/*", Role.LOGIN),  # the environment of running commands
        ("{user}/auth.json", Role.LOGIN),
        ("{user}/.credentials.json", Role.LOGIN),
    )
    login_tables = ("remote_control_enrollments",)
    opaque_keys = """call_id turn_id root_turn_id thread_id session_id item_id response_id timestamp
    encrypted_content"""
    time_keys = ("timestamp", "ts", "created_at_ms", "created_at")

    def folders(self) -> dict[str, str]:
        user = super().folders()["user"]
        try:
            moved = tomllib.loads(Path(user, "config.toml").read_text("utf-8-sig")).get(
                "sqlite_home"
            )
        except (OSError, ValueError):
            moved = None
        databases = moved or self.locations.env.get("CODEX_SQLITE_HOME") or user
        return {"user": user, "databases": str(Path(user, Path(str(databases)).expanduser()))}

    def was_sent(self, path: KeyPath, record: dict[str, Any]) -> bool:
        if record.get("type") == "session_meta":
            return "git" not in path
        return record.get("type") != "event_msg"

    def must_keep_length(self, record: dict[str, Any]) -> bool:
        """The history database and forked conversations point into rollouts of numbered lines."""
        return "ordinal" in record


LAYOUT = CodexTranscripts
