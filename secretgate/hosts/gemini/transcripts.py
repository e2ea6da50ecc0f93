"""What Gemini CLI keeps on disk."""

from __future__ import annotations

from typing import Any

from secretgate.hosts.gemini import DESCRIPTION
from secretgate.hosts.transcript_layout import KeyPath, Role, TranscriptLayout, small_text

_FOR_THE_SCREEN = frozenset(["resultDisplay", "displayContent"])


class GeminiTranscripts(TranscriptLayout):
    host = DESCRIPTION
    stores = (
        ("{user}/tmp/*/chats/**/*.json*", Role.CONVERSATION),
        ("{user}/tmp/*/checkpoint-*.json", Role.CONVERSATION),  # saved with `/chat save`
        ("{user}/tmp/*/checkpoints/**/*", Role.CHECKPOINT),
        ("{user}/tmp/*/logs.json*", Role.LOG),
        ("{user}/tmp/*/logs/**/*", Role.LOG),
        ("{user}/tmp/*/shell_history", Role.LOG),
        ("{user}/tmp/*/tool-outputs/**/*", Role.LOG),
        ("{user}/tmp/*/*.output", Role.LOG),
        ("{user}/tmp/background-processes/*", Role.LOG),
        ("{temp}/gemini-client-error-*.json", Role.LOG),  # each has the request that failed
        ("{user}/tmp/*/memory/**/*", Role.NOTES),
        ("{user}/tmp/**/plans/*", Role.NOTES),
        ("{user}/history/*/.git", Role.REPOSITORY),
        ("{user}/oauth_creds.json", Role.LOGIN),
        ("{user}/*-oauth-tokens*.json", Role.LOGIN),
        ("{user}/.env", Role.LOGIN),
    )
    opaque_keys = """sessionId projectHash timestamp thoughtSignature"""

    def was_sent(self, path: KeyPath, record: dict[str, Any]) -> bool:
        is_notice = record.get("type") in ("info", "warning", "error")
        return not is_notice and _FOR_THE_SCREEN.isdisjoint(path)

    def project_of(self, path: str) -> str:
        return small_text(path.rpartition("/chats/")[0] + "/.project_root").strip()


LAYOUT = GeminiTranscripts
