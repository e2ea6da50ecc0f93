"""A host's settings file: our entries go in and come out, and everything else stays."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from secretgate.hosts import Json
from secretgate.hosts.setup.json_editor import JsonEditor, Key
from secretgate.system import SecretgateError, files, jsonc
from secretgate.system.atomic_write import remove_drafts, write_atomic
from secretgate.system.hashing import digest
from secretgate.system.locations import Locations

_OUR_COMMAND = re.compile(r"secretgate[/\\]hook[/\\]launch\.py|\bsecretgate hook \w")
_EMPTY = "{}\n"


class Entry(NamedTuple):
    """One hook in a settings file."""

    event: str
    group: Json
    handler: Json
    position: tuple[int, int]

    @property
    def command(self) -> str:
        return f"{self.handler.get('command', '')} {self.handler.get('args', '')}".strip()

    @property
    def is_ours(self) -> bool:
        return bool(_OUR_COMMAND.search(self.command))

    def matches(self, tool: str) -> bool:
        matcher = str(self.group.get("matcher") or "*")
        try:
            return matcher == "*" or bool(re.search(matcher.replace(",", "|"), tool))
        except re.error:
            return False


def entries_of(settings: Json) -> Iterator[Entry]:
    for event, groups in _as(dict, settings.get("hooks")).items():
        for outer, group in enumerate(_as(list, groups)):
            for inner, handler in enumerate(_as(list, _as(dict, group).get("hooks"))):
                yield Entry(event, group, _as(dict, handler), (outer, inner))


def lookup(settings: object, *keys: str) -> Any:
    for key in keys:
        settings = _as(dict, settings).get(key)
    return settings


def _as(kind: type, value: object) -> Any:
    return value if isinstance(value, kind) else kind()


class SettingsFile:
    """`companions` are settings that our entries need, by their keys. One that is set stays."""

    def __init__(
        self,
        path: Path,
        locations: Locations,
        *,
        comments: bool,
        companions: Mapping[tuple[str, ...], object] | None = None,
    ) -> None:
        self.path = path
        self._comments = comments
        self._companions = companions or {}
        # Settings can hold secrets, so their copy stays out of the project.
        label = digest(files.encode(str(path)), 4)
        self.backup = Path(locations.state, "backups", f"{path.name}.{label}.bak")

    def load(self) -> Json:
        return self._parse(_text(self._read()))

    def add(self, groups: dict[str, Json]) -> bool:
        """Make `groups`, by event, our only entries. True if the file changed."""
        old = self._read()
        new = files.encode(self._edited(_text(old), groups))
        if new == old:
            return False
        original = self._without_ours(old)
        if original is None:
            self.backup.unlink(missing_ok=True)
        else:
            write_atomic(str(self.backup), original)
        self._write(new)
        return True

    def remove(self) -> bool:
        """Take our entries out. True if there were any."""
        old = self._read()
        original = self._without_ours(old)
        if original == old:
            return False
        self._write(original)
        return True

    def _without_ours(self, data: bytes | None) -> bytes | None:
        """The file from before we came, if nothing else has changed; None if we made it."""
        text = _text(data)
        ours = {entry.event: entry.group for entry in self._ours(text)}
        if not ours:
            return data
        stripped = self._edited(text, {})
        with contextlib.suppress(SecretgateError):  # a damaged backup is of no use
            backup = files.read_bytes(str(self.backup))
            if self._edited(self._edited(_text(backup), ours), {}) == stripped:
                return backup
        return files.encode(stripped)

    def _edited(self, text: str, groups: dict[str, Json]) -> str:
        document = JsonEditor(text)
        for event, group in groups.items():
            self._put(document, event, group)
        while stray := self._stray(document.text, groups):
            outer, inner = stray.position
            keys: list[Key] = ["hooks", stray.event, outer]
            document.remove([*keys, "hooks", inner] if len(stray.group["hooks"]) > 1 else keys)
            for container in (keys[:2], keys[:1]):
                if document.is_blank(container):
                    document.remove(container)
        for setting, value in self._companions.items():
            if groups:
                self._set_default(document, setting, value)
            elif "hooks" not in self._parse(document.text):  # other hooks may need them too
                self._unset(document, setting, value)
        return document.text

    def _set_default(self, document: JsonEditor, keys: tuple[str, ...], value: object) -> None:
        for depth, key in enumerate(keys):
            table = lookup(self._parse(document.text), *keys[:depth])
            if not isinstance(table, dict):
                raise SecretgateError(f'{self.path}: "{".".join(keys[:depth])}" must be an object')
            if key not in table:
                document.append([*keys[:depth]], value if depth == len(keys) - 1 else {}, key)

    def _unset(self, document: JsonEditor, keys: tuple[str, ...], value: object) -> None:
        if lookup(self._parse(document.text), *keys) == value:
            document.remove([*keys])
            while (keys := keys[:-1]) and document.is_blank([*keys]):
                document.remove([*keys])

    def _put(self, document: JsonEditor, event: str, group: Json) -> None:
        """An old entry keeps its place and a new one goes last: trust can go by position."""
        settings = self._parse(document.text)
        if "hooks" not in settings:
            document.append([], {}, "hooks")
        hooks = settings.get("hooks", {})
        if not isinstance(hooks, dict):
            raise SecretgateError(f'{self.path}: "hooks" must be an object')
        if event not in hooks:
            document.append(["hooks"], [], event)
        elif not isinstance(hooks[event], list):
            raise SecretgateError(f'{self.path}: "hooks.{event}" must be a list')
        for entry in self._ours(document.text):
            if entry.event == event and len(entry.group["hooks"]) == 1:
                if entry.group != group:
                    document.replace(["hooks", event, entry.position[0]], group)
                return
        document.append(["hooks", event], group)

    def _stray(self, text: str, groups: dict[str, Json]) -> Entry | None:
        wanted = dict(groups)
        for entry in self._ours(text):
            if wanted.get(entry.event) != entry.group:
                return entry
            del wanted[entry.event]
        return None

    def _ours(self, text: str) -> list[Entry]:
        return [entry for entry in entries_of(self._parse(text)) if entry.is_ours]

    def _parse(self, text: str) -> Json:
        try:
            settings = jsonc.loads(text) if self._comments else jsonc.strict_loads(text)
        except json.JSONDecodeError as error:
            raise SecretgateError(f"{self.path}, line {error.lineno}: {_cause(error)}") from None
        except RecursionError:
            raise SecretgateError(f"{self.path} is nested too deeply") from None
        if not jsonc.blank_comments(text).strip():
            raise SecretgateError(f"{self.path} has a comment that never ends")
        if not isinstance(settings, dict):
            raise SecretgateError(f"{self.path} must hold a JSON object")
        return settings

    def _read(self) -> bytes | None:
        data = files.read_bytes(str(self.path))
        if data is None and self.path.exists():
            raise SecretgateError(f"{self.path} is not a regular file")
        return data

    def _write(self, data: bytes | None) -> None:
        remove_drafts(str(self.path))
        if data is not None:
            write_atomic(str(self.path), data, 0o644)
            return
        self.path.resolve().unlink()
        with contextlib.suppress(OSError):
            self.path.parent.rmdir()


def _text(data: bytes | None) -> str:
    """Hosts cannot all read a byte order mark or UTF-16, so what we write has neither."""
    text = files.decode(data or b"").removeprefix("\ufeff")
    if not text.strip():
        return _EMPTY
    return text if jsonc.blank_comments(text).strip() else f"{text.rstrip()}\n{_EMPTY}"


def _cause(error: json.JSONDecodeError) -> str:
    if error.doc.startswith(("//", "/*"), error.pos):
        return "this host ignores a settings file that has comments; remove them"
    if error.doc.startswith(("]", "}"), error.pos) and error.doc[: error.pos].rstrip()[-1:] == ",":
        return "the host cannot read a comma before a closing bracket; remove it"
    return f"not valid JSON ({error.msg})"
