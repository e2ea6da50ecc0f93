"""What `secretgate exposure` is told of the files that a host keeps. No hook call loads this."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import Any, TypeAlias

from secretgate.policy.host_description import HostDescription
from secretgate.system import files
from secretgate.system.locations import Locations
from secretgate.system.text import searchable_text

# The keys that lead to a string in a JSON record. In a database, the table and column come first.
KeyPath: TypeAlias = tuple[str, ...]


class Role(Enum):
    """What a file or a table is to the host. The value is how a message names it."""

    CONVERSATION = "conversation"  # `was_sent` says which of its fields a model got
    LOG = "log"  # also saved tool output, prompt history and indexes
    # The host restores files from these, or works by them, so they are never changed.
    CHECKPOINT = "checkpoint"
    FILE_HISTORY = "file history"
    NOTES = "memory or plan"
    # Nor are these, and a secret that is only here was not exposed.
    LOGIN = "login or settings"
    REPOSITORY = "checkpoint repository"  # a git folder with copies of a whole project

    @property
    def is_editable(self) -> bool:
        return self in (Role.CONVERSATION, Role.LOG)

    @property
    def is_exposure(self) -> bool:
        return self not in (Role.LOGIN, Role.REPOSITORY)


class TranscriptLayout:
    """A host's `transcripts.py` has a subclass of this as its `LAYOUT`."""

    host: HostDescription
    # Glob patterns, each starting with one of `folders` or with `{temp}`. The first match counts.
    stores: Sequence[tuple[str, Role]] = ()
    login_tables: Sequence[str] = ()
    opaque_keys = ""  # of the host's own ids, signatures and ciphertext, with spaces between
    time_keys: Sequence[str] = ("timestamp",)  # of ISO times, or seconds or milliseconds since 1970
    folder_key = "cwd"  # names the project near the start of a conversation
    folder_column: tuple[str, str] = ("", "")  # the table and column that do in a database

    def __init__(self, locations: Locations) -> None:
        self.locations = locations
        self.opaque = frozenset(self.opaque_keys.split())

    def folders(self) -> dict[str, str]:
        return {"user": self.host.user_folder(self.locations), "home": self.locations.home}

    def was_sent(self, path: KeyPath, record: dict[str, Any]) -> bool:
        """Whether a model got, or wrote, the string at `path` in a conversation's record."""
        return True

    def is_signed(self, block: dict[str, Any], key: str) -> bool:
        """Whether the provider would refuse the conversation if `block[key]` were changed."""
        return False

    def must_keep_length(self, record: dict[str, Any]) -> bool:
        """Whether the host has stored byte offsets into the file of this record."""
        return False

    def project_of(self, path: str) -> str:
        """The folder in which a conversation was held, if the file itself does not say."""
        return ""

    def process_ids(self, path: str) -> list[int]:
        """The processes that the host has noted as working in this file's conversation."""
        return []


def small_text(path: str) -> str:
    """The start of one of the host's small files; empty if it cannot be read."""
    try:
        return searchable_text(files.read_head(path) or b"\n") or ""
    except OSError:
        return ""
